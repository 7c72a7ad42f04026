//! Maps the user's grid onto OpenCL's.
//!
//! OpenCL's grid starts at 0 and is padded to whole groups, so that any size runs at full speed.
//! The user's offset and extents become inputs, and work items past the extents do nothing.
//! One work item takes a tile of neighbouring ids, which are its lanes.

mod tiles;

pub use tiles::Dealing;
use tiles::Grid;

use super::algebra::Algebra;
use super::dead::remove_dead_code;
use super::forward::forward;
use super::hoist::hoist_checks;
use super::keep::keep;
use super::oracle::{Oracle, Premises};
use super::quicken::quicken;
use super::rewriter::Rewriter;
use super::runs::WIDEST;
use super::stage::stage;
use super::unclamp::unclamp;
use super::{tidy, unroll};
use crate::Scalar;
use crate::ir::{Expr, Geometry, Handle, Input, Kernel, walk, walk_mut};

const AXES: [&str; 3] = ["x", "y", "z"];

/// What to make of a kernel.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Placement {
    /// The ids that one work item takes on each axis, each a power of two.
    pub lanes: [usize; 3],
    /// The trips of an innermost loop that run as one.
    pub unroll: usize,
    /// Whether tiles away from the grid's edges have code of their own.
    pub splits: bool,
    /// Whether the inputs in indices become constants.
    pub fixes_shapes: bool,
    /// The group, if it is to pass data through local memory where that gains.
    pub staging_group: Option<[usize; 3]>,
    /// Whether divisions and roots share their tests, which only NVIDIA's devices can do.
    pub quickens: bool,
    pub is_cpu: bool,
    /// Whether the offset may be other than 0.
    pub has_offset: bool,
    /// Whether all ids fit a `u32`, those of the padding too.
    pub has_short_ids: bool,
    /// Where the elements of the buffers begin.
    pub starts: Starts,
}

/// What is known of the bytes at which the elements of a launch's buffers begin.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Starts {
    Zero,
    /// Aligned for the widest access.
    Aligned,
    Any,
}

impl Starts {
    pub fn of(start: usize) -> Self {
        match start {
            0 => Self::Zero,
            _ if start.is_multiple_of(WIDEST) => Self::Aligned,
            _ => Self::Any,
        }
    }
}

impl Placement {
    /// Right for every launch over whole buffers.
    pub const GENERAL: Self = Self {
        lanes: [1; 3],
        unroll: 1,
        splits: false,
        fixes_shapes: false,
        staging_group: None,
        quickens: false,
        is_cpu: true,
        has_offset: true,
        has_short_ids: false,
        starts: Starts::Zero,
    };

    /// Whether it rearranges the kernel, and so has use for a launch's inputs.
    pub fn is_eager(self) -> bool {
        self.lanes != [1; 3] || self.unroll > 1 || self.fixes_shapes || self.staging_group.is_some()
    }
}

/// After this, `Id` is OpenCL's global id, and checks send the user's id ahead of their arguments.
/// The kernel's inputs are followed by three offsets and three extents. The result is right where
/// its premises are, which are about those of the `inputs` that are given. With `fixes_counts`,
/// the inputs that make a loop short become constants.
pub fn place(
    kernel: &mut Kernel,
    placement: Placement,
    inputs: &[Option<u64>],
    fixes_counts: bool,
) -> (Dealing, Premises) {
    let ty = match placement.has_short_ids {
        true => Scalar::U32,
        false => Scalar::USIZE,
    };
    if !placement.has_offset {
        drop_offsets(kernel);
    }
    let [mut offsets, extents] = ["offset", "grid"].map(|stem| {
        AXES.map(|axis| {
            let name = format!("{stem}_{axis}");
            let input = kernel.inputs.add(Input { name, ty });
            kernel.exprs.add(Expr::Input(input), ty)
        })
    });
    if !placement.has_offset {
        offsets = [kernel.exprs.constant(ty, 0); 3];
    }
    kernel.takes_starts = placement.starts != Starts::Zero;
    let mut algebra = Algebra::new(Oracle::new(inputs));
    if placement.is_eager() {
        unroll_short_loops(kernel, &mut algebra, placement, fixes_counts);
    }
    let axes = Vec::from_iter((0..kernel.dimensions).map(|it| [offsets[it], extents[it]]));
    let is_rearranged = !inputs.is_empty() && !kernel.grouping.synchronizes;
    if is_rearranged && keep(kernel, &mut algebra, &axes) {
        tidy(kernel, true);
    }
    if is_rearranged || placement.is_eager() {
        prepare_long_loops(kernel, &mut algebra, placement.unroll);
    }
    let mut grid = Grid {
        body: std::mem::take(&mut kernel.body),
        kernel,
        algebra,
        placement,
        offsets,
        extents,
        items: Vec::new(),
    };
    let cuts = [0, 1, 2].map(|axis| grid.cut(axis));
    grid.kernel.body = grid.work_item(cuts);
    let (kernel, mut oracle) = (grid.kernel, grid.algebra.oracle);
    forward(kernel, false);
    remove_dead_code(kernel);
    if let Some(group) = placement.staging_group {
        stage(kernel, &mut oracle, group, &grid.items, &grid.body);
        forward(kernel, false);
        remove_dead_code(kernel);
    }
    if placement.quickens {
        quicken(kernel);
        forward(kernel, false);
        remove_dead_code(kernel);
    }
    let lanes = placement.lanes;
    (Dealing { lanes, cuts }, oracle.premises)
}

/// Puts 0 for the offsets that group ids are counted from.
fn drop_offsets(kernel: &mut Kernel) {
    let (geometry, exprs) = (&kernel.grouping.geometry, &mut kernel.exprs);
    if !geometry.iter().any(|it| matches!(it, Geometry::Offset(_))) {
        return;
    }
    let (mut rewriter, first) = (Rewriter::default(), kernel.inputs.len() - geometry.len());
    for (index, which) in (first..).zip(geometry) {
        if let Geometry::Offset(_) = which {
            let input = exprs.add(Expr::Input(Handle::at(index)), Scalar::USIZE);
            rewriter.bind(input, exprs.usize(0));
        }
    }
    walk_mut(&mut kernel.body, &mut |stmt| {
        rewriter.stmt(exprs, &mut stmt.kind)
    });
}

fn unroll_short_loops(kernel: &mut Kernel, algebra: &mut Algebra<'_>, how: Placement, fixes: bool) {
    if how.fixes_shapes && fixes {
        let mut indices = Vec::new();
        walk(&kernel.body, &mut |stmt| {
            indices.extend(stmt.kind.access().map(|(_, index)| index))
        });
        unroll::fix_inputs(kernel, algebra, indices);
    }
    if unroll::has_loop(&kernel.body) {
        let has_copies = unclamp(&mut kernel.exprs, algebra, &mut kernel.body);
        if unroll::unroll_short(kernel, algebra, fixes) || has_copies {
            tidy(kernel, true);
        }
    }
}

fn prepare_long_loops(kernel: &mut Kernel, algebra: &mut Algebra<'_>, times: usize) {
    if hoist_checks(kernel, algebra) {
        tidy(kernel, true);
    }
    if times > 1 && unroll::has_loop(&kernel.body) {
        unroll::unroll_long(kernel, algebra, times);
        tidy(kernel, true);
    }
}
