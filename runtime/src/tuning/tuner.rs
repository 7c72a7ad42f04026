//! Tries tactics on the real launches of one class, each of which runs once.

use std::collections::VecDeque;
use std::mem::ManuallyDrop;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Mutex, OnceLock};
use std::time::{Duration, Instant};

use typecl_codegen::compile::{Launch, Plan};

use super::search::{Search, Step};
use super::{Tactic, background};
use crate::cache::Cache;
use crate::launch::{Compiled, OwnedLaunch, Ready, on_large_stack};
use crate::sys::Event;
use crate::util::lock;
use crate::{Device, DeviceKind};

/// Many kernels run only this often, and the first runs are slow.
const UNTIMED_LAUNCHES: usize = 2;
/// The seconds that a build is taken to cost. On a GPU it only delays an exit. On a CPU it takes a
/// core from the kernels, and the driver compiles once more in the first launch.
const GPU_BUILD: f64 = 0.01;
const CPU_BUILD: f64 = 0.5;
/// A launch of fewer seconds takes the driver longer to start than to run.
const GPU_SHORT: f64 = 8e-6;
const CPU_SHORT: f64 = 30e-6;
/// The most builds for launches of new shapes that its tactics may ask for.
const MOST_LATE_BUILDS: usize = 16;

pub(crate) struct Tuner {
    compiled: &'static Compiled,
    device: ManuallyDrop<Device>,
    /// The cost model's choice.
    first: Tactic,
    /// Its class, for the cache.
    name: String,
    settled: OnceLock<Tactic>,
    late_builds: AtomicUsize,
    state: Mutex<State>,
}

struct State {
    search: Search,
    launches: usize,
    /// Timed launches, oldest first, with the number of their ids.
    running: VecDeque<(Tactic, f64, Event)>,
    /// Whether some thread is to find or build variants.
    is_working: bool,
}

/// What the tuner wants of one launch.
pub(crate) struct Choice {
    pub tactic: Tactic,
    /// Unless it is the cost model's.
    pub ready: Option<Ready>,
    pub is_timed: bool,
}

fn ids(launch: &Launch<'_>) -> f64 {
    launch.extents.iter().map(|&it| it as f64).product()
}

impl Tuner {
    pub(super) fn new(
        compiled: &'static Compiled,
        device: &Device,
        first: Tactic,
        name: String,
    ) -> Self {
        let tuner = Self {
            compiled,
            device: device.uncounted(),
            first,
            name,
            settled: OnceLock::new(),
            late_builds: AtomicUsize::new(0),
            state: Mutex::new(State {
                search: Search::new(first),
                launches: 0,
                running: VecDeque::with_capacity(4),
                is_working: false,
            }),
        };
        if let Some(search) = tuner.load() {
            let _ = search.settled().map(|it| tuner.settled.set(it));
            lock(&tuner.state).search = search;
        }
        tuner
    }

    /// `None` leaves the launch to `first`, the cost model's plan.
    #[inline]
    pub fn choose(
        &'static self,
        launch: &Launch<'_>,
        first: &Plan,
        is_eager: bool,
    ) -> Option<Choice> {
        let step = match self.settled.get() {
            Some(&tactic) => Step::Run(tactic),
            None => self.step(launch, is_eager),
        };
        let (Step::Run(tactic) | Step::Time(tactic)) = step;
        let is_timed = matches!(step, Step::Time(_));
        let ready = match tactic == self.first {
            true if !is_timed => return None,
            true => None,
            false => Some(self.prepare(launch, first, tactic, is_eager)?),
        };
        Some(Choice {
            tactic,
            ready,
            is_timed,
        })
    }

    /// A launch waits for a build only if it has no variant at all.
    fn prepare(
        &'static self,
        launch: &Launch<'_>,
        first: &Plan,
        tactic: Tactic,
        is_eager: bool,
    ) -> Option<Ready> {
        let (compiled, device) = (self.compiled, &*self.device);
        let plan = compiled.plan(device, launch, Some(tactic));
        if let Ok(plan) = &plan
            && !is_eager
            && !compiled.is_built(device, plan.variant)
            && compiled.is_built(device, first.variant)
        {
            let variant = plan.variant;
            match (!background::is_busy()).then(|| self.late_builds.fetch_add(1, Relaxed)) {
                None => {}
                Some(..MOST_LATE_BUILDS) => {
                    background::submit(move || drop(compiled.built(device, variant)))
                }
                Some(_) => self.reject(tactic),
            }
            return None;
        }
        let ready = plan.and_then(|plan| compiled.prepare(device, launch, plan));
        let ready = ready.ok().filter(|it| it.global.is_ok());
        if ready.is_none() {
            self.reject(tactic);
        }
        ready
    }

