//! The group that a launch has unless its user or its tactic names one.

use super::Target;
use crate::ir::{Handle, Kernel, Space};

/// A group for this many work items, whose extents are powers of two.
pub fn usual(kernel: &Kernel, target: &Target, items: [usize; 3]) -> [usize; 3] {
    let is_line = items[1] == 1 && items[2] == 1;
    let mut memories = (0..kernel.memories.len()).map(|at| &kernel.memories[Handle::at(at)]);
    let has_image = memories.any(|it| matches!(it.space, Space::Image { .. }));
    // A CPU driver compiles the kernel anew for each group, so it gets few different ones.
    let (mut size, widest, least) = match (target.is_cpu, is_line) {
        (true, true) => (256, 256, 16),
        // Padding costs a CPU as much as work does.
        (true, false) => {
            let suits =
                |width: &usize| items[0].next_multiple_of(*width) - items[0] <= items[0] / 8;
            (256, [256, 64].into_iter().find(suits).unwrap_or(16), 16)
        }
        (false, true) => (256, 256, 32),
        // A GPU stores and caches an image in tiles.
        (false, false) if has_image => (256, 16, 32),
        (false, false) => (128, if items[0] < 1024 { 32 } else { 128 }, 32),
    };
    let step = if target.is_cpu { 16 } else { 2 };
    let total = items
        .iter()
        .fold(1usize, |total, &extent| total.saturating_mul(extent));
    while size > least && total / size < 2 * target.compute_units {
        size /= step;
    }
    size = size.min(1 << target.group_size.max(1).ilog2());

    let mut group = [1; 3];
    let mut grow = |axis: usize, most: usize| {
        while group.iter().product::<usize>() < size
            && (group[axis] < items[axis] || target.is_cpu && is_line && axis == 0)
            && 2 * group[axis] <= most.min(target.group_extents[axis])
        {
            group[axis] *= 2;
        }
    };
    grow(0, widest);
    [1, 2, 0]
        .into_iter()
        .for_each(|axis| grow(axis, usize::MAX));
    group
}
