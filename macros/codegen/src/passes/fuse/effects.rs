//! Holds back checks and stores, so that loads go ahead of them and stores can be joined.
//!
//! Lanes are unordered, so only what one lane does must stay in order. Checks go out ahead of
//! stores, since what a failed launch leaves in its buffers is never read.

use super::Fuse;
use crate::ir::{BinaryOp, Block, Expr, ExprId, Exprs, Handle, Memory, Position, Stmt, StmtKind};
use crate::passes::guard::when;
use crate::passes::runs::{Family, Kin};
use crate::sorted::SortedMap;

/// The most stores that wait for one lane.
const MOST_WAITING: usize = 32;

#[derive(Clone)]
pub struct Store {
    kin: Kin,
    offset: i64,
    index: ExprId,
    expr: ExprId,
    /// It happens only if this is true.
    guard: ExprId,
    position: Position,
}

/// What a lane's stores that still wait mean for an access.
pub enum Overlap {
    None,
    /// The one at this place among them has the same index.
    Same(usize),
    Unknown,
}

impl Fuse<'_, '_> {
    fn overlap(&self, lane: usize, kin: &Kin, offset: i64) -> Overlap {
        let stores = self.stores[lane].iter().enumerate();
        let mut found = Overlap::None;
        for (place, store) in stores.filter(|(_, it)| it.kin.memory == kin.memory) {
            if store.kin != *kin {
                return Overlap::Unknown;
            } else if store.offset == offset {
                found = Overlap::Same(place);
            }
        }
        found
    }

    /// Makes it right for each lane to load at its index now.
    pub(super) fn before_load(&mut self, memory: Handle<Memory>, ty: crate::Scalar, at: &[ExprId]) {
        let is_touched = at.iter().enumerate().any(|(lane, &index)| {
            self.stores[lane].iter().any(|it| it.kin.memory == memory) && {
                let (kin, offset) = Kin::of(self.kernel, self.algebra, memory, ty, index);
                !matches!(self.overlap(lane, &kin, offset), Overlap::None)
            }
        });
        if is_touched {
            self.flush();
        }
    }

    pub(super) fn store(&mut self, memory: Handle<Memory>, index: ExprId, expr: ExprId) {
        let (indices, values, guards) = (self.lanes(index), self.lanes(expr), self.guards());
        let (ty, position) = (self.kernel.exprs.ty(expr), self.position);
        let stores = (0..self.count).map(|lane| {
            let (kin, offset) = Kin::of(self.kernel, self.algebra, memory, ty, indices[lane]);
            Store {
                kin,
                offset,
                index: indices[lane],
                expr: values[lane],
                guard: guards[lane],
                position,
            }
        });
        let stores: Vec<_> = stores.collect();
        let must_wait = stores.iter().enumerate().any(|(lane, store)| {
            self.stores[lane].len() >= MOST_WAITING
                || matches!(
                    self.overlap(lane, &store.kin, store.offset),
                    Overlap::Unknown
                )
        });
        if must_wait {
            self.flush();
        }
        for (lane, store) in stores.into_iter().enumerate() {
            match self.overlap(lane, &store.kin, store.offset) {
                _ if self.kernel.exprs.bits(store.guard) == Some(0) => {}
                Overlap::Same(place) => {
                    let (earlier, exprs) = (&mut self.stores[lane][place], &mut self.kernel.exprs);
                    earlier.expr = exprs.select(store.guard, store.expr, earlier.expr);
                    earlier.guard = either(exprs, earlier.guard, store.guard);
                }
                _ => self.stores[lane].push(store),
            }
        }
    }

    /// Several checks cost one branch for as long as they hold.
    pub(super) fn flush_checks(&mut self) {
        let checks = std::mem::take(&mut self.checks);
        if checks.len() < 2 {
            return self.out.extend(checks);
        }
        let exprs = &mut self.kernel.exprs;
        let holds = checks.iter().filter_map(|check| check.kind.uses().next());
        let all = joined(exprs, BinaryOp::And, holds);
        let position = checks[0].position;
        self.out.push(when(exprs.not(all), checks).at(position));
    }