    #[cold]
    fn step(&'static self, launch: &Launch<'_>, is_eager: bool) -> Step {
        let mut state = lock(&self.state);
        state.launches += 1;
        if state.launches <= UNTIMED_LAUNCHES && !is_eager {
            return Step::Run(state.search.best());
        }
        state.collect(
            is_eager,
            if self.is_on_cpu() {
                CPU_SHORT
            } else {
                GPU_SHORT
            },
        );
        while state.search.needs_variants() && !state.is_working {
            if !is_eager && !state.search.can_afford(self.build_cost()) {
                break;
            }
            state.is_working = true;
            if !is_eager {
                let launch = OwnedLaunch::new(launch);
                background::submit(move || self.work(&launch.get(), false));
                break;
            }
            drop(state);
            self.work(launch, true);
            state = lock(&self.state);
        }
        if let Some(tactic) = state.search.settled() {
            if self.settled.set(tactic).is_ok() {
                self.save(state.search.save());
            }
            return Step::Run(tactic);
        }
        match state.search.step(ids(launch), is_eager) {
            // A build would slow it down.
            Step::Time(_) if self.is_on_cpu() && !is_eager && background::is_busy() => {
                Step::Run(state.search.best())
            }
            step => step,
        }
    }

    /// Finds the next tactics if none is waiting, and builds those that it can afford.
    fn work(&self, launch: &Launch<'_>, is_eager: bool) {
        let (compiled, device) = (self.compiled, &*self.device);
        let state = lock(&self.state);
        let times = (state.search.needs_tactics()).then(|| state.search.times(ids(launch)));
        let progress = state.search.save();
        drop(state);
        self.save(progress);
        if let Some(times) = times {
            let next = || (compiled.program).next_tactics(device.target(), launch, &times);
            let tactics = on_large_stack(next).unwrap_or_default();
            lock(&self.state).search.propose(tactics);
        }

        let waiting = || {
            let search = &mut lock(&self.state).search;
            let may_build = !self.is_on_cpu() || search.can_afford(CPU_BUILD);
            (is_eager || may_build && !background::is_exiting()).then(|| search.take_waiting())?
        };
        let at_once = if is_eager { usize::MAX } else { 1 };
        loop {
            let (tactics, start) = (
                Vec::from_iter(std::iter::from_fn(waiting).take(at_once)),
                Instant::now(),
            );
            let built = compiled.build_all(device, launch, &tactics);
            let mut state = lock(&self.state);
            for (&asked, applied) in tactics.iter().zip(built) {
                state.search.add(asked, applied.ok());
            }
            if tactics.is_empty() {
                return state.is_working = false;
            }
            if self.is_on_cpu() && !is_eager {
                (state.search).spend(CPU_BUILD.max(2.0 * start.elapsed().as_secs_f64()));
            }
        }
    }

    /// The launch of a timed [`Choice`] is queued. It has no event if the device cannot time it.
    pub fn note_timed(&self, tactic: Tactic, launch: &Launch<'_>, event: Option<Event>) {
        let mut state = lock(&self.state);
        state.search.start(tactic);
        match event {
            Some(event) => state.running.push_back((tactic, ids(launch), event)),
            None => state.search.give_up(),
        }
    }

    pub fn reject(&self, tactic: Tactic) {
        lock(&self.state).search.reject(tactic);
    }

    pub fn settled(&self) -> Option<Tactic> {
        self.settled.get().copied()
    }

    pub(super) fn times(&self, launch: &Launch<'_>) -> Vec<(Tactic, Duration)> {
        lock(&self.state).search.times(ids(launch))
    }

    fn is_on_cpu(&self) -> bool {
        self.device.kind() == DeviceKind::Cpu
    }

    fn build_cost(&self) -> f64 {
        match self.is_on_cpu() {
            true => CPU_BUILD,
            false => GPU_BUILD,
        }
    }

    fn load(&self) -> Option<Search> {
        let (cache, key) = self.in_cache()?;
        let bytes = cache.load(&self.device.session().ok()?.queue, &key)?;
        Search::load(self.first, str::from_utf8(&bytes).ok()?)
    }

    fn save(&self, text: Option<String>) {
        if let Some(text) = text
            && let Some((cache, key)) = self.in_cache()
            && let Ok(session) = self.device.session()
        {
            cache.store(&session.queue, &key, text.as_bytes());
        }
    }

    fn in_cache(&self) -> Option<(&'static Cache, [&str; 3])> {
        let cache = Cache::get().ok().filter(|it| it.is_on())?;
        let kernel = self.compiled.classes.identity(self.compiled)?;
        Some((cache, ["tactics", kernel, &self.name]))
    }
}

impl State {
    /// Takes the times of the launches that have ended, or with `waits` of all.
    fn collect(&mut self, waits: bool, short: f64) {
        let has_ended = |(.., event): &mut (_, _, Event)| waits || event.is_done() != Ok(false);
        while let Some((tactic, ids, event)) = self.running.pop_front_if(has_ended) {
            match event.times() {
                Ok(time) if time.start < time.end => {
                    let seconds = (time.end - time.start) as f64 * 1e-9;
                    self.search.end(tactic, ids, seconds);
                    if seconds < short && self.search.is_alone() {
                        self.search.give_up();
                    }
                }
                _ => self.search.give_up(),
            }
        }
    }
}
