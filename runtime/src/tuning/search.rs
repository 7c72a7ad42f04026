//! Which tactic to run and which to time, given the times so far. It knows no device.
//!
//! Times are seconds for each id, since the launches of a class differ in size.

use std::fmt::Write;
use std::time::Duration;

use super::Tactic;

/// The share of a kernel's time that its tuning may cost.
const SHARE: f64 = 0.25;
/// What another tactic must gain to replace the cost model's.
const MARGIN: f64 = 0.98;
/// Finalists are at most this much slower than the best.
const CLOSE: f64 = 1.15;
const FINALISTS: usize = 3;
/// The first run of a variant may be slow, so the lesser of two counts.
const HEAT_RUNS: usize = 2;
const FINAL_RUNS: usize = 5;
const MOST_TRIALS: usize = 48;

pub struct Search {
    /// The first is the cost model's.
    trials: Vec<Trial>,
    /// To be built and tried, last first.
    waiting: Vec<Tactic>,
    stage: Stage,
    /// In seconds: how long the kernel has run, and what tuning has cost.
    used: f64,
    spent: f64,
}

#[derive(Clone, Copy, PartialEq)]
enum Stage {
    Heats,
    /// The best few take turns, so that a change of clocks or data falls on all alike.
    Final,
    Settled(usize),
}

struct Trial {
    asked: Tactic,
    applied: Tactic,
    time: Option<f64>,
    /// Of this stage.
    readings: Vec<f64>,
    to_start: usize,
    running: usize,
}

/// What the next launch does.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Step {
    Run(Tactic),
    Time(Tactic),
}

impl Trial {
    fn new(asked: Tactic, applied: Tactic, time: Option<f64>, to_start: usize) -> Self {
        Self {
            asked,
            applied,
            time,
            readings: Vec::with_capacity(FINAL_RUNS),
            to_start,
            running: 0,
        }
    }
}

impl Search {
    pub fn new(first: Tactic) -> Self {
        Self::of(vec![Trial::new(first, first, None, HEAT_RUNS + 1)])
    }

    fn of(trials: Vec<Trial>) -> Self {
        Self {
            trials,
            waiting: Vec::new(),
            stage: Stage::Heats,
            used: 0.0,
            spent: 0.0,
        }
    }

    pub fn settled(&self) -> Option<Tactic> {
        matches!(self.stage, Stage::Settled(_)).then(|| self.best())
    }

    pub fn best(&self) -> Tactic {
        self.trials[self.leader()].asked
    }

    fn leader(&self) -> usize {
        if let Stage::Settled(winner) = self.stage {
            return winner;
        }
        self.fastest(|trial| trial.time)
    }

    fn fastest(&self, time: impl Fn(&Trial) -> Option<f64>) -> usize {
        let handicap = |at| if at == 0 { MARGIN } else { 1.0 };
        let times = self.trials.iter().enumerate();
        let times = times.filter_map(|(at, trial)| Some((at, time(trial)? * handicap(at))));
        times
            .min_by(|a, b| a.1.total_cmp(&b.1))
            .map_or(0, |it| it.0)
    }

    fn best_time(&self) -> f64 {
        self.trials[self.leader()].time.unwrap_or(0.0)
    }

    /// Counts a launch of `ids` ids. Unless `is_free`, it is timed only if the kernel has earned that.
    pub fn step(&mut self, ids: f64, is_free: bool) -> Step {
        self.used += self.best_time() * ids;
        let due = self.trials.iter().filter(|it| it.to_start > 0);
        let due = due.min_by_key(|it| it.readings.len() + it.running);
        match due.filter(|_| is_free || self.can_afford(0.0)) {
            Some(trial) => Step::Time(trial.asked),
            None => Step::Run(self.best()),
        }
    }

    pub fn can_afford(&self, seconds: f64) -> bool {
        self.spent + seconds <= SHARE * self.used
    }

    pub fn spend(&mut self, seconds: f64) {
        self.spent += seconds;
    }

    /// A launch that [`Step::Time`] asked for is queued.
    pub fn start(&mut self, tactic: Tactic) {
        if let Some(trial) = self.trial(tactic) {
            trial.to_start = trial.to_start.saturating_sub(1);
            trial.running += 1;
        }
    }