    /// Emits all that waits.
    pub(super) fn flush(&mut self) {
        self.flush_checks();
        let mut families: Vec<SortedMap<i64, Store>> = Vec::new();
        let mut places = SortedMap::default();
        for store in self.stores.iter_mut().flat_map(std::mem::take) {
            let mut place = *places.get_or_insert_with(store.kin.clone(), || families.len());
            // Lanes that store to one place race, and any may win.
            if families
                .get(place)
                .is_none_or(|it| it.get(&store.offset).is_some())
            {
                place = families.len();
                families.push(SortedMap::default());
            }
            families[place].insert(store.offset, store);
        }
        let mut out = Block::new();
        for stores in families {
            self.store_family(&stores, &mut out);
        }
        self.out.append(&mut out);
    }

    fn store_family(&mut self, stores: &SortedMap<i64, Store>, out: &mut Block) {
        let (count, first) = (stores.entries().len(), &stores.entries()[0].1);
        let (kin, at) = (&first.kin, (first.index, first.offset));
        let family = Family::new(self.kernel, self.algebra, self.widths, kin, count, at);
        let is_full = |start, len| stores.range(start..start + len).len() as i64 == len;
        for (start, len) in family.runs(stores, is_full) {
            let run = stores.range(start..start + len);
            let scalars: Vec<_> = run.iter().map(|(_, store)| store.expr).collect();
            let guards = || run.iter().map(|(_, store)| store.guard);
            let condition = joined(&mut self.kernel.exprs, BinaryOp::And, guards());
            let whole = family
                .store(self.kernel, start, &scalars)
                .at(first.position);
            if guards().all(|guard| guard == condition) {
                push_guarded(&self.kernel.exprs, out, condition, whole);
                continue;
            }
            let (yes, mut no) = (vec![whole], Block::new());
            for (offset, store) in run {
                let single = family.store(self.kernel, *offset, &[store.expr]);
                push_guarded(
                    &self.kernel.exprs,
                    &mut no,
                    store.guard,
                    single.at(store.position),
                );
            }
            out.push(StmtKind::If { condition, yes, no }.at(first.position));
        }
    }
}

/// Adds `if guard { stmt }` to `block`.
fn push_guarded(exprs: &Exprs, block: &mut Block, guard: ExprId, stmt: Stmt) {
    match block.last_mut().map(|last| &mut last.kind) {
        _ if exprs.bits(guard) == Some(1) => block.push(stmt),
        Some(StmtKind::If { condition, yes, no }) if *condition == guard && no.is_empty() => {
            yes.push(stmt)
        }
        _ => {
            let position = stmt.position;
            block.push(when(guard, vec![stmt]).at(position));
        }
    }
}

/// All of `conditions` with `And` or `Or` between them, each once.
pub fn joined(exprs: &mut Exprs, op: BinaryOp, conditions: impl Iterator<Item = ExprId>) -> ExprId {
    let mut conditions: Vec<_> = conditions.collect();
    conditions.sort_unstable();
    conditions.dedup();
    let none = exprs.bool(op == BinaryOp::And);
    conditions
        .into_iter()
        .fold(none, |all, it| exprs.binary(op, all, it))
}

/// `a || b`, which for the two arms of an `if` is what holds ahead of it.
fn either(exprs: &mut Exprs, a: ExprId, b: ExprId) -> ExprId {
    match (&exprs[a], &exprs[b]) {
        (&Expr::Binary(BinaryOp::And, outer, yes), &Expr::Binary(BinaryOp::And, same, no))
            if outer == same =>
        {
            let inner = either(exprs, yes, no);
            exprs.binary(BinaryOp::And, outer, inner)
        }
        _ => match exprs.not(a) == b {
            true => exprs.bool(true),
            false => exprs.binary(BinaryOp::Or, a, b),
        },
    }
}
