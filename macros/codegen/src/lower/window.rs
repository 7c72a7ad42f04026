//! The part of an array that `rest @ ..` borrows.
//!
//! That is an array too, but an array's index counts whole arrays, so it cannot start just anywhere.
//! It gets cells of its own, which show the same part of each array in the original's cells.

use std::ops::Range;

use super::cell::{Cell, Storage};
use super::place::Place;
use super::value::leaf_types;
use super::{Lowerer, Stop};
use crate::ir::{BinaryOp, ExprId};
use crate::types::Type;

/// Shows `len` of every `period` scalars of `cell`, from `start` on.
#[derive(Clone, Copy)]
pub struct Window {
    pub cell: usize,
    start: usize,
    len: usize,
    period: usize,
}

impl Lowerer {
    /// The elements of `array` in `range`, if its cells are known and hold no references.
    pub(super) fn window(&mut self, array: &Place, range: Range<usize>) -> Option<Place> {
        let Type::Array(element, len) = &array.ty else {
            return None;
        };
        let (behind, leaves) = (self.known_cell(array.cell)?, leaf_types(element));
        if leaves.iter().any(|leaf| leaf.is_cell) {
            return None;
        }
        let first = self.cells.list.len();
        for (cell, leaf) in (behind..).zip(leaves) {
            let storage = Storage::Window(Window {
                cell,
                start: range.start * leaf.count,
                len: range.len() * leaf.count,
                period: len * leaf.count,
            });
            let original = self.cells.list[cell].clone();
            self.cells.list.push(Cell {
                storage,
                ..original
            });
        }
        Some(Place {
            ty: (**element).clone().array(range.len()),
            cell: self.cell_number(first),
            ..*array
        })
    }

    /// Where item `index` of a window lies in the cell behind it.
    pub(super) fn index_behind(&mut self, window: Window, index: ExprId) -> ExprId {
        let (outer, inner) = self.split(index, window.len.max(1));
        let start = self.kernel.exprs.usize(window.start);
        let inner = self.binary(BinaryOp::Add, inner, start);
        self.inner_index(outer, window.period, inner)
    }

    /// Where there can be no window, the part is a slice, and this is for uses that need an array.
    pub(super) fn refuse_slice_as_array(&self) -> Stop {
        self.refuse(
            "what `..` borrows from an array that is chosen at run time, or that holds references, \
             works only as a slice; index it, or match a copy of the array",
        )
    }
}
