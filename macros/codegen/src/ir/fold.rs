//! Constant folding and identities that hold for every input.

use super::{BinaryOp, Expr, ExprId, Exprs, UnaryOp, fold_float};
use crate::Scalar;

/// Something simpler with the same bits as `expr`, if there is one.
pub(super) fn simplify(exprs: &mut Exprs, expr: &Expr, ty: Scalar) -> Option<ExprId> {
    match *expr {
        Expr::Unary(UnaryOp::Cast, operand) => cast(exprs, operand, ty),
        Expr::Unary(op, operand) => unary(exprs, op, operand, ty),
        Expr::Binary(op, left, right) if exprs.ty(left).is_float() => {
            fold_float::binary(exprs, op, left, right)
        }
        Expr::Binary(op, left, right) => match (exprs.value(left), exprs.value(right)) {
            (Some(a), Some(b)) => {
                evaluate(op, a, b, exprs.ty(left)).map(|it| exprs.integer(ty, it))
            }
            (_, Some(b)) => with_constant(exprs, op, left, right, b),
            (Some(_), _) if commutes(op) => Some(exprs.binary(op, right, left)),
            _ => binary(exprs, op, left, right, ty),
        },
        Expr::Select(condition, yes, no) => select(exprs, condition, yes, no, ty),
        Expr::Call(name, ref operands) => fold_float::call(exprs, name, operands, ty),
        _ => None,
    }
}

fn commutes(op: BinaryOp) -> bool {
    use BinaryOp::*;
    matches!(
        op,
        Add | Mul | And | Or | Xor | Min | Max | Eq | Ne | AddOverflows | MulOverflows
    )
}

fn cast(exprs: &mut Exprs, operand: ExprId, ty: Scalar) -> Option<ExprId> {
    let from = exprs.ty(operand);
    if from == ty {
        return Some(operand);
    }
    if let Some(value) = exprs.value(operand) {
        let bits = match ty {
            Scalar::F32 => (value as f32).to_bits().into(),
            Scalar::F64 => (value as f64).to_bits(),
            _ => ty.wrap(value),
        };
        return Some(exprs.constant(ty, bits));
    }
    let inner = match exprs[operand] {
        Expr::Constant(bits) => return Some(exprs.constant(ty, float_cast(from, bits, ty))),
        // This keeps the stride of an index in sight.
        Expr::Binary(op @ (BinaryOp::Add | BinaryOp::Mul), left, right)
            if (from, ty) == (Scalar::U64, Scalar::U32) && exprs.bits(right).is_some() =>
        {
            let [left, right] = [left, right].map(|it| exprs.cast(it, ty));
            return Some(exprs.binary(op, left, right));
        }
        Expr::Unary(UnaryOp::Cast, inner) => inner,
        _ => return None,
    };
    let first = exprs.ty(inner);
    if first.is_float() || from.is_float() {
        return None;
    }
    let keeps_value =
        from.min_value() <= first.min_value() && first.max_value() <= from.max_value();
    let keeps_low_bits = ty.is_integer() && ty.bits() <= from.bits();
    (keeps_value || keeps_low_bits).then(|| exprs.cast(inner, ty))
}

/// The bits of the float with `bits`, cast to `ty`.
fn float_cast(from: Scalar, bits: u64, ty: Scalar) -> u64 {
    let value = match from {
        Scalar::F32 => f32::from_bits(bits as u32).into(),
        _ => f64::from_bits(bits),
    };
    match ty {
        Scalar::F32 => (value as f32).to_bits().into(),
        Scalar::F64 => value.to_bits(),
        _ => ty.wrap((value as i128).clamp(ty.min_value(), ty.max_value())),
    }
}

fn unary(exprs: &mut Exprs, op: UnaryOp, operand: ExprId, ty: Scalar) -> Option<ExprId> {
    match (op, &exprs[operand]) {
        (UnaryOp::Bitcast, &Expr::Constant(bits)) => Some(exprs.constant(ty, bits)),
        (UnaryOp::Neg, &Expr::Constant(bits)) if ty.is_float() => {
            Some(exprs.constant(ty, bits ^ 1 << (ty.bits() - 1)))
        }
        (UnaryOp::Neg, &Expr::Constant(bits)) => Some(exprs.integer(ty, -ty.value(bits))),
        (UnaryOp::Not, &Expr::Constant(bits)) => Some(exprs.integer(ty, !ty.value(bits))),
        (UnaryOp::Not, &Expr::Unary(UnaryOp::Not, inner)) => Some(inner),
        // A comparison with a NaN is false either way round.
        (UnaryOp::Not, &Expr::Binary(test, left, right)) if !exprs.ty(left).is_float() => {
            Some(exprs.binary(test.negated()?, left, right))
        }
        _ => None,
    }
}

