//! Storage. Each leaf of a stored value has a *cell*, and a value's cells have consecutive numbers,
//! so a reference to any address space is a cell number and an index.

use std::collections::HashMap;
use std::rc::Rc;

use super::Lowerer;
use super::points_to::{Access, References};
use super::value::{CELL, Leaf, LeafType};
use super::window::{View, Window};
use crate::Scalar;
use crate::ir::{self, BinaryOp, Expr, ExprId, Handle, Memory, Space, StmtKind, Variable};
use crate::layout::Column;

/// Up to this many scalars are copied one by one, and more by a loop.
const MAX_UNROLLED: usize = 16;

#[derive(Clone)]
pub enum Storage {
    Variable(Handle<Variable>),
    /// Private or local memory.
    Array(Handle<Memory>),
    /// Scalars that are constants, inputs or ids.
    Table(Rc<[ExprId]>),
    Buffer(Handle<Memory>, Rc<Column>),
    Window(Window),
}

#[derive(Clone)]
pub struct Cell {
    pub name: Rc<str>,
    pub scalar: Scalar,
    pub storage: Storage,
}

impl Cell {
    /// The type of its scalars in memory.
    fn stored(&self) -> Scalar {
        match &self.storage {
            Storage::Buffer(_, column) => column.scalar,
            _ => self.scalar,
        }
    }
}

#[derive(Default)]
pub struct Cells {
    pub list: Vec<Cell>,
    pub references: References,
    pub views: Vec<View>,
    /// The constant memory of each table that is read at an unknown index.
    tables: HashMap<Rc<[ExprId]>, Handle<Memory>>,
    /// For `outer * len + inner` and `len`, the two indices: this spares a division.
    splits: HashMap<(ExprId, usize), (ExprId, ExprId)>,
}

impl Lowerer {
    pub(super) fn add_cell(&mut self, name: &str, scalar: Scalar, storage: Storage) -> usize {
        let name = name.into();
        self.cells.list.push(Cell {
            name,
            scalar,
            storage,
        });
        self.cells.list.len() - 1
    }

    /// A cell of the work item's own, with undefined contents.
    pub(super) fn private_cell(&mut self, name: &str, ty: LeafType) -> usize {
        let storage = match ty.count {
            1 => Storage::Variable(self.variable(name, ty.scalar)),
            len => Storage::Array(self.kernel.memories.add(Memory {
                name: name.into(),
                ty: ty.scalar,
                space: Space::Private { len },
            })),
        };
        self.add_cell(name, ty.scalar, storage)
    }

    /// Storage that already holds `leaf`, for a value that is never written.
    pub(super) fn existing_storage(&self, ty: LeafType, leaf: &Leaf) -> Option<Storage> {
        let exprs = &self.kernel.exprs;
        let is_fixed = |&item: &ExprId| {
            matches!(
                exprs[item],
                Expr::Constant(_) | Expr::Input(_) | Expr::Id(_)
            )
        };
        match leaf {
            Leaf::Same(item) if ty.count == 1 && is_fixed(item) => {
                Some(Storage::Table([*item].into()))
            }
            Leaf::Items(items) => {
                let is_constant = items.iter().all(|&item| exprs.bits(item).is_some());
                let is_short = items.len() <= MAX_UNROLLED && items.iter().all(is_fixed);
                (is_constant || is_short).then(|| Storage::Table(items[..].into()))
            }
            &Leaf::Stored { cell, start } if !ty.is_cell && exprs.bits(start) == Some(0) => {
                Some(self.cells.list[cell].storage.clone())
            }
            _ => None,
        }
    }

    pub(super) fn is_read_only(&self, cell: usize) -> bool {
        match self.cells.list[cell].storage {
            Storage::Table(_) => true,
            Storage::Buffer(memory, _) => matches!(
                self.kernel.memories[memory].space,
                Space::Global { writable, .. } if !writable
            ),
            Storage::Window(window) => self.is_read_only(window.cell),
            Storage::Variable(_) | Storage::Array(_) => false,
        }
    }

    pub(super) fn cell_number(&mut self, cell: usize) -> ExprId {
        self.kernel.exprs.constant(CELL, cell as u64)
    }

    pub(super) fn known_cell(&self, cell: ExprId) -> Option<usize> {
        let cell = self.kernel.exprs.bits(cell)? as usize;
        (cell < self.cells.list.len()).then_some(cell)
    }

