//! Cuts a grid into tiles, and makes the code of the work item that takes one.

use super::{AXES, Placement, Starts};
use crate::Scalar;
use crate::ir::BinaryOp::*;
use crate::ir::{Block, Expr, ExprId, Kernel, Position, StmtKind};
use crate::passes::algebra::Algebra;
use crate::passes::fuse::{Seat, fuse, joined};
use crate::passes::guard::{define, when};
use crate::passes::runs::Widths;
use crate::passes::unroll;

/// The interior is this far from the edges at least, so that small stencils need no clamps in it.
const LEAST_MARGIN: usize = 2;

/// How the ids on one axis are cut into tiles.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cut {
    /// They fill whole tiles.
    Even,
    /// The last tile moves back into the grid, and leaves the ids that it shares to its neighbour.
    Shifted,
    /// Tiles begin at multiples of their size, and have lanes outside the grid.
    Masked,
    /// Like `Masked`, but a tile within this many ids of an end loops over the ids that it has.
    Split { margin: usize },
}

/// How a variant deals ids out to work items.
#[derive(Clone, Copy, Debug)]
pub struct Dealing {
    pub(super) lanes: [usize; 3],
    pub(super) cuts: [Cut; 3],
}

impl Dealing {
    /// The number of work items for a grid.
    pub fn items(self, offset: [usize; 3], extents: [usize; 3]) -> [usize; 3] {
        [0, 1, 2].map(|axis| {
            let ahead = match self.cuts[axis] {
                Cut::Even | Cut::Shifted => 0,
                Cut::Masked | Cut::Split { .. } => offset[axis] % self.lanes[axis],
            };
            (ahead + extents[axis]).div_ceil(self.lanes[axis])
        })
    }
}

pub struct Grid<'a> {
    pub kernel: &'a mut Kernel,
    pub algebra: Algebra<'a>,
    pub placement: Placement,
    pub body: Block,
    pub offsets: [ExprId; 3],
    pub extents: [ExprId; 3],
    /// The number of work items on each axis.
    pub items: Vec<ExprId>,
}

