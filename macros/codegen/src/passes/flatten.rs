//! Leaves no barrier under a condition, for PoCL, whose compiler gets those wrong: it lets all work
//! items follow the first through a later branch, or takes the wrong arm.
//!
//! Afterwards barriers lie only in straight code and in loops that run at least once and end at
//! their bottom. A jump becomes a note of where the work item is going, and until it is there the
//! item skips everything but barriers. All items of a group skip the same ones, so they still meet.

use super::guard::{go_on_after_failure, guarded, when};
use crate::Scalar;
use crate::ir::{
    BinaryOp, Block, ExprId, Handle, Kernel, Label, Position, Stmt, StmtKind, Variable, walk,
    walk_mut,
};

/// The kernel leaves through `end`, a label that is yet to be put around it. `forward`
/// must run next.
pub fn flatten_barriers(kernel: &mut Kernel, end: Handle<Label>) {
    let mut body = std::mem::take(&mut kernel.body);
    walk_mut(&mut body, &mut |stmt| {
        go_on_after_failure(kernel, stmt, &[StmtKind::Break(end)])
    });
    let going = kernel.fresh_variable("going_to", Scalar::U32);
    let mut pass = Flatten { kernel, going };
    let mut out = vec![pass.go(NOWHERE)];
    pass.block(body, &mut out);
    // A gate may return before the first barrier, and that path must not join one that has branched.
    out.push(StmtKind::Barrier.at(Position::default()));
    kernel.body = out;
}

const NOWHERE: u64 = 0;

/// The number for the end of a scope or a loop, or for a loop's next trip.
fn destination(label: Handle<Label>, is_next_trip: bool) -> u64 {
    2 * label.index() as u64 + 1 + u64::from(is_next_trip)
}

fn has_barrier(stmt: &Stmt) -> bool {
    let mut found = false;
    walk(std::slice::from_ref(stmt), &mut |it| {
        found |= matches!(it.kind, StmtKind::Barrier | StmtKind::Shuffle { .. })
    });
    found
}

struct Flatten<'a> {
    kernel: &'a mut Kernel,
    going: Handle<Variable>,
}

