//! Chooses how many ids a work item takes, and the shape of its group.

use super::Target;
use crate::ir::{Expr, Handle, Kernel, Space, StmtKind, UnaryOp, walk};
use crate::passes::affine::Affine;
use crate::passes::coalesce::{WIDEST, accessed_type, is_straight};

/// The most expressions in all the lanes of a work item.
const MOST_FUSED: usize = 2048;
/// The rows that a work item takes in a grid of several axes.
const ROWS: usize = 4;

/// How a kernel's work items may be fused.
#[derive(Clone, Copy, Debug)]
pub struct Fusion {
    pub axis: usize,
    pub lanes: usize,
}

impl Fusion {
    /// Short work items cost more to start than to run, and keep too few bytes in flight.
    pub fn of(kernel: &Kernel) -> Self {
        let mut is_short = true;
        walk(&kernel.body, &mut |stmt| {
            let space = stmt
                .kind
                .access()
                .map(|(memory, _)| &kernel.memories[memory].space);
            is_short &= !stmt.kind.is_loop()
                && !matches!(
                    stmt.kind,
                    StmtKind::Print { .. }
                        | StmtKind::Check { .. }
                        | StmtKind::Atomic { .. }
                        | StmtKind::Fence
                )
                && !matches!(space, Some(Space::Private { .. }));
        });
        let (axis, lanes) = match kernel.dimensions {
            _ if !is_short => (0, 1),
            1 if is_straight(&kernel.body) => (0, lanes_of_widest_access(kernel)),
            1 => (0, 1),
            // Neighbouring work items go on reading neighbouring elements.
            _ => (1, ROWS),
        };
        let affordable = (MOST_FUSED / kernel.exprs.len().max(1)).max(1);
        Self {
            axis,
            lanes: lanes.min(1 << affordable.ilog2()),
        }
    }

    /// A CPU's vectors hold two of the widest accesses.
    pub fn on(self, target: &Target) -> Self {
        let doubles = target.is_cpu && self.axis == 0 && self.lanes > 1;
        let lanes = self.lanes << u32::from(doubles);
        Self { lanes, ..self }
    }
}

/// The fewest lanes with which some buffer that is walked by the id has accesses of full width.
/// More would leave gaps between what neighbouring work items touch at once.
fn lanes_of_widest_access(kernel: &Kernel) -> usize {
    let is_id = |term| match kernel.exprs[term] {
        Expr::Unary(UnaryOp::Cast, operand) => kernel.exprs[operand] == Expr::Id(0),
        ref other => *other == Expr::Id(0),
    };
    let mut fewest = None;
    for stmt in &kernel.body {
        let Some(((memory, index), ty)) = stmt.kind.access().zip(accessed_type(kernel, &stmt.kind))
        else {
            continue;
        };
        let terms = Affine::of(&kernel.exprs, index).terms;
        // Such stores stay narrow, and fusing would spread a group's over more cache lines.
        if matches!(stmt.kind, StmtKind::Store { .. }) && !terms.keys().all(|&term| is_id(term)) {
            return 1;
        }
        if let Some(&(_, stride)) = terms.entries().iter().find(|&&(term, _)| is_id(term))
            && matches!(kernel.memories[memory].space, Space::Global { .. })
        {
            let alignment = stride.trailing_zeros() + ty.bytes().ilog2();
            let lanes = WIDEST >> alignment.min(WIDEST.ilog2());
            fewest = Some(lanes.min(fewest.unwrap_or(lanes)));
        }
    }
    fewest.unwrap_or(1)
}

/// A group for this many work items, whose extents are powers of two.
pub fn group(kernel: &Kernel, target: &Target, items: [usize; 3]) -> [usize; 3] {
    let is_line = items[1] == 1 && items[2] == 1;
    let mut memories = (0..kernel.memories.len()).map(|at| &kernel.memories[Handle::at(at)]);
    let has_image = memories.any(|it| matches!(it.space, Space::Image { .. }));
    // A CPU driver compiles the kernel anew for each group, so it gets few different ones.
    let (mut size, widest, least) = match (target.is_cpu, is_line) {
        (true, _) => (256, 256, 16),
        (false, true) => (256, 256, 32),
        // A GPU stores and caches an image in tiles.
        (false, false) if has_image => (256, 16, 32),
        (false, false) => (256, 64, 32),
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
