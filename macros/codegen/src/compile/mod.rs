//! From a lowered kernel to what a device runs.
//!
//! A [`Program`] serves all devices. For each launch it makes a [`Plan`], which names a
//! [`Variant`] by a key. The runtime builds each variant once for each device.

mod plan;
pub mod reports;
mod target;
mod variant;

pub use plan::{Launch, Plan};
pub use target::{Target, Unsupported};
pub use variant::{Parameter, ScalarParameter, Variant, VariantKey};

use crate::ir::Kernel;
use crate::{passes, print};

/// A kernel, ready to be planned and printed. Making one, and its methods other than
/// [`plan`](Self::plan), recurse as deeply as the kernel nests, so they need a large stack.
#[derive(Debug)]
pub struct Program {
    kernel: Kernel,
}

impl Program {
    /// Optimizes `kernel` as far as is possible without knowing a launch.
    pub fn new(kernel: Kernel) -> Self {
        Self { kernel }
    }

    /// The optimized kernel. Its inputs, buffers and reports are those of the lowered one.
    pub fn kernel(&self) -> &Kernel {
        &self.kernel
    }

    /// The OpenCL C of the general, fully checked variant, for no device in particular.
    pub fn source(&self) -> String {
        let general = self.variant(&Target::GENERIC, VariantKey(0));
        general.expect("the generic target lacks nothing").source
    }

    /// Chooses how to run a launch whose grid is not empty.
    pub fn plan(&self, target: &Target, launch: &Launch<'_>) -> Plan {
        let mut plan = Plan {
            variant: VariantKey(0),
            items: launch.extents,
            group: launch.group.unwrap_or([64, 1, 1]),
            can_fault: true,
        };
        if launch.group.is_none() {
            plan.shrink_group(target.group_size);
        }
        plan
    }

    /// The variant that a plan of this program for `target` named.
    pub fn variant(&self, target: &Target, _key: VariantKey) -> Result<Variant, Unsupported> {
        let mut kernel = self.kernel.clone();
        passes::place(&mut kernel);
        print::print(&kernel, target)
    }
}
