//! Orders between expressions that their form shows, and intervals would lose.

use crate::ir::BinaryOp::*;
use crate::ir::{Expr, ExprId, Exprs, UnaryOp};

/// Launches are planned on the user's stack.
const DEEPEST: usize = 6;

/// Whether the unsigned `expr` is at most `limit + slack`, whatever their leaves are.
pub fn is_within(exprs: &Exprs, expr: ExprId, limit: ExprId, slack: i128) -> bool {
    within(exprs, expr, (limit, slack), DEEPEST)
}

fn within(exprs: &Exprs, expr: ExprId, (limit, slack): (ExprId, i128), depth: usize) -> bool {
    let holds = |inner, slack| slack >= 0 && within(exprs, inner, (limit, slack), depth - 1);
    match exprs[expr] {
        _ if expr == limit => true,
        _ if depth == 0 => false,
        Expr::Constant(bits) => bits == 0,
        Expr::Binary(Min, a, b) => holds(a, slack) || holds(b, slack),
        // A sum that wraps is only less.
        Expr::Binary(Add, a, b) => exprs.value(b).is_some_and(|it| holds(a, slack - it)),
        Expr::Select(_, yes, no) => holds(yes, slack) && holds(no, slack),
        _ => false,
    }
}

/// The integers of a range that a loop counts off from 0.
pub struct Counted {
    /// The range's start plus the counter.
    pub item: ExprId,
    pub start: ExprId,
    pub end: ExprId,
    pub is_inclusive: bool,
}

/// The range of a loop whose `counter` stays below `count`, if that is the length of one.
pub fn counted(exprs: &Exprs, counter: ExprId, count: ExprId) -> Option<Counted> {
    let Expr::Select(has_items, count, none) = exprs[count] else {
        return None;
    };
    let Expr::Binary(order @ (Lt | Le), start, end) = exprs[has_items] else {
        return None;
    };
    let (ty, wide, is_inclusive) = (exprs.ty(start), exprs.ty(count), order == Le);
    if !ty.is_integer() || wide.is_signed() || wide.bits() < ty.bits() {
        return None;
    }
    let cast = |expr, ty| match exprs.ty(expr) == ty {
        true => Some(expr),
        false => exprs.find(&Expr::Unary(UnaryOp::Cast, expr), ty),
    };
    let distance = exprs.find(&Expr::Binary(Sub, end, start), ty)?;
    let distance = cast(cast(distance, ty.unsigned())?, wide)?;
    let item = exprs.find(&Expr::Binary(Add, start, cast(counter, ty)?), ty)?;
    let fits =
        exprs.bits(none) == Some(0) && is_within(exprs, count, distance, is_inclusive.into());
    fits.then_some(Counted {
        item,
        start,
        end,
        is_inclusive,
    })
}