fn select(
    exprs: &mut Exprs,
    condition: ExprId,
    yes: ExprId,
    no: ExprId,
    ty: Scalar,
) -> Option<ExprId> {
    if let Some(bits) = exprs.bits(condition) {
        return Some(if bits != 0 { yes } else { no });
    }
    if yes == no {
        return Some(yes);
    }
    match (&exprs[condition], exprs.value(yes), exprs.value(no)) {
        (&Expr::Unary(UnaryOp::Not, inner), ..) => Some(exprs.select(inner, no, yes)),
        (_, Some(1), _) if ty == Scalar::Bool => Some(exprs.binary(BinaryOp::Or, condition, no)),
        (_, _, Some(0)) if ty == Scalar::Bool => Some(exprs.binary(BinaryOp::And, condition, yes)),
        (_, Some(0), _) | (_, _, Some(1)) if ty == Scalar::Bool => {
            let op = if exprs.value(yes) == Some(0) {
                BinaryOp::And
            } else {
                BinaryOp::Or
            };
            let (fails, other) = (
                exprs.not(condition),
                if op == BinaryOp::And { no } else { yes },
            );
            Some(exprs.binary(op, fails, other))
        }
        (&Expr::Binary(BinaryOp::Lt, a, b), ..) if ty.is_integer() && (a, b) == (no, yes) => {
            Some(exprs.binary(BinaryOp::Max, yes, no))
        }
        _ => None,
    }
}

/// `expr` as something plus a constant.
fn split_offset(exprs: &Exprs, expr: ExprId) -> Option<(ExprId, i128)> {
    match exprs[expr] {
        Expr::Binary(BinaryOp::Add, base, offset) => Some((base, exprs.value(offset)?)),
        Expr::Binary(BinaryOp::Sub, base, offset) => Some((base, -exprs.value(offset)?)),
        _ => None,
    }
}

/// `(i + 1) * n` as `i * n + n`, which shows the length of the row that it ends.
fn next_multiple(exprs: &mut Exprs, next: ExprId, size: ExprId) -> Option<ExprId> {
    let (number, _) = split_offset(exprs, next).filter(|it| it.1 == 1)?;
    let ahead = exprs.binary(BinaryOp::Mul, number, size);
    Some(exprs.binary(BinaryOp::Add, ahead, size))
}

/// Integers or `bool`s, of which `right` is `constant`.
fn with_constant(
    exprs: &mut Exprs,
    op: BinaryOp,
    left: ExprId,
    right: ExprId,
    constant: i128,
) -> Option<ExprId> {
    use BinaryOp::*;
    let ty = exprs.ty(left);
    let is_all_ones = ty.wrap(constant) == ty.wrap(-1);
    match (op, constant) {
        (Add | Sub | Or | Xor | Shl | Shr, 0) | (Mul | Div, 1) => Some(left),
        (Mul | And, 0) => Some(right),
        (Rem, 1) => Some(exprs.integer(ty, 0)),
        (And, _) if is_all_ones => Some(left),
        (Or, _) if is_all_ones => Some(right),
        (Max, _) if constant == ty.min_value() => Some(left),
        (Min, _) if constant == ty.min_value() => Some(right),
        (AddOverflows | SubOverflows, 0) | (MulOverflows, 0 | 1) => Some(exprs.bool(false)),
        (Eq, 1) | (Ne, 0) if ty == Scalar::Bool => Some(left),
        (Eq, 0) | (Ne | Xor, 1) if ty == Scalar::Bool => Some(exprs.not(left)),
        (Mul, _) => next_multiple(exprs, left, right),
        (Add | Sub, _) => {
            let (base, offset) = split_offset(exprs, left)?;
            let total = offset + if op == Add { constant } else { -constant };
            let total = Scalar::integer(ty.bits(), true).value(ty.wrap(total));
            let amount = exprs.integer(ty, total.abs());
            Some(exprs.binary(if total < 0 { Sub } else { Add }, base, amount))
        }
        // How an enum's tag is tested.
        (Eq | Ne, _) => match exprs[left] {
            Expr::Select(condition, yes, no) => {
                let [yes, no] = [exprs.value(yes)?, exprs.value(no)?];
                let [yes, no] = [yes, no].map(|tag| exprs.bool((tag == constant) == (op == Eq)));
                Some(exprs.select(condition, yes, no))
            }
            Expr::Unary(UnaryOp::Cast, flag) if exprs.ty(flag) == Scalar::Bool => {
                let [yes, no] = [1, 0].map(|tag| exprs.bool((tag == constant) == (op == Eq)));
                Some(exprs.select(flag, yes, no))
            }
            _ => None,
        },
        _ => None,
    }
}

/// Integers or `bool`s, of which `right` is not constant.
fn binary(
    exprs: &mut Exprs,
    op: BinaryOp,
    left: ExprId,
    right: ExprId,
    ty: Scalar,
) -> Option<ExprId> {
    use BinaryOp::*;
    if op == Mul
        && let Some(sum) =
            next_multiple(exprs, left, right).or_else(|| next_multiple(exprs, right, left))
    {
        return Some(sum);
    }
    match (op, &exprs[left]) {
        (And | Or | Min | Max, _) if left == right => Some(left),
        (Sub | Xor | Ne | Lt | Gt | SubOverflows, _) if left == right => Some(exprs.integer(ty, 0)),
        (Eq | Le | Ge, _) if left == right => Some(exprs.bool(true)),
        // The length of a part of a slice.
        (Sub, &Expr::Binary(Add, a, b)) if a == right => Some(b),
        (Sub, &Expr::Binary(Add, a, b)) if b == right => Some(a),
        (Sub, _) => match exprs[right] {
            Expr::Binary(Sub, end, len) if end == left => Some(len),
            _ => None,
        },
        _ => None,
    }
}

/// The exact result of `op` on two integers of type `ty`, unless it divides by zero.
pub fn evaluate(op: BinaryOp, a: i128, b: i128, ty: Scalar) -> Option<i128> {
    use BinaryOp::*;
    let overflows = |exact: Option<i128>| exact.is_none_or(|v| ty.value(ty.wrap(v)) != v);
    Some(match op {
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
    })
}
