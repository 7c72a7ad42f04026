//! Makes one work item do the work of several ids, its lanes, statement by statement.
//!
//! Work items without barriers are unordered, so this is an order that the device could have chosen.
//! What lanes have in common is computed and loaded once. A lane that is not on the current path
//! still computes, and loads from what nothing writes, but it has no effects.

mod control;
mod effects;
mod varying;

use std::rc::Rc;

use rustc_hash::FxHashMap;

use control::Level;
pub use effects::joined;
use varying::Varying;

use super::algebra::Algebra;
use super::coalesce::Coalesce;
use super::guard::guarded;
use super::runs::Widths;
use crate::Scalar;
use crate::ir::{
    BinaryOp, Block, Expr, ExprId, Handle, Kernel, Memory, Position, Space, Stmt, StmtKind, Value,
    Variable, walk,
};
use crate::sorted::SortedSet;

/// An expression for each lane.
type Lanes = Rc<[ExprId]>;

/// One lane's id on some axis, and whether the work item is the one to run it.
#[derive(Clone, Copy)]
pub struct Seat {
    pub id: ExprId,
    pub is_owned: ExprId,
}

/// Whether a work item of `kernel` may have several lanes.
pub fn can_fuse(kernel: &Kernel) -> bool {
    let (mut can, mut has_atomic, mut has_open_loop) = (true, false, false);
    walk(&kernel.body, &mut |stmt| {
        has_atomic |= matches!(stmt.kind, StmtKind::Atomic { .. });
        has_open_loop |= matches!(stmt.kind, StmtKind::Loop { .. });
        can &= !matches!(stmt.kind, StmtKind::Print { .. } | StmtKind::Fence)
            && (stmt.kind.access()).is_none_or(|(memory, _)| kernel.is_sized(memory));
    });
    // One lane could wait for a lock that another holds.
    let may_wait = has_atomic && has_open_loop;
    can && !may_wait && !kernel.grouping.synchronizes && !kernel.grouping.is_observed
}

/// `body` for each combination of `seats`, of which each axis has a power of two. If it `is_eager`,
/// loads may go ahead of checks and branches. `forward` must run next.
pub fn fuse(
    kernel: &mut Kernel,
    algebra: &mut Algebra<'_>,
    body: &[Stmt],
    seats: &[Vec<Seat>],
    widths: Widths,
    is_eager: bool,
) -> Block {
    let (mut count, mut axes) = (1, [0; 3]);
    for (mask, seats) in axes.iter_mut().zip(seats) {
        *mask = (seats.len() - 1) * count;
        count *= seats.len();
    }
    let seat = |axis: usize, lane: usize| {
        seats[axis][(lane & axes[axis]) >> (axes[axis] | count).trailing_zeros()]
    };
    let owned = (0..count).map(|lane| {
        let each = (0..seats.len()).map(|axis| seat(axis, lane).is_owned);
        joined(&mut kernel.exprs, BinaryOp::And, each)
    });
    let ids = |axis| (0..count).map(|lane| seat(axis, lane).id).collect();
    let mut fuse = Fuse {
        owned: owned.collect(),
        ids: (0..seats.len()).map(ids).collect(),
        varying: Varying::of(kernel, body, axes),
        exprs: vec![None; kernel.exprs.len()],
        values: vec![None; kernel.values.len()],
        variables: FxHashMap::default(),
        levels: Vec::new(),
        checks: Block::new(),
        stores: vec![Vec::new(); count],
        early: SortedSet::default(),
        out: Block::new(),
        position: Position::default(),
        kernel,
        algebra,
        widths,
        is_eager,
        count,
    };
    let mut out = fuse.nested(|fuse| fuse.block(body));
    let early = &fuse.early.clone();
    let mut coalesce = Coalesce {
        kernel,
        algebra,
        widths,
        early,
    };
    coalesce.block(&mut out);
    out
}

struct Fuse<'a, 'o> {
    kernel: &'a mut Kernel,
    algebra: &'a mut Algebra<'o>,
    widths: Widths,
    is_eager: bool,
    varying: Varying,
    /// The number of lanes.
    count: usize,
    owned: Lanes,
    ids: Vec<Lanes>,

    // What the body's things have become.
    exprs: Vec<Option<Lanes>>,
    values: Vec<Option<Lanes>>,
    variables: FxHashMap<(Handle<Variable>, usize), Handle<Variable>>,

    levels: Vec<Level>,
    /// The checks that wait, and each lane's stores.
    checks: Block,
    stores: Vec<Vec<effects::Store>>,
    /// The loads that may run where the user's would not.
    early: SortedSet<Handle<Value>>,
    out: Block,
    position: Position,
}

