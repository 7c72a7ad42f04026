//! How elements are dealt out. Each algorithm has a kernel for each of the two ways.

use std::cell::Cell;

use typecl_codegen::compile::Vendor;

use crate::{Device, DeviceKind, Element, Grid, Result, device};

/// The work items that share a tile.
pub const GROUP: usize = 256;
/// The elements of a tile for each of them. It is odd, so that work items which each walk their own
/// stay in different banks of local memory.
pub const PER_ITEM: usize = 15;
pub const TILE: usize = GROUP * PER_ITEM;
/// The local memory that OpenCL promises a group.
pub const LOCAL_BYTES: usize = 32 << 10;

const RUN_ON_A_CPU: usize = 1 << 16;
const RUN_ON_A_GPU: usize = 256;

thread_local! {
    static IS_AS_ON_A_GPU: Cell<bool> = const { Cell::new(false) };
}

/// Lets tests reach the kernels for GPUs on any device.
pub fn as_on_a_gpu<R>(run: impl FnOnce() -> R) -> R {
    let before = IS_AS_ON_A_GPU.replace(true);
    let result = run();
    IS_AS_ON_A_GPU.set(before);
    result
}

#[derive(Clone, Copy, PartialEq)]
pub enum Split {
    /// A group takes a tile of so many elements, and neighbouring work items read neighbours.
    Tiles(usize),
    /// A work item walks a run of so many elements alone, which is what suits a CPU.
    Runs(usize),
}

impl Split {
    /// Tiles of `len` elements, if they suit the device.
    pub fn on(device: &Device, len: usize) -> Self {
        let limits = device.limits();
        let has_room = limits.group_extents[0].min(limits.group_size) >= GROUP
            && limits.local_bytes >= LOCAL_BYTES;
        match has_room && !is_cpu(device) {
            true => Self::Tiles(len),
            false => Self::runs(device),
        }
    }

    pub fn runs(device: &Device) -> Self {
        Self::Runs(match is_cpu(device) {
            true => RUN_ON_A_CPU,
            false => RUN_ON_A_GPU,
        })
    }

    /// The elements in a tile or a run.
    pub fn len(self) -> usize {
        let (Self::Tiles(len) | Self::Runs(len)) = self;
        len
    }

    /// The number of tiles or runs for `len` elements.
    pub fn parts(self, len: usize) -> usize {
        len.div_ceil(self.len())
    }

    pub fn grid(self, len: usize) -> Result<Grid<1>> {
        match self {
            Self::Tiles(_) => Grid::new(self.parts(len) * GROUP),
            // Each group goes to one core.
            Self::Runs(RUN_ON_A_CPU) => Grid::new(self.parts(len))?.with_group(1),
            Self::Runs(_) => Grid::new(self.parts(len)),
        }
    }
}

/// Whether a group that has started is sure to go on while others wait for it. OpenCL does not
/// promise that, but NVIDIA does, and a CPU's groups are threads.
pub fn groups_may_wait(device: &Device) -> bool {
    let is_tested = device.kind() == DeviceKind::Cpu && IS_AS_ON_A_GPU.get();
    (device.target().vendor == Vendor::Nvidia || is_tested) && device.target().has_long_atomics
}

fn is_cpu(device: &Device) -> bool {
    device.kind() == DeviceKind::Cpu && !IS_AS_ON_A_GPU.get()
}

/// At least the room that a `T` takes in local memory.
pub fn local_size<T: Element>() -> usize {
    crate::buffer::device_size::<T>()
}

/// The element at `index`, or the last. Without a branch, a work item has many loads in flight.
#[device]
pub fn nearest<T: Copy>(values: &[T], index: usize) -> T {
    values[index.min(values.len() - 1)]
}

/// What all parts before `part` come to, given the running totals.
#[device]
pub fn total_before<T: Copy>(totals: &[T], part: usize, none: T) -> T {
    match totals.get(part.wrapping_sub(1)) {
        Some(&total) => total,
        None => none,
    }
}
