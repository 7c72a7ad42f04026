//! Launches that are enough alike to share a tactic.

use std::sync::{Mutex, OnceLock};

use typecl_codegen::compile::{Launch, Plan, Program};
use typecl_codegen::ir::{Handle, Kernel, Space};

use super::{Tactic, Tuner};
use crate::Device;
use crate::launch::{Compiled, on_large_stack};
use crate::util::lock;

/// Further classes of a kernel keep the cost model's choice.
const MOST_CLASSES: usize = 64;

/// It means the same in every process.
#[derive(Clone, Copy, Debug, PartialEq)]
struct Class {
    /// The number of bits in each extent of the grid.
    grid: [u8; 3],
    /// A hash of the same for the buffers.
    buffers: u64,
    first: Tactic,
    can_fault: bool,
    group: Option<[usize; 3]>,
}

/// The tuners of one kernel.
pub(crate) struct Classes {
    /// The inputs that are extents of buffers.
    extents: Vec<usize>,
    /// With the key of each one's device.
    all: Mutex<Vec<(usize, Class, &'static Tuner)>>,
    source: OnceLock<Option<String>>,
}

impl Classes {
    pub fn new(kernel: &Kernel) -> Self {
        let mut inputs = Vec::new();
        for memory in (0..kernel.memories.len()).map(Handle::at) {
            if let Space::Global { extents, .. } = &kernel.memories[memory].space {
                inputs.extend(extents.iter().map(|it| it.index()));
            }
        }
        Self {
            extents: inputs,
            all: Mutex::default(),
            source: OnceLock::new(),
        }
    }

    /// `first` is the cost model's plan for `launch`.
    #[inline]
    pub fn tuner(
        &self,
        compiled: &'static Compiled,
        device: &Device,
        launch: &Launch<'_>,
        first: &Plan,
    ) -> Option<&'static Tuner> {
        let bits = |extent: u64| u64::BITS - extent.leading_zeros();
        let extents = self.extents.iter().map(|&input| launch.inputs[input]);
        let class = Class {
            grid: launch.extents.map(|it| bits(it as u64) as u8),
            buffers: extents.fold(0, |all, it| all.rotate_left(7) ^ u64::from(bits(it))),
            first: first.tactic,
            can_fault: first.can_fault,
            group: launch.group,
        };
        let mut all = lock(&self.all);
        let known = all.iter().find(|it| it.0 == device.key() && it.1 == class);
        if let Some(&(.., tuner)) = known {
            return Some(tuner);
        }
        (all.len() < MOST_CLASSES).then(|| {
            let tuner = Tuner::new(compiled, device, first.tactic, format!("{class:?}"));
            (all.push_mut((device.key(), class, Box::leak(Box::new(tuner))))).2
        })
    }

    /// What tells the kernel from all others in the cache.
    pub fn identity(&self, compiled: &Compiled) -> Option<&str> {
        let print = || on_large_stack(|| compiled.timed(Program::source)).ok();
        self.source.get_or_init(print).as_deref()
    }
}
