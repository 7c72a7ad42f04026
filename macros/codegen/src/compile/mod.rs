//! From a lowered kernel to what a device runs.
//!
//! A [`Program`] serves all devices. For each launch it makes a [`Plan`], which names a
//! [`Variant`] by a key. The runtime builds each variant once for each device.
//!
//! Planning works out the range of each integer from the launch's grid and inputs. The checks
//! that this settles are left out of the variant, and the others stay, so all give one result.

mod cases;
mod plan;
mod race;
pub mod reports;
mod shape;
mod tactic;
mod target;
#[cfg(test)]
mod tests;
mod variant;

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use cases::{Case, Cases};
pub use plan::{Launch, Plan};
pub use race::Race;
use shape::Fusion;
pub use tactic::{NoTactic, Tactic};
pub use target::{Target, Unsupported, Vendor};
pub use variant::{Parameter, ScalarParameter, Variant, VariantKey};

use crate::ir::Kernel;
use crate::passes::ranges::{Bits, Doubts, Known, Ranges};
use crate::passes::{self, Placement};
use crate::print;

/// A launch with fewer ids is over too soon for a variant that is made for it to pay for its build.
const LARGE: usize = 1 << 14;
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
    state: Mutex<State>,
}

#[derive(Debug)]
struct State {
    cases: Cases,
    recent: Vec<Recent>,
}

#[derive(Debug)]
struct Recent {
    target: Target,
    inputs: Vec<u64>,
    grid: ([usize; 3], [usize; 3], Option<[usize; 3]>, passes::Starts),
    plan: Plan,
}

impl Program {
    /// Optimizes `kernel` as far as is possible without knowing a launch.
    pub fn new(mut kernel: Kernel) -> Self {
        passes::clean(&mut kernel);
        let (ranges, may_race) = (Ranges::new(&kernel), race::may_race(&kernel));
        let (cases, recent) = (Cases::new(kernel, ranges.all_doubts()), Vec::new());
        Self {
            general: cases.get(0).clone(),
            ranges,
            may_race,
            state: Mutex::new(State { cases, recent }),
        }
    }

    /// The optimized kernel. Its inputs, buffers and reports are those of the lowered one.
    pub fn kernel(&self) -> &Kernel {
        &self.general.kernel
    }

    /// The OpenCL C of the general, fully checked variant, for no device in particular.
    pub fn source(&self) -> String {
        let key = VariantKey {
            case: 0,
            placement: Placement::GENERAL,
        };
        let general = self.variant(&Target::GENERIC, key);
        general.expect("the generic target lacks nothing").source
    }

    /// Chooses how to run a launch whose grid is not empty.
    pub fn plan(&self, target: &Target, launch: &Launch<'_>) -> Plan {
        let inputs = || {
            self.ranges
                .telling_inputs
                .iter()
                .map(|&input| launch.inputs[input])
        };
        let starts = passes::Starts::of(launch.starts);
        let grid = (launch.offset, launch.extents, launch.group, starts);
        let mut state = self.state();
        let is_same = |recent: &&Recent| {
            recent.grid == grid
                && inputs().eq(recent.inputs.iter().copied())
                && recent.target == *target
        };
        if let Some(recent) = state.recent.iter().find(is_same) {
            return recent.plan;
        }
        let ids = launch.extents.into_iter().fold(1, usize::saturating_mul);
        // Among barriers a check is an `if`, so only settling arms removes it.
        let is_large = ids >= LARGE || self.kernel().grouping.synchronizes;
        let plan = self.plan_anew(&mut state.cases, target, launch, is_large);
        let (target, inputs) = (target.clone(), inputs().collect());
        state.recent.truncate(RECENT - 1);
        state.recent.insert(
            0,
            Recent {
                target,
                inputs,
                grid,
                plan,
            },
        );
        plan
    }

