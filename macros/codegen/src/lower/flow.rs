//! Statements, scopes and branches.

use super::join::{Arrival, Mark};
use super::value::Value;
use super::{Flow, Lowerer, Stop};
use crate::Scalar;
use crate::ir::{self, BinaryOp, Block, ExprId, Handle, Label, Stmt, StmtKind, Variable};

/// The end of a scope or a loop.
pub struct Exit {
    pub label: Handle<Label>,
    start: Mark,
    breaks: usize,
    /// Where `continue` goes, if not to the loop with this label.
    trip: Option<ExitId>,
    arrivals: Vec<Arrival>,
}

#[derive(Clone, Copy)]
pub struct ExitId(usize);

/// Lowered statements, and their value unless they diverge.
pub type Path = (Block, Option<Value>);

/// Boxed where a long function takes it, which is then compiled once and not for each caller.
type Body<'a> = Box<dyn FnOnce(&mut Lowerer) -> Flow<Value> + 'a>;
type Exiting<'a, T> = Box<dyn FnOnce(&mut Lowerer, ExitId) -> Flow<T> + 'a>;

/// Tells divergence from errors.
pub fn reached<T>(flow: Flow<T>) -> Flow<Option<T>> {
    match flow {
        Ok(value) => Ok(Some(value)),
        Err(Stop::Diverged) => Ok(None),
        Err(error) => Err(error),
    }
}

/// The condition under which `stmt` breaks to `label`, if it does nothing else.
fn break_condition(stmt: &Stmt, label: Handle<Label>) -> Option<ExprId> {
    let StmtKind::If { condition, yes, no } = &stmt.kind else {
        return None;
    };
    let is_break = matches!(&yes[..], [only] if is_break(only, label));
    (is_break && no.is_empty()).then_some(*condition)
}

fn is_break(stmt: &Stmt, label: Handle<Label>) -> bool {
    matches!(stmt.kind, StmtKind::Break(target) if target == label)
}

impl Lowerer {
    #[inline(never)]
    pub(super) fn emit(&mut self, kind: StmtKind) {
        let position = self.position;
        self.block.push(Stmt { kind, position });
    }

    pub(super) fn binary(&mut self, op: BinaryOp, left: ExprId, right: ExprId) -> ExprId {
        self.kernel.exprs.binary(op, left, right)
    }

    /// `!condition`, without double negation.
    #[inline(never)]
    pub(super) fn negate(&mut self, condition: ExprId) -> ExprId {
        match self.kernel.exprs[condition] {
            ir::Expr::Unary(ir::UnaryOp::Not, inner) => inner,
            _ => self.kernel.exprs.not(condition),
        }
    }

    #[inline(never)]
    pub(super) fn label(&mut self, name: &str) -> Handle<Label> {
        self.kernel.labels.add(Label { name: name.into() })
    }

    pub(super) fn variable(&mut self, name: &str, ty: Scalar) -> Handle<Variable> {
        let name = name.into();
        self.kernel.variables.add(Variable { name, ty })
    }

    #[inline(never)]
    pub(super) fn new_value(&mut self, ty: Scalar) -> (Handle<ir::Value>, ExprId) {
        let value = self.kernel.values.add(ir::Value { ty });
        (value, self.kernel.exprs.add(ir::Expr::Value(value), ty))
    }

    pub(super) fn read_variable(&mut self, variable: Handle<Variable>) -> ExprId {
        let (value, expr) = self.new_value(self.kernel.variables[variable].ty);
        self.emit(StmtKind::Read { value, variable });
        expr
    }

    /// The statements that `body` emits, kept out of the current block.
    pub(super) fn nested<T>(&mut self, body: impl FnOnce(&mut Self) -> T) -> (Block, T) {
        let outer = std::mem::take(&mut self.block);
        let result = body(self);
        (std::mem::replace(&mut self.block, outer), result)
    }

    pub(super) fn path(&mut self, body: impl FnOnce(&mut Self) -> Flow<Value>) -> Flow<Path> {
        self.boxed_path(Box::new(body))
    }

