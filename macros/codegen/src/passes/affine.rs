//! Indices as sums of multiples of other expressions.

use crate::Scalar;
use crate::ir::{BinaryOp, Expr, ExprId, Exprs};
use crate::sorted::SortedMap;

/// The most operations that are taken apart in one index.
const MOST_STEPS: usize = 64;

/// `offset + sum(factor * term)`, wrapping as the index's type does.
pub struct Affine {
    pub terms: SortedMap<ExprId, i64>,
    pub offset: i64,
}

impl Affine {
    pub fn of(exprs: &Exprs, index: ExprId) -> Self {
        let (mut terms, mut offset) = (SortedMap::default(), 0i64);
        let (mut pending, mut steps) = (vec![(index, 1i64)], 0);
        while let Some((expr, factor)) = pending.pop() {
            steps += 1;
            let times = |bits: u64| factor.wrapping_mul(bits as i64);
            match exprs[expr] {
                Expr::Constant(bits) => offset = offset.wrapping_add(times(bits)),
                Expr::Binary(op, a, b) if steps < MOST_STEPS && is_linear(exprs, op, b) => {
                    match (op, exprs.bits(b)) {
                        (BinaryOp::Mul, Some(bits)) => pending.push((a, times(bits))),
                        (BinaryOp::Shl, Some(bits)) => pending.push((a, times(1 << bits))),
                        (BinaryOp::Sub, _) => {
                            pending.extend([(a, factor), (b, factor.wrapping_neg())])
                        }
                        _ => pending.extend([(a, factor), (b, factor)]),
                    }
                }
                _ => {
                    let sum: &mut i64 = terms.get_or_insert_with(expr, || 0);
                    *sum = sum.wrapping_add(factor);
                }
            }
        }
        let signed = Scalar::integer(exprs.ty(index).bits(), true);
        let wrap = |number: i64| signed.value(signed.wrap(number.into())) as i64;
        terms.retain(|_, factor| {
            *factor = wrap(*factor);
            *factor != 0
        });
        Self {
            terms,
            offset: wrap(offset),
        }
    }
}

fn is_linear(exprs: &Exprs, op: BinaryOp, right: ExprId) -> bool {
    match op {
        BinaryOp::Add | BinaryOp::Sub => true,
        BinaryOp::Mul => exprs.bits(right).is_some(),
        BinaryOp::Shl => exprs
            .bits(right)
            .is_some_and(|bits| bits < exprs.ty(right).bits().into()),
        _ => false,
    }
}
