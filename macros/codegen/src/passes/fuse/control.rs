//! Branches and loops, which lanes may leave one by one.
//!
//! What all lanes agree on stays a branch. Otherwise both arms run, each lane with a condition that
//! says whether it is there. A lane that takes a jump alone sets a flag, and a loop ends when no
//! lane is left in it.

use std::rc::Rc;

use super::effects::joined;
use super::varying::Jump;
use super::{Fuse, Lanes};
use crate::Scalar;
use crate::ir::{BinaryOp, Block, ExprId, Handle, Label, Stmt, StmtKind, Variable, walk};
use crate::passes::guard::when;
use crate::passes::oracle::Origin;
use crate::passes::unroll::size;

/// An arm with more statements is skipped when no lane is in it.
const LARGEST_FLAT: usize = 12;

/// One level of control, as [`super::varying`] counts them.
#[derive(Default)]
pub struct Level {
    /// Which lanes are here, if not all.
    conditions: Option<Lanes>,
    jump: Option<Jump>,
    /// For each lane, whether it has taken the jump. Empty if all take it together.
    gone: Vec<Handle<Variable>>,
}

impl Fuse<'_, '_> {
    /// For each lane, whether it has passed the levels from `first` on.
    pub(super) fn path(&mut self, first: usize) -> Vec<ExprId> {
        let mut path = vec![self.kernel.exprs.bool(true); self.count];
        self.narrow(&mut path, first);
        path
    }

    /// For each lane, whether it may have effects here.
    pub(super) fn guards(&mut self) -> Vec<ExprId> {
        let mut guards = self.owned.to_vec();
        self.narrow(&mut guards, 0);
        guards
    }

    fn narrow(&mut self, lanes: &mut [ExprId], first: usize) {
        for conditions in self.levels[first..].iter().flat_map(|it| &it.conditions) {
            for (all, &own) in lanes.iter_mut().zip(&conditions[..]) {
                *all = self.kernel.exprs.binary(BinaryOp::And, *all, own);
            }
        }
    }

    /// Whether some lane is here.
    fn any(&mut self) -> ExprId {
        if self.levels.iter().all(|level| level.conditions.is_none()) {
            return self.kernel.exprs.bool(true);
        }
        let guards = self.guards();
        joined(&mut self.kernel.exprs, BinaryOp::Or, guards.into_iter())
    }

    /// What `emit` emits, as a block of its own.
    pub(super) fn nested(&mut self, emit: impl FnOnce(&mut Self)) -> Block {
        self.flush();
        let (outer, position) = (std::mem::take(&mut self.out), self.position);
        let conditions: Vec<_> = self.levels.iter().map(|it| it.conditions.clone()).collect();
        emit(self);
        self.flush();
        for (level, conditions) in self.levels.iter_mut().zip(conditions) {
            level.conditions = conditions;
        }
        self.position = position;
        std::mem::replace(&mut self.out, outer)
    }

    fn within(&mut self, level: Level, emit: impl FnOnce(&mut Self)) {
        self.levels.push(level);
        emit(self);
        self.levels.pop();
    }

    /// Reads which lanes have taken jumps so far.
    pub(super) fn refresh(&mut self) {
        for place in 0..self.levels.len() {
            let gone = self.levels[place].gone.clone();
            if !gone.is_empty() {
                let stays = gone.into_iter().map(|variable| {
                    let is_gone = self.read(variable);
                    self.kernel.exprs.not(is_gone)
                });
                self.levels[place].conditions = Some(stays.collect());
            }
        }
    }

    /// The level that `jump` leaves, which no lane has left yet.
    fn target(&mut self, jump: Jump) -> Level {
        let count = if self.varying.diverges(jump) {
            self.count
        } else {
            0
        };
        let gone = (0..count).map(|_| {
            let variable = self.kernel.fresh_variable("gone", Scalar::Bool);
            let expr = self.kernel.exprs.bool(false);
            self.emit(StmtKind::Assign { variable, expr });
            variable
        });
        Level {
            conditions: None,
            jump: Some(jump),
            gone: gone.collect(),
        }
    }

    pub(super) fn jump(&mut self, kind: &StmtKind) {
        let target = self.levels.iter().rposition(|it| it.jump == Jump::of(kind));
        let target = target.expect("a jump is inside what it names");
        if self.levels[target + 1..]
            .iter()
            .all(|it| it.conditions.is_none() && it.gone.is_empty())
        {
            self.flush();
            return self.emit(kind.clone());
        }
        let path = self.path(target + 1);
        for (variable, is_here) in self.levels[target].gone.clone().into_iter().zip(path) {
            let was_gone = self.read(variable);
            let expr = self.kernel.exprs.binary(BinaryOp::Or, was_gone, is_here);
            self.emit(StmtKind::Assign { variable, expr });
        }
    }

