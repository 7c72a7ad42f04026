//! From a lowered kernel to what a device runs.
//!
//! A [`Program`] serves all devices. For each launch it makes a [`Plan`], which names a
//! [`Variant`] by a key. The runtime builds each variant once for each device.
//!
//! Planning works out the range of each integer from the launch's grid and inputs. The checks
//! that this settles are left out of the variant, and the others stay, so all give one result.

mod cases;
mod group;
mod model;
mod plan;
mod race;
pub mod reports;
mod search;
mod survey;
mod tactic;
mod target;
#[cfg(test)]
mod tests;
mod variant;
mod versions;

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use cases::{Case, Cases};
use model::Situation;
pub use plan::{Launch, Plan};
pub use race::Race;
use survey::Survey;
pub use tactic::{NoTactic, Tactic};
pub use target::{Target, Unsupported, Vendor};
pub use variant::{MOST_PACKED, Parameter, ScalarParameter, Variant, VariantKey};
use versions::{Version, Versions};

use crate::ir::Kernel;
use crate::passes::ranges::{Bits, Known, Ranges};
use crate::passes::{self, Placement};
use crate::print;

/// A launch with fewer ids is over too soon for a variant that is made for it to pay for its build.
const LARGE: usize = 1 << 14;
/// Unless it runs this many operations in all.
const LONG: usize = 1 << 22;
/// The number of plans that are remembered.
const RECENT: usize = 8;
/// More ids than any group and its lanes add to a grid.
const PADDING: usize = 1 << 20;

/// A kernel, ready to be planned and printed. Making one, and its methods other than
/// [`plan`](Self::plan), recurse as deeply as the kernel nests, so they need a large stack.
#[derive(Debug)]
pub struct Program {
    general: Arc<Case>,
    ranges: Ranges,
    may_race: bool,
    has_loop: bool,
    state: Mutex<State>,
}

#[derive(Debug)]
struct State {
    cases: Cases,
    versions: Versions,
    recent: Vec<Recent>,
}

#[derive(Debug)]
struct Recent {
    target: Target,
    inputs: Vec<u64>,
    grid: ([usize; 3], [usize; 3], Option<[usize; 3]>, passes::Starts),
    tactic: Option<Tactic>,
    plan: Plan,
}

impl Program {
    /// Optimizes `kernel` as far as is possible without knowing a launch.
    pub fn new(mut kernel: Kernel) -> Self {
        passes::clean(&mut kernel);
        let (ranges, may_race) = (Ranges::new(&kernel), race::may_race(&kernel));
        let has_loop = passes::unroll::has_loop(&kernel.body);
        let cases = Cases::new(kernel, ranges.all_doubts());
        Self {
            general: cases.get(0).clone(),
            ranges,
            may_race,
            has_loop,
            state: Mutex::new(State {
                cases,
                versions: Versions::default(),
                recent: Vec::new(),
            }),
        }
    }

    /// The optimized kernel. Its inputs, buffers and reports are those of the lowered one.
    #[inline]
    pub fn kernel(&self) -> &Kernel {
        &self.general.kernel
    }

    /// The OpenCL C of the general, fully checked variant, for no device in particular.
    pub fn source(&self) -> String {
        let general = (0, &*self.general);
        let key = VariantKey(
            self.state()
                .versions
                .choose(general, Placement::GENERAL, &[]),
        );
        let general = self.variant(&Target::GENERIC, key);
        general.expect("the generic target lacks nothing").source
    }

    /// Chooses how to run a launch whose grid is not empty.
    pub fn plan(&self, target: &Target, launch: &Launch<'_>) -> Plan {
        self.recall(target, launch, None)
    }

    /// Like [`plan`](Self::plan), with as much of `tactic` as applies.
    pub fn plan_with(&self, target: &Target, launch: &Launch<'_>, tactic: Tactic) -> Plan {
        self.recall(target, launch, Some(tactic))
    }

    /// The inputs that plans depend on. A plan serves any launch that differs only in others.
    pub fn telling_inputs(&self) -> &[usize] {
        &self.ranges.telling_inputs
    }