    #[inline(never)]
    fn boxed_path(&mut self, body: Body) -> Flow<Path> {
        let (block, value) = self.nested(body);
        Ok((block, reached(value)?))
    }

    /// Keeps this spot for statements that are known later.
    pub(super) fn hole(&mut self) -> Handle<Label> {
        let (label, body) = (self.label(""), Block::new());
        self.emit(StmtKind::Scope { label, body });
        label
    }

    pub(super) fn fill_holes(&mut self, block: Block, out: &mut Block) {
        for mut stmt in block {
            if let StmtKind::Scope { label, .. } = stmt.kind
                && let Some(filling) = self.holes.remove(&label)
            {
                self.fill_holes(filling, out);
                continue;
            }
            for inner in stmt.kind.blocks_mut() {
                self.fill_holes(std::mem::take(inner), inner);
            }
            out.push(stmt);
        }
    }

    #[inline(never)]
    pub(super) fn exit(&mut self, name: &str) -> ExitId {
        let exit = Exit {
            label: self.label(name),
            start: self.mark(),
            breaks: 0,
            trip: None,
            arrivals: Vec::new(),
        };
        self.exits.push(exit);
        ExitId(self.exits.len() - 1)
    }

    pub(super) fn exit_label(&self, exit: ExitId) -> Handle<Label> {
        self.exits[exit.0].label
    }

    #[inline(never)]
    fn jump(&mut self, exit: ExitId) -> Stop {
        self.exits[exit.0].breaks += 1;
        self.emit(StmtKind::Break(self.exit_label(exit)));
        Stop::Diverged
    }

    /// Breaks out of a scope or a loop, which then has `value`.
    #[inline(never)]
    pub(super) fn leave(&mut self, exit: ExitId, value: Value) -> Stop {
        let arrival = self.arrive(value);
        self.exits[exit.0].arrivals.push(arrival);
        self.jump(exit)
    }

    /// The value of the scope or loop that has just been emitted.
    fn joined(&mut self, exit: ExitId) -> Flow<Value> {
        let exit = &mut self.exits[exit.0];
        let (arrivals, start) = (std::mem::take(&mut exit.arrivals), exit.start);
        self.join(arrivals, start)
    }

    /// Runs `body` in a scope that it may leave early.
    pub(super) fn scope(
        &mut self,
        name: &str,
        body: impl FnOnce(&mut Self, ExitId) -> Flow<Value>,
    ) -> Flow<Value> {
        self.boxed_scope(name, Box::new(body))
    }

    #[inline(never)]
    fn boxed_scope(&mut self, name: &str, body: Exiting<Value>) -> Flow<Value> {
        // The statements go to the current block first, since most scopes are never left early.
        let (exit, first) = (self.exit(name), self.block.len());
        let value = body(self, exit);
        if self.exits[exit.0].breaks == 0 {
            return value;
        }
        if let Some(value) = reached(value)? {
            let arrival = self.arrive(value);
            self.exits[exit.0].arrivals.push(arrival);
        }
        let (label, body) = (self.exit_label(exit), self.block.split_off(first));
        self.emit(StmtKind::Scope { label, body });
        self.joined(exit)
    }

    /// Runs `body` in a scope that a `continue` of the loop `exit` leaves.
    pub(super) fn trip(
        &mut self,
        exit: ExitId,
        body: impl FnOnce(&mut Self) -> Flow<Value>,
    ) -> Flow<Value> {
        self.scope("trip", |this, trip| {
            this.exits[exit.0].trip = Some(trip);
            body(this)
        })
    }

    /// `continue`.
    pub(super) fn end_trip(&mut self, exit: ExitId) -> Stop {
        if let Some(trip) = self.exits[exit.0].trip {
            return self.leave(trip, Value::unit());
        }
        self.emit(StmtKind::Continue(self.exit_label(exit)));
        Stop::Diverged
    }

    /// Repeats `body` until it leaves through `exit`.
    pub(super) fn repeat_forever(
        &mut self,
        exit: ExitId,
        body: impl FnOnce(&mut Self) -> Flow<Value>,
    ) -> Flow<Value> {
        let (label, (body, _)) = (self.exit_label(exit), self.path(body)?);
        self.emit(StmtKind::Loop { label, body });
        self.joined(exit)
    }