impl Fuse<'_, '_> {
    fn emit(&mut self, kind: StmtKind) {
        self.out.push(kind.at(self.position));
    }

    /// Calls `make` once for the lanes that agree in the bits of `mask`.
    fn each(&mut self, mask: usize, mut make: impl FnMut(&mut Self, usize) -> ExprId) -> Lanes {
        let mut lanes: Vec<ExprId> = Vec::with_capacity(self.count);
        for lane in 0..self.count {
            lanes.push(
                lanes
                    .get(lane & mask)
                    .copied()
                    .unwrap_or_else(|| make(self, lane)),
            );
        }
        lanes.into()
    }

    fn lanes(&mut self, id: ExprId) -> Lanes {
        if let Some(known) = &self.exprs[id.index()] {
            return known.clone();
        }
        let (expr, ty) = (self.kernel.exprs[id].clone(), self.kernel.exprs.ty(id));
        let lanes = match expr {
            Expr::Id(axis) => {
                let ids = self.ids[axis].iter();
                ids.map(|&id| self.kernel.exprs.cast(id, ty)).collect()
            }
            Expr::Value(value) => self.values[value.index()].clone().expect("it is defined"),
            _ => {
                let operands: Vec<_> = expr.operands().map(|it| self.lanes(it)).collect();
                let mask = self.varying.expr(self.kernel, id);
                self.each(mask, |this, lane| {
                    let mut operands = operands.iter();
                    let own = expr.map(|it| operands.next().map_or(it, |lanes| lanes[lane]));
                    match this.is_eager {
                        true => this.algebra.add(&mut this.kernel.exprs, own, ty),
                        false => this.kernel.exprs.add(own, ty),
                    }
                })
            }
        };
        self.exprs[id.index()].insert(lanes).clone()
    }

    fn variable(&mut self, variable: Handle<Variable>, lane: usize) -> Handle<Variable> {
        let variables = &mut self.kernel.variables;
        let copy = || variables.add(variables[variable].clone());
        *self.variables.entry((variable, lane)).or_insert_with(copy)
    }

    fn read(&mut self, variable: Handle<Variable>) -> ExprId {
        let (value, expr) = self.kernel.fresh_value(self.kernel.variables[variable].ty);
        self.emit(StmtKind::Read { value, variable });
        expr
    }

    fn block(&mut self, block: &[Stmt]) {
        for stmt in block {
            self.position = stmt.position;
            self.stmt(&stmt.kind);
            if stmt.kind.blocks().next().is_some() {
                self.refresh();
            }
        }
    }

    fn stmt(&mut self, kind: &StmtKind) {
        match *kind {
            StmtKind::Name { expr, ref name } => {
                let (expr, name) = (self.lanes(expr)[0], name.clone());
                self.emit(StmtKind::Name { expr, name });
            }
            StmtKind::Read { value, variable } => {
                let lanes = self.each(self.varying.variable(variable), |this, lane| {
                    let variable = this.variable(variable, lane);
                    this.read(variable)
                });
                self.values[value.index()] = Some(lanes);
            }
            StmtKind::Assign { variable, expr } => self.assign(variable, expr),
            StmtKind::Load {
                value,
                memory,
                index,
            } => {
                let (ty, indices) = (self.kernel.values[value].ty, self.lanes(index));
                let mut guards = self.guards();
                let (is_early, first) = (self.loads_early(memory, ty, &guards), self.out.len());
                if is_early {
                    guards.fill(self.kernel.exprs.bool(true));
                } else {
                    self.flush_checks();
                    self.before_load(memory, ty, &indices);
                }
                self.copies(kind, self.varying.defined(kind), &guards);
                for stmt in self.out[first..].iter().filter(|_| is_early) {
                    self.early.add(stmt.kind.defines()[0]);
                }
            }
            StmtKind::Store {
                memory,
                index,
                expr,
            } if self.kernel.is_sized(memory) => self.store(memory, index, expr),
            StmtKind::Check { .. } => self.check(kind),
            StmtKind::If {
                condition,
                ref yes,
                ref no,
            } => self.branch(condition, [yes, no]),
            StmtKind::Scope { label, ref body } => self.scope(label, body),
            StmtKind::Loop { label, ref body }
            | StmtKind::For {
                label, ref body, ..
            } => self.repeat(kind, label, body),
            StmtKind::Break(_) | StmtKind::Continue(_) => self.jump(kind),
            StmtKind::LoadTexel { .. } => {
                self.flush_checks();
                let guards = self.guards();
                self.copies(kind, self.varying.defined(kind), &guards);
            }
            _ => {
                self.flush();
                let guards = self.guards();
                self.copies(kind, self.count - 1, &guards);
            }
        }
    }

