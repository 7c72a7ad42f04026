//! Gives a loop over a window that the grid's edges cut short a copy for where they do not.
//!
//! The copy runs only if each clamp in its bounds picks the operand that stands in for it there. It
//! has as many trips for each id, so it can be unrolled, and lanes share its loads.

use super::algebra::Algebra;
use super::fuse::joined;
use super::oracle::Origin;
use super::rewriter::Rewriter;
use super::unroll::{MOST_UNROLLED, leaves, size};
use crate::Scalar;
use crate::ir::BinaryOp::*;
use crate::ir::{Block, Expr, ExprId, Exprs, Stmt, StmtKind, walk, walk_mut};

/// The most operations of one bound that are looked at.
const MOST_STEPS: usize = 64;

/// Returns whether anything changed. `forward` must run next, as values are defined twice.
pub fn unclamp(exprs: &mut Exprs, algebra: &mut Algebra<'_>, block: &mut Block) -> bool {
    let mut changed = false;
    for stmt in block {
        if !stmt.kind.is_loop() {
            for inner in stmt.kind.blocks_mut() {
                changed |= unclamp(exprs, algebra, inner);
            }
        } else if let Some(both) = with_copy(exprs, algebra, stmt) {
            (stmt.kind, changed) = (both, true);
        }
    }
    changed
}

/// `stmt` is an outermost loop.
fn with_copy(exprs: &mut Exprs, algebra: &mut Algebra<'_>, stmt: &Stmt) -> Option<StmtKind> {
    let (nest, mut all) = (std::slice::from_ref(stmt), Vec::new());
    if size(nest) > MOST_UNROLLED {
        return None;
    }
    let mut is_even = |exprs: &mut Exprs, [start, end]: [ExprId; 2]| {
        let count = exprs.binary(Sub, end, start);
        let count = algebra.polynomial(exprs, count).expr(exprs, exprs.ty(end));
        algebra.oracle.origin(exprs, count) == Origin::Launch
    };
    walk(nest, &mut |inner| {
        if let StmtKind::For { start, end, .. } = inner.kind
            && !is_even(exprs, [start, end])
        {
            let mut clamps = Vec::new();
            let bounds = [start, end].map(|it| free(exprs, it, &mut clamps, &mut { MOST_STEPS }));
            if is_even(exprs, bounds) {
                all.append(&mut clamps);
            }
        }
    });
    if all.is_empty() {
        return None;
    }
    let (mut rewriter, mut yes) = (Rewriter::default(), nest.to_vec());
    all.iter()
        .for_each(|it| rewriter.bind(it.clamp, it.operand));
    walk_mut(&mut yes, &mut |inner| rewriter.stmt(exprs, &mut inner.kind));
    let condition = joined(exprs, And, all.iter().map(|it| it.condition));
    let no = nest.to_vec();
    Some(StmtKind::If { condition, yes, no })
}

/// `clamp` is `operand` if `condition` holds, with those of the clamps inside it.
struct Clamp {
    clamp: ExprId,
    operand: ExprId,
    condition: ExprId,
}

/// `expr` without the clamps of positions in it, which it adds to `found`.
fn free(exprs: &mut Exprs, expr: ExprId, found: &mut Vec<Clamp>, steps: &mut usize) -> ExprId {
    *steps = steps.saturating_sub(1);
    if *steps == 0 || !exprs.ty(expr).is_integer() && exprs.ty(expr) != Scalar::Bool {
        return expr;
    }
    let freed = exprs[expr].clone().map(|it| free(exprs, it, found, steps));
    let has = |expr, test: fn(&Expr) -> bool| {
        (leaves(exprs, vec![expr]).iter()).any(|&it| test(&exprs[it]))
    };
    let moves = |expr| has(expr, |it| matches!(it, Expr::Id(_)));
    let (operand, condition) = match freed {
        _ if has(expr, |it| matches!(it, Expr::Value(_))) || !moves(expr) => {
            return exprs.add(freed, exprs.ty(expr));
        }
        Expr::Binary(op @ (Min | Max), a, b) => {
            let (operand, limit) = if moves(a) { (a, b) } else { (b, a) };
            (
                operand,
                exprs.binary(if op == Min { Le } else { Ge }, operand, limit),
            )
        }
        Expr::Select(test, yes, no) if moves(yes) || !moves(no) => (yes, test),
        Expr::Select(test, _, no) => (no, exprs.not(test)),
        _ => return exprs.add(freed, exprs.ty(expr)),
    };
    found.push(Clamp {
        clamp: expr,
        operand,
        condition,
    });
    operand
}