    /// Runs `body` for each integer of `start..end`, or until it leaves through `exit`.
    pub(super) fn count_up(
        &mut self,
        exit: ExitId,
        (start, end): (ExprId, ExprId),
        body: impl FnOnce(&mut Self, ExprId) -> Flow<Value>,
    ) -> Flow<Value> {
        let (counter, index) = self.new_value(self.kernel.exprs.ty(start));
        let (body, _) = self.path(|this| body(this, index))?;
        self.emit(StmtKind::For {
            label: self.exit_label(exit),
            counter,
            start,
            end,
            body,
        });
        Ok(Value::unit())
    }

    /// Goes on if `condition` holds, and else breaks to `fail`, which has no value.
    #[inline(never)]
    pub(super) fn require(&mut self, condition: ExprId, fail: ExitId) -> Flow<()> {
        match self.kernel.exprs.bits(condition) {
            Some(0) => return Err(self.jump(fail)),
            Some(_) => return Ok(()),
            None => {}
        }
        let label = self.exit_label(fail);
        let mut holds = condition;
        if let Some(earlier) = self.block.last().and_then(|it| break_condition(it, label)) {
            self.block.pop();
            self.exits[fail.0].breaks -= 1;
            let earlier = self.negate(earlier);
            holds = self.binary(BinaryOp::And, earlier, condition);
        }
        let (condition, (yes, _)) = (self.negate(holds), self.nested(|this| this.jump(fail)));
        let no = Block::new();
        self.emit(StmtKind::If { condition, yes, no });
        Ok(())
    }

    /// Runs `yes` if `test` gets through, and `no` if it breaks to the exit that it is given.
    pub(super) fn branch(
        &mut self,
        test: impl FnOnce(&mut Self, ExitId) -> Flow<()>,
        yes: impl FnOnce(&mut Self) -> Flow<Value>,
        no: impl FnOnce(&mut Self) -> Flow<Value>,
    ) -> Flow<Value> {
        self.boxed_branch(Box::new(test), Box::new(yes), Box::new(no))
    }

    #[inline(never)]
    fn boxed_branch(&mut self, test: Exiting<()>, yes: Body, no: Body) -> Flow<Value> {
        let (start, fail) = (self.mark(), self.exit("otherwise"));
        let (mut tests, passed) = self.nested(|this| test(this, fail));
        let passed = reached(passed)?.ok_or(Stop::Diverged);
        let yes = |this: &mut Self| passed.and_then(|()| yes(this));
        let Exit { label, breaks, .. } = self.exits[fail.0];
        if breaks == 0 {
            self.block.append(&mut tests);
            return yes(self);
        }
        if breaks == 1 && tests.pop_if(|last| is_break(last, label)).is_some() {
            self.block.append(&mut tests);
            return no(self);
        }
        let found = |(at, stmt)| Some((at, break_condition(stmt, label)?));
        if let (1, Some((at, fails))) = (breaks, tests.iter().enumerate().find_map(found)) {
            let rest = tests.split_off(at + 1);
            tests.pop();
            self.block.append(&mut tests);
            let first_expr = self.kernel.exprs.len();
            let yes = self.path(|this| {
                this.block = rest;
                yes(this)
            })?;
            let (holds, no) = (self.negate(fails), self.path(no)?);
            return self.fork(holds, [yes, no], start, first_expr);
        }
        self.scope("done", |this, done| {
            this.exits[done.0].start = start;
            let (body, _) = this.path(|this| {
                this.block = tests;
                let value = yes(this)?;
                Err(this.leave(done, value))
            })?;
            this.emit(StmtKind::Scope { label, body });
            no(this)
        })
    }

    /// `if condition { yes } else { no }`.
    pub(super) fn choose_path(
        &mut self,
        condition: ExprId,
        yes: impl FnOnce(&mut Self) -> Flow<Value>,
        no: impl FnOnce(&mut Self) -> Flow<Value>,
    ) -> Flow<Value> {
        self.branch(|this, fail| this.require(condition, fail), yes, no)
    }
}