    fn assign(&mut self, variable: Handle<Variable>, expr: ExprId) {
        let (lanes, path) = (self.lanes(expr), self.path(self.varying.home(variable)));
        self.each(self.varying.variable(variable), |this, lane| {
            let (variable, mut expr) = (this.variable(variable, lane), lanes[lane]);
            if this.kernel.exprs.bits(path[lane]) != Some(1) {
                let old = this.read(variable);
                expr = this.kernel.exprs.select(path[lane], expr, old);
            }
            this.emit(StmtKind::Assign { variable, expr });
            expr
        });
    }

    /// Whether all lanes may load from `memory` now, whatever their guards and the waiting checks.
    fn loads_early(&mut self, memory: Handle<Memory>, ty: Scalar, guards: &[ExprId]) -> bool {
        let is_sure = |&guard: &ExprId| self.kernel.exprs.bits(guard) == Some(1);
        let is_sure = self.checks.is_empty() && guards.iter().all(is_sure);
        if is_sure || !self.is_eager || !self.kernel.is_read_only(memory) {
            return false;
        }
        let (len, oracle) = (self.kernel.scalars_in(memory, ty), &mut self.algebra.oracle);
        len.is_some_and(|len| oracle.tests(&mut self.kernel.exprs, len, BinaryOp::Gt, 0))
    }

    /// `kind` as `lane` runs it. A panic sends the lane's id first.
    fn copy(&mut self, kind: &StmtKind, lane: usize) -> StmtKind {
        let mut copy = kind.clone();
        copy.exprs_mut().for_each(|it| *it = self.lanes(*it)[lane]);
        if let StmtKind::Check { arguments, .. } | StmtKind::Fault { arguments, .. } = &mut copy {
            arguments.splice(..0, self.ids.iter().map(|ids| ids[lane]));
        }
        for value in copy.defines_mut() {
            *value = self.kernel.values.add(self.kernel.values[*value].clone());
        }
        copy
    }

    /// Runs `kind` once for the lanes that agree in the bits of `mask`, if one of them is to.
    fn copies(&mut self, kind: &StmtKind, mask: usize, guards: &[ExprId]) {
        let mut defined = vec![Vec::new(); self.count];
        let mut batches: Vec<(ExprId, Block)> = Vec::new();
        for lane in (0..self.count).filter(|lane| lane & !mask == 0) {
            let alike = (lane..self.count).filter(|other| other & mask == lane);
            let guard = joined(
                &mut self.kernel.exprs,
                BinaryOp::Or,
                alike.map(|it| guards[it]),
            );
            let copy = self.copy(kind, lane).at(self.position);
            defined[lane] = copy.kind.defines().to_vec();
            match batches.last_mut() {
                Some((same, batch)) if *same == guard => batch.push(copy),
                _ => batches.push((guard, vec![copy])),
            }
        }
        for (guard, mut batch) in batches {
            if self.kernel.exprs.bits(guard) != Some(1) {
                let label = self.kernel.fresh_label("lanes");
                batch = guarded(self.kernel, guard, label, batch);
            }
            self.out.append(&mut batch);
        }
        for (place, value) in kind.defines().iter().enumerate() {
            let lanes = self.each(mask, |this, lane| {
                this.kernel.value_expr(defined[lane][place])
            });
            self.values[value.index()] = Some(lanes);
        }
    }

    fn check(&mut self, kind: &StmtKind) {
        if !self.is_eager {
            self.flush();
        }
        let mut seen = SortedSet::default();
        for (lane, guard) in self.guards().into_iter().enumerate() {
            let mut check = self.copy(kind, lane);
            if let StmtKind::Check { holds, .. } = &mut check {
                let is_away = self.kernel.exprs.not(guard);
                *holds = self.kernel.exprs.binary(BinaryOp::Or, is_away, *holds);
                if self.kernel.exprs.bits(*holds) != Some(1) && seen.add(*holds) {
                    self.checks.push(check.at(self.position));
                }
            }
        }
        if !self.is_eager {
            self.flush_checks();
        }
    }
}

impl Kernel {
    /// Whether it is a buffer or a table.
    pub(crate) fn is_sized(&self, memory: Handle<Memory>) -> bool {
        let space = &self.memories[memory].space;
        matches!(space, Space::Global { .. } | Space::Constant { .. })
    }

    /// Whether it is a buffer or a table that nothing writes.
    pub(crate) fn is_read_only(&self, memory: Handle<Memory>) -> bool {
        let space = &self.memories[memory].space;
        self.is_sized(memory) && !matches!(space, Space::Global { writable: true, .. })
    }
}
