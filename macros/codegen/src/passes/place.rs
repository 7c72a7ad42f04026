//! Maps the user's grid onto OpenCL's.
//!
//! OpenCL's grid starts at 0 and is padded to whole groups, so that any size runs at full speed.
//! The user's offset and extents become inputs, and work items past the extents do nothing.
//!
//! One work item may take several neighbouring ids, its lanes. Work items are unordered, so running
//! some one after the other is an order that the device could have chosen. The first lane's id is a
//! multiple of their number, which aligns the accesses. An item on the grid's edge loops over the
//! ids that it has.

use super::coalesce::{WIDEST, coalesce, is_straight};
use super::dead::remove_dead_code;
use super::forward::forward;
use super::rewriter::Rewriter;
use crate::Scalar;
use crate::ir::{BinaryOp, Block, Expr, ExprId, Input, Kernel, Position, StmtKind, walk_mut};

const AXES: [&str; 3] = ["x", "y", "z"];

/// How ids are dealt out to work items.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Placement {
    /// The number of ids that one work item takes, a power of two.
    pub lanes: usize,
    /// The axis on which they are neighbours.
    pub axis: usize,
    /// Whether runs of small integers travel as `u32`s. A GPU moves vectors of bytes four at a time.
    pub packs_words: bool,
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
        lanes: 1,
        axis: 0,
        packs_words: false,
        has_offset: true,
        has_short_ids: false,
        starts: Starts::Zero,
    };

    /// The number of work items for a grid.
    pub fn items(self, offset: [usize; 3], mut extents: [usize; 3]) -> [usize; 3] {
        extents[self.axis] =
            (offset[self.axis] % self.lanes + extents[self.axis]).div_ceil(self.lanes);
        extents
    }
}

/// After this, `Id` is OpenCL's global id, and checks send the user's id ahead of their arguments.
/// The kernel's inputs are followed by three offsets and three extents.
pub fn place(kernel: &mut Kernel, placement: Placement) {
    let ty = if placement.has_short_ids {
        Scalar::U32
    } else {
        Scalar::USIZE
    };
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
    let mut grid = Grid {
        body: std::mem::take(&mut kernel.body),
        ids: Vec::new(),
        packs_words: placement.packs_words,
        is_aligned: placement.starts != Starts::Any,
        kernel,
    };
    let (mut inside, mut items) = (grid.kernel.exprs.bool(true), Vec::new());
    for axis in 0..grid.kernel.dimensions {
        let exprs = &mut grid.kernel.exprs;
        let item = exprs.add(Expr::Id(axis), Scalar::USIZE);
        let item = exprs.cast(item, ty);
        items.push(item);
        grid.ids
            .push(exprs.binary(BinaryOp::Add, offsets[axis], item));
        // Whole groups are all that a kernel with barriers is launched over.
        let is_padded = !grid.kernel.grouping.synchronizes;
        if is_padded && (placement.lanes == 1 || axis != placement.axis) {
            let is_inside = exprs.binary(BinaryOp::Lt, item, extents[axis]);
            inside = exprs.binary(BinaryOp::And, inside, is_inside);
        }
    }
    let Placement { lanes, axis, .. } = placement;
    let yes = match lanes {
        1 => grid.copies(axis, &[grid.ids[axis]]),
        _ => grid.fused(placement, items[axis], offsets[axis], extents[axis]),
    };
    kernel.body = branch(inside, yes, Block::new());
    forward(kernel, false);
    remove_dead_code(kernel);
}

fn branch(condition: ExprId, yes: Block, no: Block) -> Block {
    vec![StmtKind::If { condition, yes, no }.at(Position::default())]
}

struct Grid<'a> {
    kernel: &'a mut Kernel,
    body: Block,
    is_aligned: bool,
    /// The user's id on each axis.
    ids: Vec<ExprId>,
    packs_words: bool,
}

impl Grid<'_> {
    fn fused(
        &mut self,
        placement: Placement,
        item: ExprId,
        offset: ExprId,
        extent: ExprId,
    ) -> Block {
        use BinaryOp::*;
        let exprs = &mut self.kernel.exprs;
        let ty = exprs.ty(item);
        let lanes = exprs.constant(ty, placement.lanes as u64);
        let skipped = exprs.binary(Div, offset, lanes);
        let number = exprs.binary(Add, skipped, item);
        let first = exprs.binary(Mul, number, lanes);
        let ids = (0..=placement.lanes as u64).map(|lane| {
            let lane = exprs.constant(ty, lane);
            exprs.binary(Add, first, lane)
        });
        let mut ids: Vec<_> = ids.collect();
        let past = ids.pop().expect("one more than the lanes");
        let grid_end = exprs.binary(Add, offset, extent);
        let (start, end) = (
            exprs.binary(Max, first, offset),
            exprs.binary(Min, past, grid_end),
        );
        let (starts_inside, ends_inside) = (
            exprs.binary(Eq, start, first),
            exprs.binary(Le, past, grid_end),
        );
        let is_whole = exprs.binary(And, starts_inside, ends_inside);

        let whole = self.copies(placement.axis, &ids);
        let (label, (counter, id)) = (self.kernel.fresh_label("edge"), self.kernel.fresh_value(ty));
        let body = self.copies(placement.axis, &[id]);
        let edge = StmtKind::For {
            label,
            counter,
            start,
            end,
            body,
        };
        branch(is_whole, whole, vec![edge.at(Position::default())])
    }

    /// The body once for each of `ids` on `axis`.
    fn copies(&mut self, axis: usize, ids: &[ExprId]) -> Block {
        let mut copies = Block::new();
        for &id in ids {
            self.ids[axis] = id;
            copies.append(&mut self.copy());
        }
        // That gives each copy values of its own.
        self.kernel.body = copies;
        forward(self.kernel, false);
        match std::mem::take(&mut self.kernel.body) {
            copies if self.is_aligned && is_straight(&copies) => {
                coalesce(self.kernel, copies, self.packs_words)
            }
            copies => copies,
        }
    }

    fn copy(&mut self) -> Block {
        let (exprs, mut body) = (&mut self.kernel.exprs, self.body.clone());
        let mut rewriter = Rewriter::default();
        for (axis, &id) in self.ids.iter().enumerate() {
            rewriter.bind(
                exprs.add(Expr::Id(axis), Scalar::USIZE),
                exprs.cast(id, Scalar::USIZE),
            );
        }
        walk_mut(&mut body, &mut |stmt| {
            rewriter.stmt(exprs, &mut stmt.kind);
            if let StmtKind::Check { arguments, .. } | StmtKind::Fault { arguments, .. } =
                &mut stmt.kind
            {
                arguments.splice(..0, self.ids.iter().copied());
            }
        });
        let names = self.ids.iter().zip(AXES).map(|(&expr, axis)| {
            let name = format!("id_{axis}");
            StmtKind::Name { expr, name }.at(Position::default())
        });
        // After the body, so that the user's own names come first.
        body.extend(names);
        body
    }
}