    /// The index of item `inner` in the array at `outer`, where arrays have `len` items.
    pub(super) fn inner_index(&mut self, outer: ExprId, len: usize, inner: ExprId) -> ExprId {
        let start = self.scale(outer, len);
        let index = self.binary(BinaryOp::Add, start, inner);
        self.cells.splits.insert((index, len), (outer, inner));
        index
    }

    pub(super) fn scale(&mut self, index: ExprId, factor: usize) -> ExprId {
        let factor = self.kernel.exprs.usize(factor);
        self.binary(BinaryOp::Mul, index, factor)
    }

    /// The scalars of the leaf at `index` in `cell`, as they are now.
    pub(super) fn read_leaf(&mut self, ty: LeafType, cell: ExprId, index: ExprId) -> Leaf {
        let load = |this: &mut Self, item| {
            let index = this.inner_index(index, ty.count, item);
            this.load(ty, cell, index)
        };
        if ty.count <= MAX_UNROLLED {
            return self.leaf_of(ty.count, load);
        }
        if let Some(cell) = self.known_cell(cell).filter(|&it| self.is_read_only(it)) {
            let start = self.scale(index, ty.count);
            return Leaf::Stored { cell, start };
        }
        self.temporary(ty, |this, copy| {
            this.each_index(ty.count, |this, item| {
                let scalar = load(this, item);
                this.store(ty, copy, item, scalar);
            });
        })
    }

    pub(super) fn write_leaf(&mut self, ty: LeafType, cell: ExprId, index: ExprId, leaf: &Leaf) {
        let mut copy = |this: &mut Self, item| {
            let scalar = this.leaf_item(ty, leaf, item);
            let index = this.inner_index(index, ty.count, item);
            this.store(ty, cell, index, scalar);
        };
        match leaf {
            Leaf::Items(_) => self.unrolled(ty.count, &mut copy),
            _ => self.each_index(ty.count, copy),
        }
    }

    /// The `index`th run of `ty.count` scalars in `leaf`.
    pub(super) fn leaf_element(&mut self, ty: LeafType, leaf: &Leaf, index: usize) -> Leaf {
        let first = index * ty.count;
        match leaf {
            Leaf::Same(_) => leaf.clone(),
            Leaf::Items(items) => Self::items(items[first..first + ty.count].to_vec()),
            &Leaf::Stored { cell, start } => {
                let first = self.kernel.exprs.usize(first);
                if ty.count == 1 {
                    return Leaf::Same(self.leaf_item(ty, leaf, first));
                }
                let start = self.binary(BinaryOp::Add, start, first);
                Leaf::Stored { cell, start }
            }
        }
    }

    /// The leaves in `parts`, which have the type `ty`, one after another.
    pub(super) fn concatenate(&mut self, ty: LeafType, parts: &[&Leaf]) -> Leaf {
        let is_listed = |leaf: &&Leaf| ty.count <= MAX_UNROLLED || matches!(leaf, Leaf::Items(_));
        if parts.iter().all(is_listed) {
            let mut items = Vec::new();
            for part in parts {
                self.unrolled(ty.count, |this, at| {
                    items.push(this.leaf_item(ty, part, at))
                });
            }
            return Self::items(items);
        }
        let count = ty.count.saturating_mul(parts.len());
        self.temporary(LeafType { count, ..ty }, |this, cell| {
            for (index, part) in parts.iter().enumerate() {
                let index = this.kernel.exprs.usize(index);
                this.write_leaf(ty, cell, index, part);
            }
        })
    }

    pub(super) fn repeat_leaf(&mut self, ty: LeafType, leaf: Leaf, times: usize) -> Leaf {
        let count = ty.count.saturating_mul(times);
        match leaf {
            Leaf::Same(_) => leaf,
            _ if ty.count == 0 => leaf,
            _ if count <= MAX_UNROLLED => self.concatenate(ty, &vec![&leaf; times]),
            _ => self.temporary(LeafType { count, ..ty }, |this, cell| {
                this.each_index(times, |this, index| this.write_leaf(ty, cell, index, &leaf));
            }),
        }
    }

    pub(super) fn items(items: Vec<ExprId>) -> Leaf {
        match items[..] {
            [item] => Leaf::Same(item),
            _ => Leaf::Items(items),
        }
    }

