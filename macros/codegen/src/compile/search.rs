//! The tactics that are worth timing.

use std::time::Duration;

use super::Tactic;
use super::model::Situation;

/// The most tactics that are timed for one kind of launch.
const MOST_TRIALS: usize = 48;
/// The most that are timed before the next are chosen.
const ROUND: usize = 18;

impl Situation<'_> {
    /// Those that are one step from the fastest so far, and have not been timed.
    pub fn next(&self, timed: &[(Tactic, Duration)]) -> Vec<Tactic> {
        let Some(&(best, _)) = timed.iter().min_by_key(|(_, time)| time) else {
            return vec![self.first()];
        };
        let is_new = |tactic: &Tactic| timed.iter().all(|it| self.applicable(it.0) != *tactic);
        let best = self.applicable(best);
        let mut steps = self.distinct(self.steps(best));
        steps.retain(is_new);
        // Groups are tried first and last.
        if timed.len() == 1 || steps.is_empty() {
            steps.extend(self.regrouped(best));
            steps = self.distinct(steps);
            steps.retain(is_new);
        }
        steps.truncate(MOST_TRIALS.saturating_sub(timed.len()).min(ROUND));
        steps
    }

    /// Each of which a search might end on, but for some combinations of flags.
    pub fn all(&self) -> Vec<Tactic> {
        let first = self.first();
        let unrolls: &[usize] = match self.survey.hot_size {
            _ if self.survey.has_open_loop => &[1, 4],
            0 => &[2],
            _ => &[1, 2, 4, 8, 16],
        };
        let mut all = vec![Tactic::PLAIN, first];
        all.extend(self.steps(first).into_iter().chain(self.regrouped(first)));
        for lanes in (0..5 * 4 * 3).map(|it| [1 << (it % 5), 1 << (it / 5 % 4), 1 << (it / 20)]) {
            let count: usize = lanes.iter().product();
            let is_lopsided = self.survey.hot_size > 0
                && count > 1
                && self.dimensions > 1
                && lanes[0].min(lanes[1]) * 2 < lanes[0].max(lanes[1]);
            for &unroll in unrolls
                .iter()
                .filter(|&&it| it * count <= 256 && (it < 16 || count <= 2))
            {
                let tactic = Tactic {
                    lanes,
                    unroll,
                    group: None,
                    ..first
                };
                if !is_lopsided && count <= 64 {
                    all.extend([false, true].map(|stages| Tactic { stages, ..tactic }));
                    all.extend(self.regrouped(Tactic {
                        stages: false,
                        ..tactic
                    }));
                }
            }
        }
        self.distinct(all)
    }

    fn distinct(&self, tactics: Vec<Tactic>) -> Vec<Tactic> {
        let mut distinct = Vec::new();
        for tactic in tactics.into_iter().map(|it| self.applicable(it)) {
            if !distinct.contains(&tactic) {
                distinct.push(tactic);
            }
        }
        distinct
    }

    /// Unless staged these need no build, except on a CPU, whose driver builds for each group.
    fn regrouped(&self, tactic: Tactic) -> impl Iterator<Item = Tactic> {
        let groups: &[[usize; 3]] = match self.dimensions {
            _ if self.target.is_cpu => &[],
            1 => &[
                [32, 1, 1],
                [64, 1, 1],
                [128, 1, 1],
                [256, 1, 1],
                [512, 1, 1],
            ],
            2 => &[
                [128, 1, 1],
                [32, 4, 1],
                [32, 8, 1],
                [16, 8, 1],
                [16, 16, 1],
                [8, 16, 1],
                [8, 8, 1],
            ],
            _ => &[[128, 1, 1], [32, 4, 1], [32, 2, 2], [64, 2, 2], [16, 4, 4]],
        };
        groups.iter().map(move |&group| Tactic {
            group: Some(group),
            ..tactic
        })
    }

    /// The likeliest gains come first.
    fn steps(&self, from: Tactic) -> Vec<Tactic> {
        let mut steps = vec![Tactic::PLAIN];
        let mut step = |change: &dyn Fn(&mut Tactic)| change(steps.push_mut(from));
        for axis in 0..self.dimensions {
            step(&|it| it.lanes[axis] *= 2);
            step(&|it| it.lanes[axis] = it.lanes[axis].div_ceil(2));
        }
        let factor = if self.survey.has_open_loop && from.unroll == 1 {
            4
        } else {
            2
        };
        step(&|it| it.unroll = (it.unroll * factor).min(64));
        step(&|it| it.unroll = it.unroll.div_ceil(2));
        step(&|it| it.fixes_shapes ^= true);
        step(&|it| (it.stages, it.group) = (!it.stages, None));
        step(&|it| it.quickens ^= true);
        if self.dimensions > 1 || self.survey.hot_size > 0 {
            step(&|it| it.splits ^= true);
        }
        // Where rows are not aligned, more lanes along them pay only in an interior of their own.
        let streams = !(self.target.is_cpu || self.survey.has_open_loop);
        if self.dimensions > 1 && !from.splits && streams {
            step(&|it| (it.splits, it.lanes[0]) = (true, it.lanes[0] * 2));
            step(&|it| {
                it.lanes = [it.lanes[0] * 4, it.lanes[1].div_ceil(2), it.lanes[2]];
                (it.splits, it.fixes_shapes) = (true, true);
            });
        }
        steps
    }
}
