//! Makes an index that a loop carries in a variable a function of the loop's counter.
//!
//! A variable that each trip moves once, by the same step, holds its first value plus a step for
//! each trip so far. A `while` that only tests such a variable, and moves it by 1 towards its
//! limit, is a `for`. Other passes then know the index's range and stride.

use rustc_hash::{FxHashMap, FxHashSet};

use super::guard::when;
use super::unroll::{inside_out, leaves, size};
use crate::ir::BinaryOp::{self, *};
use crate::ir::{Expr, ExprId, Handle, Kernel, Label, Stmt, StmtKind, Value, Variable, walk};

/// Each loop of a nest looks at all that is inside it.
const LARGEST: usize = 256;

/// Returns whether anything changed. `forward` must run next.
pub fn induction(kernel: &mut Kernel) -> bool {
    if kernel.grouping.synchronizes {
        return false;
    }
    let (mut all, mut changed) = (std::mem::take(&mut kernel.body), false);
    inside_out(&mut all, &mut |stmt| {
        if let StmtKind::Loop { label, ref body }
        | StmtKind::For {
            label, ref body, ..
        } = stmt.kind
            && size(body) <= LARGEST
            && let Some(counted) =
                Trip::of(kernel, label, stmt.kind.defines(), body).counted(kernel, stmt)
        {
            (stmt.kind, changed) = (counted, true);
        }
    });
    kernel.body = all;
    changed
}

/// A variable that reaches an index, and to which each trip applies `op` with `step`.
struct Induction {
    variable: Handle<Variable>,
    /// What it holds as the trip begins.
    read: ExprId,
    op: BinaryOp,
    step: ExprId,
}

/// The body of a loop.
struct Trip {
    defined: FxHashSet<Handle<Value>>,
    inductions: Vec<Induction>,
}

impl Trip {
    fn of(kernel: &Kernel, label: Handle<Label>, counter: &[Handle<Value>], body: &[Stmt]) -> Self {
        let (mut assigns, mut reads) = (FxHashMap::default(), FxHashMap::default());
        let (mut defined, mut indices) =
            (FxHashSet::from_iter(counter.iter().copied()), Vec::new());
        walk(body, &mut |stmt| {
            defined.extend(stmt.kind.defines());
            indices.extend(stmt.kind.access().map(|(_, index)| index));
            match stmt.kind {
                StmtKind::Assign { variable, .. } => *assigns.entry(variable).or_insert(0) += 1,
                StmtKind::Read { value, variable } => drop(reads.insert(value, variable)),
                _ => {}
            }
        });
        let (exprs, inductions) = (&kernel.exprs, Vec::new());
        let (mut trip, in_indices) = (
            Self {
                defined,
                inductions,
            },
            leaves(exprs, indices),
        );
        let mut may_have_ended = false;
        for stmt in body {
            if let StmtKind::Assign { variable, expr } = stmt.kind
                && let Expr::Binary(op @ (Add | Sub), read, step) = exprs[expr]
                && matches!(exprs[read], Expr::Value(it) if reads.get(&it) == Some(&variable))
                && exprs.ty(expr).is_integer()
                && !may_have_ended
                && assigns[&variable] == 1
                && in_indices.contains(&read)
                && trip.is_fixed(kernel, step)
            {
                trip.inductions.push(Induction {
                    variable,
                    read,
                    op,
                    step,
                });
            }
            walk(std::slice::from_ref(stmt), &mut |inner| {
                may_have_ended |= matches!(inner.kind, StmtKind::Continue(it) if it == label);
            });
        }
        trip
    }

    fn is_fixed(&self, kernel: &Kernel, expr: ExprId) -> bool {
        let changes = |&it: &ExprId| matches!(kernel.exprs[it], Expr::Value(value) if self.defined.contains(&value));
        !leaves(&kernel.exprs, vec![expr]).iter().any(changes)
    }

    /// The place of the test that a `while` starts with, that of its induction, and its limit.
    fn test(
        &self,
        kernel: &Kernel,
        label: Handle<Label>,
        body: &[Stmt],
    ) -> Option<(usize, usize, ExprId)> {
        let is_passive =
            |it: &Stmt| matches!(it.kind, StmtKind::Read { .. } | StmtKind::Name { .. });
        let at = body.iter().position(|it| !is_passive(it))?;
        let StmtKind::If {
            condition,
            ref yes,
            ref no,
        } = body[at].kind
        else {
            return None;
        };
        let only_leaves =
            matches!(yes[..], [Stmt { kind: StmtKind::Break(it), .. }] if it == label);
        let Expr::Binary(order, read, limit) = kernel.exprs[condition] else {
            return None;
        };
        let counts = |it: &Induction| {
            it.read == read
                && kernel.exprs.value(it.step) == Some(1)
                && matches!((it.op, order), (Add, Ge) | (Sub, Le))
        };
        let place = self.inductions.iter().position(counts)?;
        (only_leaves && no.is_empty() && self.is_fixed(kernel, limit)).then_some((at, place, limit))
    }

    /// The loop as a `For` whose trips start by setting the variables, if it has any.
    fn counted(&self, kernel: &mut Kernel, stmt: &Stmt) -> Option<StmtKind> {
        self.inductions.first()?;
        let (mut ahead, mut firsts) = (Vec::new(), Vec::new());
        for &Induction { variable, read, .. } in &self.inductions {
            let (value, first) = kernel.fresh_value(kernel.exprs.ty(read));
            ahead.push(StmtKind::Read { value, variable }.at(stmt.position));
            firsts.push(first);
        }
        let (label, counter, start, end, mut body) = match stmt.kind {
            StmtKind::For {
                label,
                counter,
                start,
                end,
                ref body,
            } => (label, counter, start, end, body.clone()),
            StmtKind::Loop { label, ref body } => {
                let ((at, place, limit), mut body) =
                    (self.test(kernel, label, body)?, body.clone());
                body.remove(at);
                let (start, end) = match self.inductions[place].op {
                    Add => (firsts[place], limit),
                    _ => {
                        let (exprs, first) = (&mut kernel.exprs, firsts[place]);
                        let (ty, last) =
                            (exprs.ty(limit).unsigned(), exprs.binary(Min, limit, first));
                        let trips = exprs.binary(Sub, first, last);
                        (exprs.constant(ty, 0), exprs.cast(trips, ty))
                    }
                };
                (
                    label,
                    kernel.fresh_value(kernel.exprs.ty(start)).0,
                    start,
                    end,
                    body,
                )
            }
            _ => return None,
        };
        let (count, exprs) = (kernel.value_expr(counter), &mut kernel.exprs);
        let done = exprs.binary(Sub, count, start);
        let done = exprs.cast(done, exprs.ty(count).unsigned());
        let assigns = self.inductions.iter().zip(firsts).map(|(it, first)| {
            let expr = if it.op == Add && first == start && exprs.value(it.step) == Some(1) {
                count
            } else {
                let done = exprs.cast(done, exprs.ty(first));
                let distance = exprs.binary(Mul, done, it.step);
                exprs.binary(it.op, first, distance)
            };
            let variable = it.variable;
            StmtKind::Assign { variable, expr }.at(stmt.position)
        });
        body.splice(..0, assigns);
        ahead.push(
            StmtKind::For {
                label,
                counter,
                start,
                end,
                body,
            }
            .at(stmt.position),
        );
        Some(when(exprs.bool(true), ahead))
    }
}
