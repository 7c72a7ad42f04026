use super::{Tactic, VariantKey};

/// What is known when a kernel is launched. Unused axes have offset 0, and extents of 1.
#[derive(Clone, Copy, Debug)]
pub struct Launch<'a> {
    /// The bits of the kernel's inputs.
    pub inputs: &'a [u64],
    /// The first id on each axis.
    pub offset: [usize; 3],
    /// The number of ids on each axis. Adding the offset does not overflow.
    pub extents: [usize; 3],
    /// The group that the user asked for.
    pub group: Option<[usize; 3]>,
    /// The bytes at which the buffers' elements begin, combined with `|`.
    pub starts: usize,
}

/// How to run one launch. OpenCL's own global offset stays 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Plan {
    /// What to run.
    pub variant: VariantKey,
    /// What was chosen, without what did not apply.
    pub tactic: Tactic,
    /// The work items that are needed on each axis. One may do the work of several ids.
    pub items: [usize; 3],
    /// The local work size: the user's, or else one within the target's limits.
    pub group: [usize; 3],
    /// Whether a work item may panic. If not, the launch's record never holds a panic of its own.
    pub can_fault: bool,
    /// Whether the launch must not run, because of what [`race`](super::Program::race) finds.
    pub races: bool,
}

impl Plan {
    /// The global work size: the items, padded to whole groups. `None` if that overflows.
    pub fn global(&self) -> Option<[usize; 3]> {
        let padded = |axis: usize| self.items[axis].checked_next_multiple_of(self.group[axis]);
        Some([padded(0)?, padded(1)?, padded(2)?])
    }

    /// Halves a group that the user did not choose until it has at most `limit` items, or one.
    /// It is for limits that only the built variant tells: its registers and private bytes.
    pub fn shrink_group(&mut self, limit: usize) {
        // Staged code is built for its group.
        while !self.tactic.stages && self.group.iter().product::<usize>() > limit.max(1) {
            let last = self.group.iter_mut().rfind(|extent| **extent > 1);
            *last.expect("the product is over 1") /= 2;
        }
    }
}
