//! The placed kernels of a program, of which each serves all launches that meet its premises.

use std::sync::Arc;

use super::cases::{Case, on_large_stack};
use crate::ir::Kernel;
use crate::passes::oracle::{Fit, Premises};
use crate::passes::{self, Dealing, Placement};

/// Each costs a build. Of one placement, this many may have inputs for constants, and as many again
/// may have other premises. Further launches make do with one of those, or with one that has none.
const MOST_ALIKE: usize = 4;

#[derive(Debug)]
pub struct Version {
    pub kernel: Kernel,
    pub dealing: Dealing,
    premises: Premises,
    case: usize,
    placement: Placement,
}

impl Version {
    /// Whether staging has given it barriers.
    pub fn is_staged(&self) -> bool {
        self.placement.staging_group.is_some() && self.kernel.grouping.size.is_some()
    }
}

#[derive(Debug, Default)]
pub struct Versions(Vec<Arc<Version>>);

impl Versions {
    pub fn get(&self, index: usize) -> &Arc<Version> {
        &self.0[index]
    }

    /// The index of the best version for a launch, which is made if there is room.
    pub fn choose(
        &mut self,
        (case, of): (usize, &Case),
        placement: Placement,
        inputs: &[Option<u64>],
    ) -> usize {
        let (mut alike, mut usable) = (0, None);
        for (index, version) in self.0.iter().enumerate() {
            if (version.case, version.placement) == (case, placement) {
                alike += 1;
                match version.premises.fit(&version.kernel.exprs, inputs) {
                    Fit::Best => return index,
                    Fit::Right => usable = usable.or(Some(index)),
                    Fit::Wrong => {}
                }
            }
        }
        let is_full = alike >= 2 * MOST_ALIKE;
        if let Some(index) = usable.filter(|_| is_full) {
            return index;
        }
        let inputs = if is_full { &[] } else { inputs };
        self.0.push(Arc::new(on_large_stack(|| {
            let mut kernel = of.kernel.clone();
            let (dealing, premises) =
                passes::place(&mut kernel, placement, inputs, alike < MOST_ALIKE);
            Version {
                kernel,
                dealing,
                premises,
                case,
                placement,
            }
        })));
        self.0.len() - 1
    }
}