    fn leaf_of(&mut self, count: usize, mut item: impl FnMut(&mut Self, ExprId) -> ExprId) -> Leaf {
        let mut items = Vec::with_capacity(count);
        self.unrolled(count, |this, index| items.push(item(this, index)));
        Self::items(items)
    }

    /// `index` is a constant if the leaf lists its items.
    fn leaf_item(&mut self, ty: LeafType, leaf: &Leaf, index: ExprId) -> ExprId {
        match *leaf {
            Leaf::Same(item) => item,
            Leaf::Items(ref items) => items[self.kernel.exprs.bits(index).unwrap_or(0) as usize],
            Leaf::Stored { cell, start } => {
                let index = self.binary(BinaryOp::Add, start, index);
                let cell = self.cell_number(cell);
                self.load(ty, cell, index)
            }
        }
    }

    /// What `fill` writes to a new cell.
    fn temporary(&mut self, ty: LeafType, fill: impl FnOnce(&mut Self, ExprId)) -> Leaf {
        let cell = self.private_cell("copy", ty);
        let number = self.cell_number(cell);
        fill(self, number);
        self.snapshot(ty, cell)
    }

    /// The contents of a cell that is not written again.
    pub(super) fn snapshot(&mut self, ty: LeafType, cell: usize) -> Leaf {
        let (number, start) = (self.cell_number(cell), self.kernel.exprs.usize(0));
        if ty.count <= MAX_UNROLLED {
            self.read_leaf(ty, number, start)
        } else {
            Leaf::Stored { cell, start }
        }
    }

    fn unrolled(&mut self, count: usize, mut body: impl FnMut(&mut Self, ExprId)) {
        for index in 0..count {
            let index = self.kernel.exprs.usize(index);
            body(self, index);
        }
    }

    fn each_index(&mut self, count: usize, mut body: impl FnMut(&mut Self, ExprId)) {
        if count <= MAX_UNROLLED {
            return self.unrolled(count, body);
        }
        let (start, end) = (self.kernel.exprs.usize(0), self.kernel.exprs.usize(count));
        let label = self.label("copy");
        let (counter, index) = self.new_value(Scalar::USIZE);
        let (body, ()) = self.nested(|this| body(this, index));
        self.emit(StmtKind::For {
            label,
            counter,
            start,
            end,
            body,
        });
    }

    fn load(&mut self, ty: LeafType, cell: ExprId, index: ExprId) -> ExprId {
        let loaded = match self.known_cell(cell) {
            Some(cell) => self.load_from(cell, index),
            None => {
                let variable = self.variable("target", ty.scalar);
                self.defer(cell, index, Access::Load(variable));
                self.read_variable(variable)
            }
        };
        if ty.is_cell {
            self.cells.references.note_load(cell, loaded);
        }
        loaded
    }

    fn store(&mut self, ty: LeafType, cell: ExprId, index: ExprId, scalar: ExprId) {
        if ty.is_cell {
            self.cells.references.note_store(cell, scalar);
        }
        match self.known_cell(cell) {
            Some(cell) => self.store_to(cell, index, scalar),
            None => self.defer(cell, index, Access::Store(scalar)),
        }
    }

    pub(super) fn load_from(&mut self, cell: usize, index: ExprId) -> ExprId {
        let cell = self.cells.list[cell].clone();
        let (memory, index) = match &cell.storage {
            Storage::Variable(variable) => return self.read_variable(*variable),
            Storage::Array(memory) => (*memory, index),
            &Storage::Window(window) => {
                let index = self.index_behind(window, index);
                return self.load_from(window.cell, index);
            }
            Storage::Buffer(memory, column) => (*memory, self.address(*memory, column, index)),
            Storage::Table(items) => match self.table_memory(&cell, items, index) {
                Some(memory) => (memory, index),
                None => return self.choose(cell.scalar, items, index),
            },
        };
        let (value, loaded) = self.new_value(cell.stored());
        self.emit(StmtKind::Load {
            value,
            memory,
            index,
        });
        self.kernel.exprs.cast(loaded, cell.scalar)
    }

