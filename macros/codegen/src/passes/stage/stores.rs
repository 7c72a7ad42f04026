//! Stages the stores of a kernel that writes its output along the grid's second axis.
//!
//! Each store leaves its index and its value in local memory. Then the group makes them all, with
//! neighbouring work items on what were neighbouring rows.

use super::{LOCAL_BYTES, Stage, barrier};
use crate::Scalar;
use crate::ir::BinaryOp::{Add, Div, Le, Mul, Ne, Rem};
use crate::ir::{Block, Expr, Position, Space, Stmt, StmtKind, walk, walk_mut};
use crate::passes::guard::when;
use crate::passes::rewriter::Rewriter;
use crate::passes::unroll::has_loop;

/// The index of a store that did not run.
const NOWHERE: i128 = u32::MAX as i128;
/// With so many on both axes, the number of groups still fits 32 bits.
const MOST_ITEMS: i128 = 1 << 16;

impl Stage<'_, '_> {
    pub(super) fn stores(&mut self, mut body: Block, scalar: &[Stmt]) -> Option<Block> {
        // An id's only access to what it writes has nothing to stay in order with.
        let mut written = Vec::new();
        walk(scalar, &mut |stmt| {
            if let Some((memory, _)) = stmt.kind.access()
                && let Space::Global { writable: true, .. } = self.kernel.memories[memory].space
            {
                written.push(&stmt.kind);
            }
        });
        let [&StmtKind::Store { memory, expr, .. }] = written[..] else {
            return None;
        };
        let (ty, mut count, mut has_run) = (self.kernel.exprs.ty(expr), 0, false);
        walk(&body, &mut |stmt| match stmt.kind {
            StmtKind::Store { expr, .. } if self.kernel.exprs.ty(expr) == ty => count += 1,
            StmtKind::Store { .. } | StmtKind::StoreRun { .. } => has_run = true,
            _ => {}
        });
        let (column, len) = (self.group[1] * count, self.kernel.scalars_in(memory, ty)?);
        let slots = self.group[0] * (column + 1);
        if has_run
            || has_loop(&body)
            || slots * (4 + ty.bytes()) > LOCAL_BYTES
            || !self.oracle.tests(&mut self.kernel.exprs, len, Le, NOWHERE)
        {
            return None;
        }

        let places = self.local(memory, "places", Scalar::U32, slots);
        let contents = self.local(memory, "tile", ty, slots);
        let (x, y) = (self.local_id(0), self.local_id(1));
        let zero = self.kernel.exprs.constant(Scalar::U32, 0);
        let (row, position) = (self.sum(y, count, zero), Position::default());
        let (first, exprs) = (self.sum(x, column + 1, row), &mut self.kernel.exprs);
        let own = Vec::from_iter((0..count).map(|it| exprs.plus(first, it as i128)));
        let store = |memory, index, expr| StmtKind::store(memory, index, vec![expr]).at(position);
        let nowhere = exprs.integer(Scalar::U32, NOWHERE);
        let mut out = Block::from_iter(own.iter().map(|&slot| store(places, slot, nowhere)));
        let (mut own, mut source, always) = (own.into_iter(), position, exprs.bool(true));
        walk_mut(&mut body, &mut |stmt| {
            if let StmtKind::Store {
                memory: to,
                index,
                expr,
            } = stmt.kind
                && to == memory
                && let Some(slot) = own.next()
            {
                let index = exprs.cast(index, Scalar::U32);
                let both = vec![store(places, slot, index), store(contents, slot, expr)];
                (stmt.kind, source) = (when(always, both), stmt.position);
            }
        });
        out.push(when(self.inside, body).at(position));
        out.extend(barrier());
        for round in 0..count {
            let slot = self.slot(round);
            let [x, within] = self.split(slot, column);
            let slot = self.sum(x, column + 1, within);
            let [index, expr] = [(places, Scalar::U32), (contents, ty)].map(|(memory, ty)| {
                let (value, expr) = self.kernel.fresh_value(ty);
                out.push(StmtKind::load(vec![value], memory, slot).at(position));
                expr
            });
            let ran = self.kernel.exprs.with(Ne, index, NOWHERE);
            let store = StmtKind::store(memory, index, vec![expr]).at(source);
            out.push(when(ran, vec![store]).at(position));
        }
        self.go_down_first(&mut out);
        Some(out)
    }

    /// Gives groups that start one after the other the tiles of a column. Then the lines that two
    /// of them share are written whole before they leave the cache.
    fn go_down_first(&mut self, body: &mut Block) {
        let mut items = self.items[..2].iter();
        if !items.all(|&it| {
            self.oracle
                .tests(&mut self.kernel.exprs, it, Le, MOST_ITEMS)
        }) {
            return;
        }
        let exprs = &mut self.kernel.exprs;
        let ids = [0, 1].map(|axis| exprs.add(Expr::Id(axis), Scalar::USIZE));
        let [[x, across], [y, down]] = [0, 1].map(|axis| {
            let [id, items] = [ids[axis], self.items[axis]].map(|it| exprs.cast(it, Scalar::U32));
            let size = self.group[axis] as i128;
            let padded = exprs.with(Add, items, size - 1);
            [id, padded].map(|it| exprs.with(Div, it, size))
        });
        let above = exprs.binary(Mul, y, across);
        let number = exprs.binary(Add, above, x);
        let tiles = [Div, Rem].map(|op| exprs.binary(op, number, down));
        let mut rewriter = Rewriter::default();
        for axis in 0..2 {
            let own = self.local_id(axis);
            let id = self.sum(tiles[axis], self.group[axis], own);
            rewriter.bind(ids[axis], self.kernel.exprs.cast(id, Scalar::USIZE));
        }
        walk_mut(body, &mut |stmt| {
            rewriter.stmt(&mut self.kernel.exprs, &mut stmt.kind)
        });
    }
}