    /// That launch has ended.
    pub fn end(&mut self, tactic: Tactic, ids: f64, seconds: f64) {
        let (best, is_heat) = (self.best_time(), self.stage == Stage::Heats);
        let is_alone = self.is_alone();
        let Some(trial) = self.trial(tactic) else {
            return;
        };
        trial.running = trial.running.saturating_sub(1);
        trial.readings.push(seconds / ids);
        if is_heat {
            trial.time = Some(trial.time.map_or(seconds / ids, |it| it.min(seconds / ids)));
        }
        if !is_alone {
            self.spend((seconds - best * ids).max(0.0));
        }
        if self.stage == Stage::Final && self.is_idle() {
            self.decide();
        }
    }

    /// The driver refused to run it.
    pub fn reject(&mut self, tactic: Tactic) {
        if let Some(trial) = self.trial(tactic) {
            (trial.time, trial.to_start) = (Some(f64::INFINITY), 0);
        }
        if self.stage == Stage::Final && self.is_idle() {
            self.decide();
        }
    }

    /// Whether it has tried only the cost model's choice.
    pub fn is_alone(&self) -> bool {
        self.trials.len() == 1
    }

    pub fn give_up(&mut self) {
        self.stage = Stage::Settled(self.leader());
    }

    fn trial(&mut self, tactic: Tactic) -> Option<&mut Trial> {
        self.trials.iter_mut().find(|it| it.asked == tactic)
    }

    fn is_idle(&self) -> bool {
        self.trials.iter().all(|it| it.to_start + it.running == 0)
    }

    /// Whether only more variants can take it further.
    pub fn needs_variants(&self) -> bool {
        self.stage == Stage::Heats && self.is_idle()
    }

    pub fn needs_tactics(&self) -> bool {
        self.needs_variants() && self.waiting.is_empty()
    }

    /// Takes the next tactics to try. Without a new one, the heats are over.
    pub fn propose(&mut self, tactics: Vec<Tactic>) {
        for tactic in tactics {
            if self.trial(tactic).is_none()
                && !self.waiting.contains(&tactic)
                && self.trials.len() + self.waiting.len() < MOST_TRIALS
            {
                self.waiting.insert(0, tactic);
            }
        }
        if self.waiting.is_empty() {
            self.start_final();
        }
    }

    /// The next tactic to build.
    pub fn take_waiting(&mut self) -> Option<Tactic> {
        self.waiting.pop()
    }

    /// `applied` is what became of `asked`, or `None` if it did not build.
    pub fn add(&mut self, asked: Tactic, applied: Option<Tactic>) {
        let is_new = |applied| self.trials.iter().all(|it| it.applied != applied);
        let trial = match applied {
            None => Trial::new(asked, asked, Some(f64::INFINITY), 0),
            Some(applied) if is_new(applied) => Trial::new(asked, applied, None, HEAT_RUNS),
            Some(applied) => Trial::new(asked, applied, None, 0),
        };
        self.trials.push(trial);
    }

    fn start_final(&mut self) {
        let limit = CLOSE * self.best_time();
        let close = self.trials.iter().enumerate().skip(1);
        let close = close.filter_map(|(at, it)| Some((at, it.time.filter(|&it| it <= limit)?)));
        let mut close = Vec::from_iter(close);
        close.sort_by(|a, b| a.1.total_cmp(&b.1));
        self.stage = match close.is_empty() {
            true => Stage::Settled(0),
            false => Stage::Final,
        };
        self.trials.iter_mut().for_each(|it| it.readings.clear());
        for at in close.iter().take(FINALISTS).map(|it| it.0).chain([0]) {
            self.trials[at].to_start = FINAL_RUNS;
        }
    }

    fn decide(&mut self) {
        for trial in &mut self.trials {
            trial.readings.sort_by(f64::total_cmp);
            if trial.time.is_some_and(f64::is_finite)
                && let Some(&median) = trial.readings.get(trial.readings.len() / 2)
            {
                trial.time = Some(median);
            }
        }
        let winner = self.fastest(|it| it.time.filter(|_| !it.readings.is_empty()));
        self.stage = Stage::Settled(winner);
    }

    /// The time of each tactic so far for a launch of `ids` ids. One that failed has the longest.
    pub fn times(&self, ids: f64) -> Vec<(Tactic, Duration)> {
        let times = self.trials.iter().filter_map(|trial| {
            let mut same = self.trials.iter().filter(|it| it.applied == trial.applied);
            let seconds = trial.time.or(same.find_map(|it| it.time))? * ids;
            let time = Duration::try_from_secs_f64(seconds).unwrap_or(Duration::MAX);
            Some((trial.asked, time))
        });
        times.collect()
    }