    /// The tactics to time next, given the times of those so far. There are none once it is clear
    /// which is best.
    pub fn next_tactics(
        &self,
        target: &Target,
        launch: &Launch<'_>,
        timed: &[(Tactic, Duration)],
    ) -> Vec<Tactic> {
        let situation = self.situation(target, launch);
        situation.map_or(Vec::new(), |it| it.next(timed))
    }

    /// The tactics that might be best for a launch, for tests and surveys.
    pub fn all_tactics(&self, target: &Target, launch: &Launch<'_>) -> Vec<Tactic> {
        let situation = self.situation(target, launch);
        situation.map_or(vec![Tactic::PLAIN], |it| it.all())
    }

    /// Two work items that are certain to race in a launch, if we find any.
    pub fn race(&self, launch: &Launch<'_>) -> Option<Race> {
        self.may_race.then(|| race::find(self.kernel(), launch))?
    }

    /// The variant that a plan of this program for `target` named.
    pub fn variant(&self, target: &Target, key: VariantKey) -> Result<Variant, Unsupported> {
        let version = self.state().versions.get(key.0).clone();
        let grouping = &version.kernel.grouping;
        if !(grouping.synchronizes || version.is_staged() && target.needs_plain_barriers) {
            return print::print(&version.kernel, target);
        }
        let mut kernel = version.kernel.clone();
        passes::finish_barriers(&mut kernel, target.needs_plain_barriers);
        print::print(&kernel, target)
    }

    /// Where the checks are that a variant still makes, in the order of the source.
    pub fn checks(&self, key: VariantKey) -> Vec<crate::ir::Position> {
        use crate::ir::StmtKind::{Check, Fault};
        let (version, mut checks) = (self.state().versions.get(key.0).clone(), Vec::new());
        crate::ir::walk(&version.kernel.body, &mut |stmt| {
            if let Check { report, .. } | Fault { report, .. } = stmt.kind {
                checks.push(version.kernel.reports[report].position);
            }
        });
        checks.sort_by_key(|it| (it.file, it.line, it.column));
        checks.dedup();
        checks
    }

    /// A panic leaves the state as it was.
    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn recall(&self, target: &Target, launch: &Launch<'_>, tactic: Option<Tactic>) -> Plan {
        let inputs = || {
            let telling = self.ranges.telling_inputs.iter();
            telling.map(|&input| launch.inputs[input])
        };
        let starts = passes::Starts::of(launch.starts);
        let grid = (launch.offset, launch.extents, launch.group, starts);
        let mut state = self.state();
        let is_same = |recent: &&Recent| {
            recent.grid == grid
                && recent.tactic == tactic
                && inputs().eq(recent.inputs.iter().copied())
                && recent.target == *target
        };
        if let Some(recent) = state.recent.iter().find(is_same) {
            return recent.plan;
        }
        let plan = self.plan_anew(&mut state, target, launch, tactic);
        let recent = Recent {
            target: target.clone(),
            inputs: inputs().collect(),
            grid,
            tactic,
            plan,
        };
        state.recent.truncate(RECENT - 1);
        state.recent.insert(0, recent);
        plan
    }

    /// Whether a launch is worth a variant that is made for it.
    fn is_large(&self, launch: &Launch<'_>) -> bool {
        let ids = launch.extents.into_iter().fold(1, usize::saturating_mul);
        let work = || Survey::of(self.kernel(), launch).work.saturating_mul(ids);
        // Among barriers a check is an `if`, so only settling arms removes it.
        ids >= LARGE
            || self.kernel().grouping.synchronizes
            || self.has_loop && self.ranges.is_shallow() && work() >= LONG
    }