    pub(super) fn branch(&mut self, condition: ExprId, arms: [&Block; 2]) {
        let conditions = self.lanes(condition);
        let condition = conditions[0];
        let is_shared = conditions.iter().all(|&it| it == condition);
        if is_shared && let Some(bits) = self.kernel.exprs.bits(condition) {
            return self.within(Level::default(), |this| {
                this.block(arms[usize::from(bits == 0)])
            });
        }
        if is_shared && !self.gains_by_flattening(condition, arms) {
            let [yes, no] =
                arms.map(|arm| self.nested(|it| it.within(Level::default(), |it| it.block(arm))));
            return self.emit(StmtKind::If { condition, yes, no });
        }
        let opposites = conditions.iter().map(|&it| self.kernel.exprs.not(it));
        let opposites: Lanes = opposites.collect();
        for (arm, conditions) in arms.into_iter().zip([conditions, opposites]) {
            let level = Level {
                conditions: Some(conditions),
                ..Level::default()
            };
            self.within(level, |this| match size(arm) <= LARGEST_FLAT {
                true => this.block(arm),
                false => this.if_any(|this| this.block(arm)),
            });
            self.refresh();
        }
    }

    /// Loads in a short arm can start together with those around it. A CPU runs past the branch
    /// anyway, and makes no vectors of loads that are clamped to stay in bounds.
    fn gains_by_flattening(&mut self, condition: ExprId, arms: [&Block; 2]) -> bool {
        let (mut loads, mut is_flat) = (false, self.is_eager && self.widths.is_gpu);
        for arm in arms {
            is_flat = is_flat && size(arm) <= LARGEST_FLAT;
            walk(
                if is_flat { arm } else { &[] },
                &mut |stmt| match stmt.kind {
                    StmtKind::Load { memory, .. } if self.kernel.is_read_only(memory) => {
                        loads = true
                    }
                    StmtKind::Store { memory, .. } => is_flat &= self.kernel.is_sized(memory),
                    StmtKind::If { .. } | StmtKind::Check { .. } => {}
                    ref other => is_flat &= other.only_moves(),
                },
            );
        }
        is_flat
            && loads
            && self.algebra.oracle.origin(&self.kernel.exprs, condition) > Origin::Launch
    }

    fn if_any(&mut self, emit: impl FnOnce(&mut Self)) {
        let (any, body) = (self.any(), self.nested(emit));
        self.emit(when(any, body));
    }

    pub(super) fn scope(&mut self, label: Handle<Label>, body: &[Stmt]) {
        let level = self.target(Jump::Break(label));
        let body = self.nested(|this| this.within(level, |this| this.block(body)));
        self.emit(StmtKind::Scope { label, body });
    }

    /// A `Loop` or a `For`. Where no lane is, it might never end.
    pub(super) fn repeat(&mut self, kind: &StmtKind, label: Handle<Label>, body: &[Stmt]) {
        self.if_any(|this| {
            let StmtKind::For {
                counter,
                start,
                end,
                ..
            } = *kind
            else {
                let body = this.trips(label, body, |_| None);
                return this.emit(StmtKind::Loop { label, body });
            };
            let (starts, ends) = (this.lanes(start), this.lanes(end));
            let (original, exprs) = (counter, &mut this.kernel.exprs);
            let (mut start, mut end, mut counts) = (starts[0], ends[0], None);
            if starts.iter().any(|&it| it != start) || ends.iter().any(|&it| it != end) {
                start = exprs.constant(exprs.ty(start).unsigned(), 0);
                let own = starts.iter().zip(&ends[..]);
                let own: Vec<_> = own.map(|(&from, &to)| exprs.distance(from, to)).collect();
                end = start;
                for (guard, &count) in this.guards().into_iter().zip(&own) {
                    let count = this.kernel.exprs.select(guard, count, start);
                    end = this.kernel.exprs.binary(BinaryOp::Max, end, count);
                }
                counts = Some(own);
            }
            let (counter, count) = this.kernel.fresh_value(this.kernel.exprs.ty(start));
            this.algebra
                .oracle
                .bound(&this.kernel.exprs, count, start, end);
            let body = this.trips(label, body, |this| {
                let exprs = &mut this.kernel.exprs;
                let numbers = starts.iter().map(|&first| match counts {
                    None => count,
                    Some(_) => {
                        let done = exprs.cast(count, exprs.ty(first));
                        exprs.binary(BinaryOp::Add, first, done)
                    }
                });
                let numbers: Rc<[_]> = numbers.collect();
                let runs = |&own| exprs.binary(BinaryOp::Lt, count, own);
                let runs = counts.as_ref().map(|it| it.iter().map(runs).collect());
                this.values[original.index()] = Some(numbers);
                runs
            });
            this.emit(StmtKind::For {
                label,
                counter,
                start,
                end,
                body,
            });
        });
    }

    /// The body of a loop. `begin` tells which lanes have this trip, if not all.
    fn trips(
        &mut self,
        label: Handle<Label>,
        body: &[Stmt],
        begin: impl FnOnce(&mut Self) -> Option<Lanes>,
    ) -> Block {
        let leaves = self.target(Jump::Break(label));
        self.nested(|this| {
            let bounds = Level {
                conditions: begin(this),
                ..Level::default()
            };
            let (outer, skips) = (this.levels.len(), this.target(Jump::Continue(label)));
            this.levels.extend([bounds, leaves]);
            if this.levels.iter().any(|level| !level.gone.is_empty()) {
                this.refresh();
                let (any, leave) = (this.any(), StmtKind::Break(label).at(this.position));
                let none = this.kernel.exprs.not(any);
                this.emit(when(none, vec![leave]));
            }
            this.within(skips, |this| this.block(body));
            this.levels.truncate(outer);
        })
    }
}
