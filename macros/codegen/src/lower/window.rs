//! Arrays that lie inside other arrays or slices: `rest @ ..`, `first_chunk` and `as_chunks`.
//!
//! An array's index counts whole arrays, so it cannot start just anywhere. Such an array gets cells
//! of its own, which show a part of the original's.

use std::ops::Range;

use super::cell::{Cell, Storage};
use super::place::Place;
use super::value::{Value, leaf_types};
use super::{Flow, Lowerer, Stop};
use crate::Scalar;
use crate::ir::{BinaryOp, ExprId, Handle, Position, StmtKind, Variable};
use crate::types::Type;

/// Array `i` is the `len` elements of `cell` from `start + shift + i * period` on.
#[derive(Clone, Copy)]
pub struct Window {
    pub cell: usize,
    /// The scalars of one element in that cell.
    unit: usize,
    start: usize,
    /// A variable, since a reference may outlive the block that computed its start.
    shift: Option<Handle<Variable>>,
    len: usize,
    period: usize,
}

/// A borrow of arrays from a slice.
pub struct View {
    /// The slice's cell number, and how many cells that could name at the time.
    behind: ExprId,
    targets: usize,
    /// The first cell of its windows.
    first: usize,
    shift: Option<Handle<Variable>>,
    position: Position,
}

impl Window {
    fn new(start: usize, len: usize, period: usize) -> Self {
        Self {
            cell: 0,
            unit: 0,
            start,
            shift: None,
            len,
            period,
        }
    }
}

impl Lowerer {
    /// Cells that show those of `behind`, if these are known and hold no references.
    fn open_window(&mut self, behind: ExprId, element: &Type, shape: Window) -> Option<ExprId> {
        let (behind, leaves) = (self.known_cell(behind)?, leaf_types(element));
        if leaves.iter().any(|leaf| leaf.is_cell) {
            return None;
        }
        let first = self.cells.list.len();
        for (cell, leaf) in (behind..).zip(leaves) {
            let storage = Storage::Window(Window {
                cell,
                unit: leaf.count,
                ..shape
            });
            let original = self.cells.list[cell].clone();
            self.cells.list.push(Cell {
                storage,
                ..original
            });
        }
        Some(self.cell_number(first))
    }

    /// The elements of `array` in `range`.
    pub(super) fn window(&mut self, array: &Place, range: Range<usize>) -> Option<Place> {
        let Type::Array(element, len) = &array.ty else {
            return None;
        };
        let shape = Window::new(range.start, range.len(), *len);
        Some(Place {
            ty: (**element).clone().array(range.len()),
            cell: self.open_window(array.cell, element, shape)?,
            ..*array
        })
    }

    /// The start of `slice` as `ty`: a reference to an array, or to a slice of as many as fit.
    pub(super) fn as_arrays(&mut self, slice: &Value, ty: &Type) -> Flow<Value> {
        let slice = self.sequence(slice.clone().into(), false)?;
        let zero = self.kernel.exprs.usize(0);
        let mut place = self.subslice(&slice, zero, slice.len);
        let Type::Ref(target) = ty else {
            return Err(self.expected("a reference"));
        };
        let (array, is_one) = match &**target {
            Type::Slice(array) => (&**array, false),
            array => (array, true),
        };
        let &Type::Array(ref element, len) = array else {
            return Err(self.expected("an array"));
        };
        // Arrays that overlap can start at any element.
        let mut shape = Window::new(0, len, 1);
        (place.ty, place.len) = ((**target).clone(), None);
        if !is_one {
            shape.period = len;
            match self.kernel.exprs.bits(place.index) {
                Some(start) => shape.start = start as usize,
                None => shape.shift = Some(self.shift(place.index)),
            }
            let size = self.kernel.exprs.usize(len);
            (place.index, place.len) = (zero, Some(self.binary(BinaryOp::Div, slice.len, size)));
        }
        let (cells, mut chosen) = (self.targets_so_far(place.cell), None);
        self.cells.views.push(View {
            behind: place.cell,
            targets: cells.len(),
            first: self.cells.list.len(),
            shift: shape.shift,
            position: self.position,
        });
        for cell in cells {
            let cell = self.cell_number(cell);
            let window = self.open_window(cell, element, shape).ok_or_else(|| {
                self.refuse("arrays cannot be borrowed from a slice of references; index the slice")
            })?;
            let is_it = self.binary(BinaryOp::Eq, place.cell, cell);
            chosen = Some(chosen.map_or(window, |other| {
                self.kernel.exprs.select(is_it, window, other)
            }));
        }
        place.cell = chosen.unwrap_or(place.cell);
        Ok(place.reference())
    }