    pub(super) fn store_to(&mut self, cell: usize, index: ExprId, expr: ExprId) {
        if let Storage::Window(window) = self.cells.list[cell].storage {
            let index = self.index_behind(window, index);
            return self.store_to(window.cell, index, expr);
        }
        if let Storage::Variable(variable) = self.cells.list[cell].storage {
            return self.emit(StmtKind::Assign { variable, expr });
        }
        let (memory, index) = self
            .element_of(cell, index)
            .expect("a value that may be written is in no table");
        let expr = self.kernel.exprs.cast(expr, self.cells.list[cell].stored());
        self.emit(StmtKind::Store {
            memory,
            index,
            expr,
        });
    }

    /// Where item `index` of a cell lies, unless the cell is a variable or a table.
    pub(super) fn element_of(
        &mut self,
        cell: usize,
        index: ExprId,
    ) -> Option<(Handle<Memory>, ExprId)> {
        match self.cells.list[cell].storage.clone() {
            Storage::Array(memory) => Some((memory, index)),
            Storage::Buffer(memory, column) => Some((memory, self.address(memory, &column, index))),
            Storage::Window(window) => {
                let index = self.index_behind(window, index);
                self.element_of(window.cell, index)
            }
            Storage::Variable(_) | Storage::Table(_) => None,
        }
    }

    /// Constant memory for a table of constants that is read at an unknown index.
    fn table_memory(
        &mut self,
        cell: &Cell,
        items: &Rc<[ExprId]>,
        index: ExprId,
    ) -> Option<Handle<Memory>> {
        let ir::Kernel {
            exprs, memories, ..
        } = &mut self.kernel;
        if exprs.bits(index).is_some() || items.len() < 2 {
            return None;
        }
        if let Some(&memory) = self.cells.tables.get(items) {
            return Some(memory);
        }
        let bits = items.iter().map(|&item| exprs.bits(item));
        let memory = memories.add(Memory {
            name: cell.name.to_string(),
            ty: cell.scalar,
            space: Space::Constant {
                bits: bits.collect::<Option<_>>()?,
            },
        });
        self.cells.tables.insert(items.clone(), memory);
        Some(memory)
    }

    /// `items[index]`. Code after a failed check may ask for one that is not there.
    fn choose(&mut self, ty: Scalar, items: &[ExprId], index: ExprId) -> ExprId {
        let exprs = &mut self.kernel.exprs;
        let Some(&first) = items.first() else {
            return exprs.constant(ty, 0);
        };
        if let Some(index) = exprs.bits(index) {
            return *items.get(index as usize).unwrap_or(&first);
        }
        let others = items.iter().enumerate().skip(1);
        others.fold(first, |chosen, (at, &item)| {
            let at = exprs.usize(at);
            let is_it = exprs.binary(BinaryOp::Eq, index, at);
            exprs.select(is_it, item, chosen)
        })
    }

    /// Where item `index` of a buffer's column lies, in scalars from the buffer's start.
    fn address(&mut self, memory: Handle<Memory>, column: &Column, mut index: ExprId) -> ExprId {
        let scalar = column.scalar;
        let Space::Global { element_bytes, .. } = self.kernel.memories[memory].space else {
            unreachable!("only buffers have columns")
        };
        let mut address = self.kernel.exprs.usize(column.offset / scalar.bytes());
        let mut add = |this: &mut Self, index, stride: usize| {
            let distance = this.scale(index, stride / scalar.bytes());
            address = this.binary(BinaryOp::Add, distance, address);
        };
        // Arrays with no gaps between them are one run of `len` items, `stride` bytes apart.
        let (mut len, mut stride) = (1, element_bytes);
        let levels = column.arrays.iter().copied().chain([(1, element_bytes)]);
        for (next_len, next_stride) in levels {
            if len <= 1 {
                (len, stride) = (next_len, next_stride);
            } else if len * stride == next_stride {
                len *= next_len;
            } else {
                let (outer, inner) = self.split(index, len);
                add(self, inner, stride);
                (index, len, stride) = (outer, next_len, next_stride);
            }
        }
        add(self, index, stride);
        address
    }

    pub(super) fn split(&mut self, index: ExprId, len: usize) -> (ExprId, ExprId) {
        if let Some(&known) = self.cells.splits.get(&(index, len)) {
            return known;
        }
        let len = self.kernel.exprs.usize(len);
        let outer = self.binary(BinaryOp::Div, index, len);
        (outer, self.binary(BinaryOp::Rem, index, len))
    }
}
