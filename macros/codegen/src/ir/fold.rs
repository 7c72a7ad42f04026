//! Constant folding and identities that hold for every input.

use super::{BinaryOp, Expr, ExprId, Exprs, UnaryOp};
use crate::Scalar;

/// Something simpler with the same bits as `expr`, if there is one.
pub(super) fn simplify(exprs: &mut Exprs, expr: &Expr, ty: Scalar) -> Option<ExprId> {
    match *expr {
        Expr::Unary(op, operand) => unary(exprs, op, operand, ty),
        Expr::Binary(op, left, right) => binary(exprs, op, left, right, ty),
        Expr::Select(_, yes, no) if yes == no => Some(yes),
        Expr::Select(condition, yes, no) => {
            Some(if exprs.bits(condition)? != 0 { yes } else { no })
        }
        _ => None,
    }
}

fn integer(exprs: &Exprs, expr: ExprId) -> Option<i128> {
    let ty = exprs.ty(expr);
    exprs
        .bits(expr)
        .filter(|_| !ty.is_float())
        .map(|bits| ty.value(bits))
}

fn unary(exprs: &mut Exprs, op: UnaryOp, operand: ExprId, ty: Scalar) -> Option<ExprId> {
    if op == UnaryOp::Cast && exprs.ty(operand) == ty {
        return Some(operand);
    }
    let value = integer(exprs, operand).filter(|_| !ty.is_float())?;
    let result = match op {
        UnaryOp::Neg => -value,
        UnaryOp::Not => !value,
        UnaryOp::Cast => value,
        _ => return None,
    };
    Some(exprs.integer(ty, result))
}

fn binary(
    exprs: &mut Exprs,
    op: BinaryOp,
    left: ExprId,
    right: ExprId,
    ty: Scalar,
) -> Option<ExprId> {
    use BinaryOp::*;
    let operands = exprs.ty(left);
    let (a, b) = match (op, integer(exprs, left), integer(exprs, right)) {
        (_, Some(a), Some(b)) => (a, b),
        (Add | Sub | Or, _, Some(0)) | (Mul | Div, _, Some(1)) | (Mul | And, Some(0), _) => {
            return Some(left);
        }
        (Add | Or, Some(0), _) | (Mul, Some(1), _) | (Mul | And, _, Some(0)) => return Some(right),
        (And, _, Some(1)) if ty == Scalar::Bool => return Some(left),
        (And, Some(1), _) if ty == Scalar::Bool => return Some(right),
        _ => return None,
    };
    let overflows =
        |exact: Option<i128>| exact.is_none_or(|v| operands.value(operands.wrap(v)) != v);
    let result = match op {
        Add => a + b,
        Sub => a - b,
        Mul => a.wrapping_mul(b),
        Div => a.checked_div(b)?,
        Rem => a.checked_rem(b)?,
        And => a & b,
        Or => a | b,
        Xor => a ^ b,
        Shl => a << (b as u32 % ty.bits()),
        Shr => a >> (b as u32 % ty.bits()),
        Min => a.min(b),
        Max => a.max(b),
        Eq => (a == b).into(),
        Ne => (a != b).into(),
        Lt => (a < b).into(),
        Le => (a <= b).into(),
        Gt => (a > b).into(),
        Ge => (a >= b).into(),
        AddOverflows => overflows(a.checked_add(b)).into(),
        SubOverflows => overflows(a.checked_sub(b)).into(),
        MulOverflows => overflows(a.checked_mul(b)).into(),
    };
    Some(exprs.integer(ty, result))
}