impl Flatten<'_> {
    fn go(&mut self, to: u64) -> Stmt {
        let (variable, expr) = (self.going, self.kernel.exprs.constant(Scalar::U32, to));
        StmtKind::Assign { variable, expr }.at(Position::default())
    }

    fn read(&mut self, variable: Handle<Variable>, out: &mut Block) -> ExprId {
        let (value, expr) = self.kernel.fresh_value(self.kernel.variables[variable].ty);
        out.push(StmtKind::Read { value, variable }.at(Position::default()));
        expr
    }

    fn is_going(&mut self, to: u64, out: &mut Block) -> ExprId {
        let (going, to) = (
            self.read(self.going, out),
            self.kernel.exprs.constant(Scalar::U32, to),
        );
        self.kernel.exprs.binary(BinaryOp::Eq, going, to)
    }

    fn arrive(&mut self, at: u64, out: &mut Block) {
        let is_there = self.is_going(at, out);
        out.push(when(is_there, vec![self.go(NOWHERE)]).at(Position::default()));
    }

    fn block(&mut self, block: Block, out: &mut Block) {
        let mut run = Block::new();
        for stmt in block {
            if has_barrier(&stmt) {
                self.skippable(std::mem::take(&mut run), out);
                self.stmt(stmt, out);
            } else {
                run.push(stmt);
            }
        }
        self.skippable(run, out);
    }

    /// Statements without a barrier.
    fn skippable(&mut self, mut run: Block, out: &mut Block) {
        if run.is_empty() {
            return;
        }
        let skip = self.kernel.fresh_label("skipped");
        let mut inner = vec![skip];
        walk_mut(&mut run, &mut |stmt| {
            inner.extend(stmt.kind.label());
            if let StmtKind::Break(label) | StmtKind::Continue(label) = stmt.kind
                && !inner.contains(&label)
            {
                let note = self.go(destination(
                    label,
                    matches!(stmt.kind, StmtKind::Continue(_)),
                ));
                stmt.kind = when(
                    self.kernel.exprs.bool(true),
                    vec![note, StmtKind::Break(skip).at(stmt.position)],
                );
            }
        });
        let is_here = self.is_going(NOWHERE, out);
        out.append(&mut guarded(self.kernel, is_here, skip, run));
    }

    fn leave_unless(&mut self, condition: ExprId, label: Handle<Label>, out: &mut Block) {
        let leave = vec![StmtKind::Break(label).at(Position::default())];
        let test = when(self.kernel.exprs.not(condition), leave);
        self.skippable(vec![test.at(Position::default())], out);
    }

    fn stmt(&mut self, stmt: Stmt, out: &mut Block) {
        match stmt.kind {
            StmtKind::Scope { label, body } => {
                self.block(body, out);
                self.arrive(destination(label, false), out);
            }
            StmtKind::If {
                condition,
                mut yes,
                no,
            } => {
                let [otherwise, done] =
                    ["otherwise", "done"].map(|name| self.kernel.fresh_label(name));
                self.leave_unless(condition, otherwise, out);
                yes.push(StmtKind::Break(done).at(stmt.position));
                for (label, arm) in [(otherwise, yes), (done, no)] {
                    self.block(arm, out);
                    self.arrive(destination(label, false), out);
                }
            }
            StmtKind::Loop { label, body } => {
                self.repeat(label, body, |this, _| this.kernel.exprs.bool(true), out)
            }
            StmtKind::For {
                label,
                counter,
                start,
                end,
                mut body,
            } => {
                let ty = self.kernel.exprs.ty(start);
                let (variable, runs) = (
                    self.kernel.fresh_variable("trip", ty),
                    self.kernel.exprs.binary(BinaryOp::Lt, start, end),
                );
                out.push(
                    StmtKind::Assign {
                        variable,
                        expr: start,
                    }
                    .at(stmt.position),
                );
                if self.kernel.exprs.bits(runs) != Some(1) {
                    self.leave_unless(runs, label, out);
                }
                body.insert(
                    0,
                    StmtKind::Read {
                        value: counter,
                        variable,
                    }
                    .at(stmt.position),
                );
                let advance = |this: &mut Self, out: &mut Block| {
                    let (trip, one) = (this.read(variable, out), this.kernel.exprs.constant(ty, 1));
                    let expr = this.kernel.exprs.binary(BinaryOp::Add, trip, one);
                    out.push(StmtKind::Assign { variable, expr }.at(stmt.position));
                    this.kernel.exprs.binary(BinaryOp::Lt, expr, end)
                };
                self.repeat(label, body, advance, out);
            }
            _ => out.push(stmt),
        }
    }

    /// `advance` ends a trip, and says whether there is another.
    fn repeat(
        &mut self,
        label: Handle<Label>,
        block: Block,
        advance: impl FnOnce(&mut Self, &mut Block) -> ExprId,
        out: &mut Block,
    ) {
        let mut body = Block::new();
        self.block(block, &mut body);
        self.arrive(destination(label, true), &mut body);
        let (has_more, is_here) = (advance(self, &mut body), self.is_going(NOWHERE, &mut body));
        let goes_on = self.kernel.exprs.binary(BinaryOp::And, has_more, is_here);
        let leave = vec![StmtKind::Break(label).at(Position::default())];
        // PoCL puts barriers on a loop's edges anyway, but only once LLVM may have multiplied those.
        let barrier = StmtKind::Barrier.at(Position::default());
        body.push(barrier.clone());
        body.push(when(self.kernel.exprs.not(goes_on), leave).at(Position::default()));
        out.extend([
            barrier.clone(),
            StmtKind::Loop { label, body }.at(Position::default()),
            barrier,
        ]);
        self.arrive(destination(label, false), out);
    }
}