    /// Like [`plan`](Self::plan), with as much of `tactic` as applies. It may take milliseconds.
    pub fn plan_with(&self, target: &Target, launch: &Launch<'_>, tactic: Tactic) -> Plan {
        let mut plan = self.plan(target, launch);
        if let (Some(group), None) = (tactic.group, launch.group)
            && (0..3).all(|axis| group[axis] <= target.group_extents[axis])
            && group[self.kernel().dimensions..].iter().all(|&it| it == 1)
        {
            plan.group = group;
            plan.shrink_group(target.group_size);
            plan.tactic.group = Some(plan.group);
        }
        plan
    }

    /// The tactics to time next, given the times of those so far. There are none once it is clear
    /// which is best.
    pub fn next_tactics(
        &self,
        target: &Target,
        launch: &Launch<'_>,
        timed: &[(Tactic, Duration)],
    ) -> Vec<Tactic> {
        let mut tactics = self.all_tactics(target, launch);
        tactics.retain(|tactic| timed.iter().all(|(other, _)| other != tactic));
        tactics
    }

    /// The tactics that might be best for a launch, for tests and surveys.
    pub fn all_tactics(&self, target: &Target, launch: &Launch<'_>) -> Vec<Tactic> {
        let first = self.plan(target, launch).tactic;
        let groups = [None, Some([64, 1, 1]), Some([128, 1, 1])];
        groups.map(|group| Tactic { group, ..first }).into()
    }

    /// Two work items that are certain to race in a launch, if we find any.
    pub fn race(&self, launch: &Launch<'_>) -> Option<Race> {
        self.may_race.then(|| race::find(self.kernel(), launch))?
    }

    /// The variant that a plan of this program for `target` named.
    pub fn variant(&self, target: &Target, key: VariantKey) -> Result<Variant, Unsupported> {
        let mut kernel = self.placed(key);
        if kernel.grouping.synchronizes {
            passes::finish_barriers(&mut kernel, target.needs_plain_barriers);
        }
        print::print(&kernel, target)
    }

    fn placed(&self, key: VariantKey) -> Kernel {
        let mut kernel = self.state().cases.get(key.case).kernel.clone();
        passes::place(&mut kernel, key.placement);
        kernel
    }

    /// A panic leaves the state as it was.
    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn plan_anew(
        &self,
        cases: &mut Cases,
        target: &Target,
        launch: &Launch<'_>,
        is_large: bool,
    ) -> Plan {
        let Launch {
            inputs,
            offset,
            extents,
            group,
            starts,
        } = *launch;
        let known = Known {
            inputs,
            offset,
            extents,
        };
        // A CPU has 64-bit arithmetic, and vectorises better where an index cannot wrap.
        let narrows = !target.is_cpu;
        let index = self
            .ranges
            .doubts(self.kernel(), Some(&known))
            .map_or(0, |doubts| {
                let arms = if !is_large {
                    self.ranges.all_doubts().arms
                } else {
                    doubts.arms
                };
                let wide = if narrows {
                    doubts.wide
                } else {
                    Bits::default()
                };
                cases.choose(
                    Doubts {
                        arms,
                        wide,
                        ..doubts
                    },
                    narrows,
                )
            });

        let case = cases.get(index);
        let ends_below =
            |limit: usize| (0..3).all(|axis| offset[axis] + extents[axis] < limit - PADDING);
        let Fusion { axis, lanes } = case.fusion.on(target);
        let fuses =
            is_large && group.is_none() && extents[axis] >= 4 * lanes && ends_below(usize::MAX);
        let placement = Placement {
            lanes: if fuses { lanes } else { 1 },
            axis: if fuses { axis } else { 0 },
            packs_words: !target.is_cpu,
            starts: passes::Starts::of(starts),
            has_offset: offset != [0; 3],
            has_short_ids: case.has_short_indices && ends_below(u32::MAX as usize),
        };
        let items = placement.items(offset, extents);
        Plan {
            variant: VariantKey {
                case: index,
                placement,
            },
            tactic: Tactic {
                lanes: [0, 1, 2].map(|it| if it == axis { placement.lanes } else { 1 }),
                ..Tactic::PLAIN
            },
            items,
            group: group.unwrap_or_else(|| shape::group(self.kernel(), target, items)),
            can_fault: case.can_fault,
            races: self.race(launch).is_some(),
        }
    }
}