impl Grid<'_> {
    pub fn cut(&mut self, axis: usize) -> Cut {
        let (lanes, exprs) = (self.placement.lanes[axis], &mut self.kernel.exprs);
        if lanes == 1 {
            return Cut::Even;
        } else if axis == 0 && self.placement.splits && self.placement.is_cpu {
            return Cut::Split { margin: lanes };
        }
        let oracle = &mut self.algebra.oracle;
        // Rows are more often aligned with the id than with the grid.
        let is_in_step = axis > 0 || oracle.divides(exprs, lanes, self.offsets[axis]);
        if is_in_step && oracle.divides(exprs, lanes, self.extents[axis]) {
            Cut::Even
        } else if self.kernel.dimensions == 1 && !unroll::has_loop(&self.body) {
            Cut::Split { margin: 0 }
        } else if is_in_step && oracle.tests(exprs, self.extents[axis], Ge, lanes as i128) {
            Cut::Shifted
        } else {
            Cut::Masked
        }
    }

    /// `expr` as a value that the oracle takes to lie in `start..end`.
    fn bounded(&mut self, expr: ExprId, [start, end]: [ExprId; 2], out: &mut Block) -> ExprId {
        let (value, bounded) = self.kernel.fresh_value(self.kernel.exprs.ty(expr));
        out.extend(define(self.kernel, value, expr, Position::default()));
        let exprs = &self.kernel.exprs;
        self.algebra.oracle.bound(exprs, bounded, start, end);
        bounded
    }

    pub fn work_item(&mut self, cuts: [Cut; 3]) -> Block {
        let (mut inside, mut body) = (self.kernel.exprs.bool(true), Block::new());
        let (mut seats, mut tiles) = (Vec::new(), Vec::new());
        for (axis, cut) in cuts.into_iter().enumerate().take(self.kernel.dimensions) {
            let (exprs, lanes) = (&mut self.kernel.exprs, self.placement.lanes[axis] as i128);
            let (offset, extent) = (self.offsets[axis], self.extents[axis]);
            let (ty, item) = (exprs.ty(extent), exprs.add(Expr::Id(axis), Scalar::USIZE));
            let (item, zero) = (exprs.cast(item, ty), exprs.constant(ty, 0));
            let (first, ids) = match cut {
                Cut::Even | Cut::Shifted => (zero, extent),
                _ => (
                    exprs.with(Div, offset, lanes),
                    exprs.binary(Add, offset, extent),
                ),
            };
            let padded = exprs.with(Add, ids, lanes - 1);
            let (tile, past) = (
                exprs.binary(Add, first, item),
                exprs.with(Div, padded, lanes),
            );
            // Whole groups are all that a kernel with barriers is launched over.
            if !self.kernel.grouping.synchronizes {
                let is_inside = exprs.binary(Lt, tile, past);
                inside = exprs.binary(And, inside, is_inside);
            }
            self.items.push(exprs.binary(Sub, past, first));
            tiles.push(self.bounded(tile, [first, past], &mut body));
            seats.push(self.seats(axis, cut, tiles[axis]));
        }
        body.extend(match cuts[0] {
            Cut::Split { margin } => self.split(seats, tiles[0], margin),
            _ if self.placement.splits => self.with_interior(seats, &tiles, cuts),
            _ => self.fused(&seats),
        });
        vec![when(inside, body).at(Position::default())]
    }

    fn seats(&mut self, axis: usize, cut: Cut, tile: ExprId) -> Vec<Seat> {
        let (exprs, lanes) = (&mut self.kernel.exprs, self.placement.lanes[axis] as i128);
        let (offset, extent) = (self.offsets[axis], self.extents[axis]);
        let (own, last) = (exprs.with(Mul, tile, lanes), exprs.with(Sub, extent, lanes));
        let (shifted, end) = (
            exprs.binary(Min, own, last),
            exprs.binary(Add, offset, extent),
        );
        let first = match cut {
            Cut::Even => exprs.binary(Add, offset, own),
            Cut::Shifted => exprs.binary(Add, offset, shifted),
            Cut::Masked | Cut::Split { .. } => own,
        };
        let seat = |lane| {
            let id = exprs.with(Add, first, lane);
            let is_owned = match cut {
                Cut::Shifted if lane < lanes - 1 => {
                    let shift = exprs.binary(Sub, own, shifted);
                    exprs.with(Le, shift, lane)
                }
                Cut::Masked => {
                    let ends = [exprs.binary(Ge, id, offset), exprs.binary(Lt, id, end)];
                    let [starts, ends] = ends.map(|it| self.algebra.oracle.decided(exprs, it));
                    exprs.binary(And, starts, ends)
                }
                _ => exprs.bool(true),
            };
            Seat { id, is_owned }
        };
        (0..lanes).map(seat).collect()
    }

    /// The test for a tile that is whole and `margin` ids from both ends, and the seats of one.
    fn inner(
        &mut self,
        (axis, cut, tile): (usize, Cut, ExprId),
        margin: usize,
        out: &mut Block,
    ) -> (ExprId, Vec<Seat>) {
        let (exprs, lanes) = (&mut self.kernel.exprs, self.placement.lanes[axis] as i128);
        let (start, whole) = match cut {
            Cut::Even | Cut::Shifted => (exprs.constant(exprs.ty(tile), 0), Cut::Even),
            _ => (self.offsets[axis], Cut::Split { margin }),
        };
        let (end, margin) = (exprs.binary(Add, start, self.extents[axis]), margin as i128);
        let from = exprs.with(Add, start, margin + lanes - 1);
        let to = exprs.with(Max, end, margin);
        let inner = [from, exprs.with(Sub, to, margin)].map(|it| exprs.with(Div, it, lanes));
        let tests = [
            exprs.binary(Ge, tile, inner[0]),
            exprs.binary(Lt, tile, inner[1]),
        ];
        let condition = exprs.binary(And, tests[0], tests[1]);
        let tile = self.bounded(tile, inner, out);
        (condition, self.seats(axis, whole, tile))
    }

    /// Tiles at an edge run what all would without this, which costs a GPU's warp less than a loop.
    fn with_interior(&mut self, seats: Vec<Vec<Seat>>, tiles: &[ExprId], cuts: [Cut; 3]) -> Block {
        let (mut tests, mut inner, mut yes) = (Vec::new(), seats.clone(), Block::new());
        for (axis, &tile) in tiles.iter().enumerate() {
            let margin = self.placement.lanes[axis].max(LEAST_MARGIN);
            let extent = (self.algebra.oracle).range(&self.kernel.exprs, self.extents[axis]);
            if extent.high >= 4 * margin as i128 {
                let (test, seats) = self.inner((axis, cuts[axis], tile), margin, &mut yes);
                tests.push(test);
                inner[axis] = seats;
            }
        }
        let condition = joined(&mut self.kernel.exprs, And, tests.into_iter());
        yes.extend(self.fused(&inner));
        let no = self.fused(&seats);
        vec![StmtKind::If { condition, yes, no }.at(Position::default())]
    }

    fn split(&mut self, mut seats: Vec<Vec<Seat>>, tile: ExprId, margin: usize) -> Block {
        let (exprs, lanes) = (&mut self.kernel.exprs, self.placement.lanes[0] as i128);
        let (first, is_owned) = (seats[0][0].id, exprs.bool(true));
        let past = exprs.with(Add, first, lanes);
        let grid_end = exprs.binary(Add, self.offsets[0], self.extents[0]);
        let (start, end) = (
            exprs.binary(Max, first, self.offsets[0]),
            exprs.binary(Min, past, grid_end),
        );
        let (ty, mut yes) = (exprs.ty(tile), Block::new());
        let condition;
        (condition, seats[0]) = self.inner((0, Cut::Split { margin }, tile), margin, &mut yes);
        yes.extend(self.fused(&seats));

        let (label, (counter, id)) = (self.kernel.fresh_label("edge"), self.kernel.fresh_value(ty));
        self.algebra
            .oracle
            .bound(&self.kernel.exprs, id, start, end);
        seats[0] = vec![Seat { id, is_owned }];
        let edge = StmtKind::For {
            label,
            counter,
            start,
            end,
            body: self.fused(&seats),
        };
        let no = vec![edge.at(Position::default())];
        vec![StmtKind::If { condition, yes, no }.at(Position::default())]
    }

    fn fused(&mut self, seats: &[Vec<Seat>]) -> Block {
        let widths = Widths {
            is_aligned: self.placement.starts != Starts::Any,
            is_gpu: !self.placement.is_cpu,
        };
        let (body, is_eager) = (&self.body, self.placement.is_eager());
        let mut block = fuse(
            self.kernel,
            &mut self.algebra,
            body,
            seats,
            widths,
            is_eager,
        );
        // After the body, so that the user's own names come first.
        block.extend(seats.iter().zip(AXES).map(|(seats, axis)| {
            let (expr, name) = (seats[0].id, format!("id_{axis}"));
            StmtKind::Name { expr, name }.at(Position::default())
        }));
        block
    }
}
