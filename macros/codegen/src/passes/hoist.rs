//! Moves the bounds checks of an innermost loop ahead of it.
//!
//! An index that grows by a fixed step is in bounds on all trips if it is on the first, and has
//! room for all the steps. If that holds for each such index, a copy of the loop without their
//! checks runs. Else the loop runs as it was, and fails where Rust would.

use super::algebra::Algebra;
use super::fuse::joined;
use super::rewriter::Rewriter;
use super::unroll::{has_loop, inside_out, leaves};
use crate::ir::BinaryOp::*;
use crate::ir::{Expr, ExprId, Exprs, Handle, Kernel, StmtKind, Value, walk, walk_mut};

/// Returns whether anything changed. `forward` must run next, as values are defined twice.
pub fn hoist_checks(kernel: &mut Kernel, algebra: &mut Algebra<'_>) -> bool {
    let (mut all, labels) = (std::mem::take(&mut kernel.body), kernel.labels.len());
    inside_out(&mut all, &mut |stmt| {
        let StmtKind::For {
            label,
            counter,
            start,
            end,
            ref body,
        } = stmt.kind
        else {
            return;
        };
        if has_loop(body) {
            return;
        }
        let mut range = Range {
            counter: kernel.value_expr(counter),
            start,
            count: kernel.exprs.distance(start, end),
            inner: vec![counter],
        };
        walk(body, &mut |it| range.inner.extend(it.kind.defines()));
        let (mut fast, mut tests) = (stmt.clone(), Vec::new());
        walk_mut(std::slice::from_mut(&mut fast), &mut |it| {
            if let StmtKind::Check { holds, .. } = &mut it.kind
                && let Some(test) = range.always(&mut kernel.exprs, algebra, *holds)
            {
                tests.push(test);
                *holds = kernel.exprs.bool(true);
            }
        });
        if tests.is_empty() {
            return;
        }
        // The rare copy stays small.
        let (rare, mut slow) = (kernel.fresh_label("checked"), stmt.clone());
        kernel.unrolled.insert(rare, 1);
        walk_mut(
            std::slice::from_mut(&mut slow),
            &mut |it| match &mut it.kind {
                StmtKind::For { label: own, .. }
                | StmtKind::Break(own)
                | StmtKind::Continue(own)
                    if *own == label =>
                {
                    *own = rare
                }
                _ => {}
            },
        );
        stmt.kind = StmtKind::If {
            condition: joined(&mut kernel.exprs, And, tests.into_iter()),
            yes: vec![fast],
            no: vec![slow],
        };
    });
    kernel.body = all;
    kernel.labels.len() > labels
}

struct Range {
    counter: ExprId,
    start: ExprId,
    count: ExprId,
    /// The values that change from trip to trip.
    inner: Vec<Handle<Value>>,
}

impl Range {
    /// The values in `expr` that change from trip to trip.
    fn changing(&self, exprs: &Exprs, expr: ExprId) -> Vec<ExprId> {
        let mut leaves = leaves(exprs, vec![expr]);
        leaves.retain(|&it| matches!(exprs[it], Expr::Value(value) if self.inner.contains(&value)));
        leaves
    }

    /// A condition under which `holds` is true on every trip.
    fn always(
        &self,
        exprs: &mut Exprs,
        algebra: &mut Algebra<'_>,
        holds: ExprId,
    ) -> Option<ExprId> {
        let changing = self.changing(exprs, holds);
        if changing.is_empty() {
            return Some(holds);
        }
        let Expr::Binary(Lt, index, len) = exprs[holds] else {
            return None;
        };
        let ty = exprs.ty(index);
        let is_counted = changing == [self.counter] && self.changing(exprs, len).is_empty();
        if !is_counted
            || !ty.is_integer()
            || ty.is_signed()
            || ty.bits() < exprs.ty(self.count).bits()
        {
            return None;
        }
        let step = algebra
            .polynomial(exprs, index)
            .coefficient(self.counter, ty)?;
        let step = step.expr(exprs, ty);
        let rest = exprs.cast(self.counter, ty);
        let rest = exprs.binary(Mul, step, rest);
        let rest = exprs.binary(Sub, index, rest);
        let rest = algebra.polynomial(exprs, rest).expr(exprs, ty);
        if [step, rest]
            .iter()
            .any(|&it| !self.changing(exprs, it).is_empty())
        {
            return None;
        }
        let mut rewriter = Rewriter::default();
        rewriter.bind(self.counter, self.start);
        let (first, count) = (rewriter.expr(exprs, index), exprs.cast(self.count, ty));
        let (steps, room) = (exprs.with(Sub, count, 1), exprs.binary(Sub, len, first));
        let (span, wraps) = (
            exprs.binary(Mul, steps, step),
            exprs.binary(MulOverflows, steps, step),
        );
        let tests = [
            exprs.binary(Lt, first, len),
            exprs.binary(Lt, span, room),
            exprs.not(wraps),
        ];
        Some(joined(exprs, And, tests.into_iter()))
    }
}
