//! Folds the float operations whose results are exactly defined.
//!
//! Drivers fold them too, but PoCL's rounding and exponential functions are undefined for a NaN
//! that its compiler can see, and it then drops all that depends on them. So it must see none.

use super::{BinaryOp, ExprId, Exprs};
use crate::Scalar;

fn value(exprs: &Exprs, expr: ExprId) -> Option<f64> {
    let bits = exprs.bits(expr)?;
    match exprs.ty(expr) {
        Scalar::F32 => Some(f32::from_bits(bits as u32).into()),
        Scalar::F64 => Some(f64::from_bits(bits)),
        _ => None,
    }
}

/// An `f64` has so many more digits that rounding twice gives an `f32` operation's own result.
fn constant(exprs: &mut Exprs, ty: Scalar, value: f64) -> ExprId {
    let bits = match ty {
        Scalar::F32 => (value as f32).to_bits().into(),
        _ => value.to_bits(),
    };
    exprs.constant(ty, bits)
}

pub(super) fn binary(
    exprs: &mut Exprs,
    op: BinaryOp,
    left: ExprId,
    right: ExprId,
) -> Option<ExprId> {
    use BinaryOp::*;
    let (a, b) = match (value(exprs, left), value(exprs, right)) {
        (Some(a), Some(b)) => (a, b),
        (Some(1.0), None) if op == Mul => return Some(right),
        (None, Some(1.0)) if matches!(op, Mul | Div) => return Some(left),
        // The other operand makes no difference to these.
        (Some(a), None) if a.is_nan() || op == Rem && a.is_infinite() => (a, 1.0),
        (None, Some(b)) if b.is_nan() || op == Rem && b == 0.0 => (1.0, b),
        _ => return None,
    };
    let result = match op {
        Add => a + b,
        Sub => a - b,
        Mul => a * b,
        Div => a / b,
        Rem => a % b,
        Eq => return Some(exprs.bool(a == b)),
        Ne => return Some(exprs.bool(a != b)),
        Lt => return Some(exprs.bool(a < b)),
        Le => return Some(exprs.bool(a <= b)),
        Gt => return Some(exprs.bool(a > b)),
        Ge => return Some(exprs.bool(a >= b)),
        _ => return None,
    };
    Some(constant(exprs, exprs.ty(left), result))
}

pub(super) fn call(
    exprs: &mut Exprs,
    name: &str,
    operands: &[ExprId],
    ty: Scalar,
) -> Option<ExprId> {
    let &[operand] = operands else { return None };
    let a = value(exprs, operand)?;
    let result = match name {
        "fabs" => a.abs(),
        "sqrt" => a.sqrt(),
        "floor" => a.floor(),
        "ceil" => a.ceil(),
        "trunc" => a.trunc(),
        "round" => a.round(),
        "rint" => a.round_ties_even(),
        "exp" | "exp2" | "expm1" | "sinh" | "tanh" if a.is_nan() => a,
        _ => return None,
    };
    Some(constant(exprs, ty, result))
}