    /// What is worth keeping for another process: a line for each tactic with a time.
    pub fn save(&self) -> Option<String> {
        let mut text = String::new();
        for (at, trial) in self.trials.iter().enumerate() {
            let won = self.stage == Stage::Settled(at);
            if let Some(time) = trial.time {
                writeln!(text, "{} {} {time:e} {won}", trial.asked, trial.applied).ok()?;
            }
        }
        (!self.is_alone()).then_some(text)
    }

    pub fn load(first: Tactic, text: &str) -> Option<Self> {
        let mut search = Self::of(Vec::new());
        for (at, line) in text.lines().enumerate() {
            let [asked, applied, time, won] = *Vec::from_iter(line.split(' ')) else {
                return None;
            };
            let time = time.parse().ok().filter(|&it: &f64| it > 0.0)?;
            let trial = Trial::new(asked.parse().ok()?, applied.parse().ok()?, Some(time), 0);
            search.trials.push(trial);
            if won.parse().ok()? {
                search.stage = Stage::Settled(at);
            }
        }
        (search.trials.first()?.asked == first).then_some(search)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn tactic(lanes: usize) -> Tactic {
        format!("lanes={}", 1 << lanes).parse().unwrap()
    }

    /// Launches until it settles. `time` gets the number of a tactic and of the launch.
    fn run(search: &mut Search, time: impl Fn(usize, usize) -> f64) -> (usize, f64) {
        let mut total = 0.0;
        for launch in 0..100_000 {
            if search.settled().is_some() {
                return (launch, total);
            }
            if search.needs_tactics() {
                search.propose((1..6).map(tactic).collect());
            }
            while let Some(asked) = search.take_waiting() {
                search.add(asked, Some(asked));
            }
            let step = search.step(1.0, false);
            let (Step::Run(chosen) | Step::Time(chosen)) = step;
            let seconds = time((0..6).find(|&it| tactic(it) == chosen).unwrap(), launch);
            total += seconds;
            if step == Step::Time(chosen) {
                search.start(chosen);
                search.end(chosen, 1.0, seconds);
            }
        }
        panic!("it never settles");
    }

    fn winner(time: impl Fn(usize, usize) -> f64) -> Tactic {
        let mut search = Search::new(tactic(0));
        run(&mut search, time);
        search.best()
    }

    #[test]
    fn the_fastest_wins_if_it_gains_enough() {
        assert_eq!(winner(|at, _| [3., 2., 4., 1., 1.1, 9.][at]), tactic(3));
        assert_eq!(winner(|at, _| [1., 2., 4., 0.99, 3., 9.][at]), tactic(0));
    }

    #[test]
    fn launches_that_grow_cheaper_do_not_crown_a_late_tactic() {
        let drift = |launch| if launch < 8 { 1.0 } else { 0.5 };
        let time = |at, launch| if at == 0 { 1.0 } else { 1.1 } * drift(launch);
        assert_eq!(winner(time), tactic(0));
    }

    #[test]
    fn slow_trials_wait_until_the_kernel_has_earned_them() {
        let mut search = Search::new(tactic(0));
        let (launches, total) = run(&mut search, |at, _| if at == 0 { 1.0 } else { 20.0 });
        assert!(total <= (1.0 + SHARE) * launches as f64 + 20.0, "{total}");
    }

    #[test]
    fn a_tactic_that_failed_or_repeats_another_is_not_timed() {
        let mut search = Search::new(tactic(0));
        for _ in 0..=HEAT_RUNS {
            search.start(tactic(0));
            search.end(tactic(0), 1.0, 1.0);
        }
        search.add(tactic(1), None);
        search.add(tactic(2), Some(tactic(0)));
        search.add(tactic(3), Some(tactic(3)));
        search.reject(tactic(3));
        assert_eq!(search.step(1.0, true), Step::Run(tactic(0)));
        let times = Vec::from_iter(search.times(2.0).into_iter().map(|it| it.1.as_secs()));
        assert_eq!(times, [2, u64::MAX, 2, u64::MAX]);
    }

    #[test]
    fn what_is_saved_loads_and_other_text_does_not() {
        let mut search = Search::new(tactic(0));
        run(&mut search, |at, _| [3., 2., 4., 1., 1.1, 9.][at]);
        let text = search.save().unwrap();
        let loaded = Search::load(tactic(0), &text).unwrap();
        assert_eq!(loaded.settled(), Some(tactic(3)));
        assert_eq!(loaded.times(1.0), search.times(1.0));
        assert!(Search::load(tactic(1), &text).is_none());
        for bad in ["", "plain", "plain plain NaN true", "plain what 1 true"] {
            assert!(Search::load(tactic(0), bad).is_none());
        }
    }
}