    /// The index of the case for a launch.
    fn case(
        &self,
        cases: &mut Cases,
        target: &Target,
        launch: &Launch<'_>,
        is_large: bool,
    ) -> usize {
        let known = Known {
            inputs: launch.inputs,
            offset: launch.offset,
            extents: launch.extents,
        };
        let Some(mut doubts) = self.ranges.doubts(self.kernel(), Some(&known)) else {
            return 0;
        };
        if !is_large {
            doubts.arms = self.ranges.all_doubts().arms;
        }
        // A CPU has 64-bit arithmetic, and vectorises better where an index cannot wrap.
        if target.is_cpu {
            doubts.wide = Bits::default();
        }
        cases.choose(doubts, !target.is_cpu)
    }

    fn situation<'a>(&self, target: &'a Target, launch: &'a Launch<'a>) -> Option<Situation<'a>> {
        let cases = &mut self.state().cases;
        let index = self.case(cases, target, launch, true);
        self.situation_in(cases.get(index), target, launch)
    }

    /// `None` where only the plain tactic applies.
    fn situation_in<'a>(
        &self,
        case: &Case,
        target: &'a Target,
        launch: &'a Launch<'a>,
    ) -> Option<Situation<'a>> {
        let grouping = &case.kernel.grouping;
        let is_laid_out = grouping.synchronizes || grouping.is_observed || grouping.size.is_some();
        let has_choice = !is_laid_out && self.ranges.is_shallow() && ends_below(launch, usize::MAX);
        has_choice.then(|| Situation {
            target,
            launch,
            survey: Survey::of(&case.kernel, launch),
            dimensions: case.kernel.dimensions,
            can_fuse: case.can_fuse && launch.group.is_none(),
            can_fault: case.can_fault,
        })
    }

    fn plan_anew(
        &self,
        state: &mut State,
        target: &Target,
        launch: &Launch<'_>,
        tactic: Option<Tactic>,
    ) -> Plan {
        let is_large = tactic.is_some() || self.is_large(launch);
        let index = self.case(&mut state.cases, target, launch, is_large);
        let case = state.cases.get(index);
        let has_choice = is_large || self.has_loop && !target.is_cpu;
        let situation = has_choice.then(|| self.situation_in(case, target, launch));
        let mut tactic = match (situation.flatten(), tactic) {
            (None, _) => Tactic::PLAIN,
            (Some(situation), Some(tactic)) => situation.applicable(tactic),
            (Some(situation), None) if is_large => situation.first(),
            (Some(situation), None) => situation.for_few_ids(),
        };
        let placement = Placement {
            lanes: tactic.lanes,
            unroll: tactic.unroll,
            splits: tactic.splits,
            fixes_shapes: tactic.fixes_shapes,
            staging_group: tactic.group.filter(|_| tactic.stages),
            quickens: tactic.quickens,
            is_cpu: target.is_cpu,
            starts: passes::Starts::of(launch.starts),
            has_offset: launch.offset != [0; 3],
            has_short_ids: case.has_short_indices && ends_below(launch, u32::MAX as usize),
        };
        let mut inputs = Vec::new();
        // Loads go ahead of their checks only in buffers that are known not to be empty.
        if is_large || tactic.unroll > 1 && case.can_fault {
            inputs.resize(launch.inputs.len(), None);
            for &input in &self.ranges.telling_inputs {
                inputs[input] = Some(launch.inputs[input]);
            }
            let grid = launch.offset.into_iter().chain(launch.extents);
            inputs.extend(grid.map(|it| Some(it as u64)));
        }
        let version = state.versions.choose((index, case), placement, &inputs);
        let Version {
            kernel, dealing, ..
        } = &**state.versions.get(version);
        tactic.stages &= kernel.grouping.size.is_some();
        let items = dealing.items(launch.offset, launch.extents);
        let group = launch.group.or(tactic.group);
        Plan {
            variant: VariantKey(version),
            tactic,
            items,
            group: group.unwrap_or_else(|| group::usual(self.kernel(), target, items)),
            can_fault: case.can_fault,
            races: self.race(launch).is_some(),
        }
    }
}

fn ends_below(launch: &Launch<'_>, limit: usize) -> bool {
    (0..3).all(|axis| launch.offset[axis] + launch.extents[axis] < limit - PADDING)
}
