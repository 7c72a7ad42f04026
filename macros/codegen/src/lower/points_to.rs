//! Accesses through references whose cell is known only at run time.
//!
//! Once the whole kernel is lowered, we find the cells that each reference can point to, without
//! regard to control flow, and turn each access into a choice among them.

use std::collections::HashMap;

use super::Lowerer;
use super::cell::Storage;
use crate::ir::{
    AtomicOp, BinaryOp, Block, Expr, ExprId, Handle, Label, Position, StmtKind, Variable,
};
use crate::sorted::SortedSet;

pub enum Access {
    Load(Handle<Variable>),
    Store(ExprId),
    /// Where the previous value goes, the operation and its operands.
    Atomic(Handle<Variable>, AtomicOp, Vec<ExprId>),
}

struct Deferred {
    hole: Handle<Label>,
    position: Position,
    cell: ExprId,
    index: ExprId,
    access: Access,
}

/// How cell numbers move through storage.
#[derive(Default)]
pub struct References {
    /// The cell that each loaded number comes from.
    loads: HashMap<ExprId, ExprId>,
    /// Cells, and the numbers that are stored in them.
    stores: Vec<(ExprId, ExprId)>,
    deferred: Vec<Deferred>,
    /// The numbers that each cell can hold.
    contents: HashMap<usize, SortedSet<usize>>,
}

impl References {
    pub fn note_load(&mut self, cell: ExprId, loaded: ExprId) {
        self.loads.insert(loaded, cell);
    }

    /// The cells that references in the cells below `end` can point to, once accesses are resolved.
    pub fn held_before(&self, end: usize) -> impl Iterator<Item = usize> {
        let older = self.contents.iter().filter(move |it| *it.0 < end);
        older.flat_map(|it| it.1.keys().copied())
    }

    pub fn note_store(&mut self, cell: ExprId, stored: ExprId) {
        self.stores.push((cell, stored));
    }
}

impl Lowerer {
    pub(super) fn defer(&mut self, cell: ExprId, index: ExprId, access: Access) {
        let (hole, position) = (self.hole(), self.position);
        self.cells.references.deferred.push(Deferred {
            hole,
            position,
            cell,
            index,
            access,
        });
    }

    pub(super) fn resolve_deferred_accesses(&mut self) {
        let deferred = std::mem::take(&mut self.cells.references.deferred);
        while !deferred.is_empty() && self.propagate() {}
        for access in deferred {
            self.position = access.position;
            let mut cells = self.targets(access.cell);
            if let Access::Store(_) = access.access {
                // Only a shared reference, stored beside this one, can have brought such a cell in.
                cells.retain(|&cell, ()| !self.is_read_only(cell));
            }
            let choice = self.choose_cell(&access, &Vec::from_iter(cells.keys().copied()));
            self.holes.insert(access.hole, choice);
        }
    }

    /// The cells that `number` can name, by the code that has been lowered.
    pub(super) fn targets_so_far(&mut self, number: ExprId) -> Vec<usize> {
        while self.known_cell(number).is_none() && self.propagate() {}
        self.targets(number).keys().copied().collect()
    }

    /// Follows each store once, and returns whether that found anything new.
    fn propagate(&mut self) -> bool {
        let mut changed = false;
        for at in 0..self.cells.references.stores.len() {
            let (cell, stored) = self.cells.references.stores[at];
            let numbers = self.targets(stored);
            for &cell in self.targets(cell).keys() {
                let contents = self.cells.references.contents.entry(cell).or_default();
                changed |= contents.add_all(&numbers);
            }
        }
        changed
    }

    /// The cells that `number` can name.
    fn targets(&self, number: ExprId) -> SortedSet<usize> {
        let exprs = &self.kernel.exprs;
        let mut cells = SortedSet::default();
        match exprs[number] {
            Expr::Constant(cell) => _ = cells.add(cell as usize),
            Expr::Select(_, yes, no) => {
                cells = self.targets(yes);
                cells.add_all(&self.targets(no));
            }
            Expr::Binary(BinaryOp::Add, first, offset) => {
                let offset = exprs.bits(offset).unwrap_or(0) as usize;
                for cell in self.targets(first).keys() {
                    cells.add(cell + offset);
                }
            }
            _ => {
                if let Some(&source) = self.cells.references.loads.get(&number) {
                    for &cell in self.targets(source).keys() {
                        self.add_contents(cell, &mut cells);
                    }
                }
            }
        }
        cells.retain(|&cell, ()| cell < self.cells.list.len());
        cells
    }

    fn add_contents(&self, cell: usize, cells: &mut SortedSet<usize>) {
        if let Storage::Table(items) = &self.cells.list[cell].storage {
            for &item in items.iter() {
                cells.add_all(&self.targets(item));
            }
        } else if let Some(contents) = self.cells.references.contents.get(&cell) {
            cells.add_all(contents);
        }
    }

    /// A binary search among `cells`, which are sorted, that ends in the access.
    fn choose_cell(&mut self, deferred: &Deferred, cells: &[usize]) -> Block {
        let index = deferred.index;
        let (block, ()) = self.nested(|this| match (cells, &deferred.access) {
            ([], _) => {}
            (&[cell], &Access::Store(expr)) => this.store_to(cell, index, expr),
            (&[cell], &Access::Atomic(variable, op, ref operands)) => {
                let (memory, index) = this
                    .element_of(cell, index)
                    .expect("atomics are only in shared memory");
                let (value, expr) = this.new_value(this.kernel.variables[variable].ty);
                this.emit(StmtKind::Atomic {
                    value,
                    op,
                    memory,
                    index,
                    operands: operands.clone(),
                });
                this.emit(StmtKind::Assign { variable, expr });
            }
            (&[cell], &Access::Load(variable)) => {
                let expr = this.load_from(cell, index);
                this.emit(StmtKind::Assign { variable, expr });
            }
            _ => {
                let (low, high) = cells.split_at(cells.len() / 2);
                let middle = this.cell_number(high[0]);
                let condition = this.binary(BinaryOp::Lt, deferred.cell, middle);
                let yes = this.choose_cell(deferred, low);
                let no = this.choose_cell(deferred, high);
                this.emit(StmtKind::If { condition, yes, no });
            }
        });
        block
    }
}