    /// The elements of a slice of arrays.
    pub(super) fn flattened(&mut self, arrays: &Value) -> Flow<Value> {
        let (arrays, zero) = (
            self.sequence(arrays.clone().into(), false)?,
            self.kernel.exprs.usize(0),
        );
        let first = self.element(&arrays, zero);
        let first = self.sequence(first.into(), false)?;
        let len = self.binary(BinaryOp::Mul, arrays.len, first.len);
        Ok(self.subslice(&first, zero, len).reference())
    }

    fn shift(&mut self, expr: ExprId) -> Handle<Variable> {
        let variable = self.variable("start", Scalar::USIZE);
        self.emit(StmtKind::Assign { variable, expr });
        variable
    }

    /// Refuses the views that later code has made wrong, which takes a loop around them.
    pub(super) fn check_views(&mut self) -> Flow<()> {
        for view in std::mem::take(&mut self.cells.views) {
            self.position = view.position;
            if self.targets_so_far(view.behind).len() > view.targets {
                return Err(self.refuse(
                    "arrays cannot be borrowed from a slice that a later trip of the loop takes \
                     from another array or buffer; index the slice, or copy from it",
                ));
            }
            // Only a cell that is older than the view can keep a reference until the shift changes.
            let mut kept = self.cells.references.held_before(view.first);
            if view
                .shift
                .is_some_and(|shift| kept.any(|it| self.is_shifted_by(it, shift)))
            {
                return Err(self.refuse(
                    "a variable from before this call cannot keep a reference to its chunks; \
                     copy the chunk, or use `chunks_exact`",
                ));
            }
        }
        Ok(())
    }

    fn is_shifted_by(&self, cell: usize, variable: Handle<Variable>) -> bool {
        matches!(self.cells.list[cell].storage, Storage::Window(it)
            if it.shift == Some(variable) || self.is_shifted_by(it.cell, variable))
    }

    /// The first element of array `index`, among those behind the window.
    fn window_start(&mut self, window: Window, index: ExprId) -> ExprId {
        let start = match window.shift {
            Some(shift) => self.read_variable(shift),
            None => self.kernel.exprs.usize(window.start),
        };
        let offset = self.scale(index, window.period);
        self.binary(BinaryOp::Add, offset, start)
    }

    /// Where item `index` of a window lies in the cell behind it.
    pub(super) fn index_behind(&mut self, window: Window, index: ExprId) -> ExprId {
        let (outer, inner) = self.split(index, (window.len * window.unit).max(1));
        let start = self.window_start(window, outer);
        let start = self.scale(start, window.unit);
        self.binary(BinaryOp::Add, start, inner)
    }

    /// The slice behind `array`, if that is all of a window. Indexing it needs no division.
    pub(super) fn slice_behind(&mut self, array: &Place) -> Option<Place> {
        let cell = self.known_cell(array.cell)?;
        let (Type::Array(element, len), &Storage::Window(window)) =
            (&array.ty, &self.cells.list[cell].storage)
        else {
            return None;
        };
        let unit = leaf_types(element).first()?.count;
        ((*len, unit) == (window.len, window.unit) && unit > 0).then(|| Place {
            ty: (**element).clone().slice(),
            cell: self.cell_number(window.cell),
            index: self.window_start(window, array.index),
            len: Some(self.kernel.exprs.usize(*len)),
        })
    }

    /// Where there can be no window, the part is a slice, and this is for uses that need an array.
    pub(super) fn refuse_slice_as_array(&self) -> Stop {
        self.refuse(
            "what `..` borrows from an array that is chosen at run time, or that holds references, \
             works only as a slice; index it, or match a copy of the array",
        )
    }
}
