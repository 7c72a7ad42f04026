//! Conversions between floats and 64-bit integers, of which few devices have fast ones.

use super::Algebra;
use crate::Scalar::{I32, U64};
use crate::ir::BinaryOp::*;
use crate::ir::{Expr, ExprId, Exprs, UnaryOp};

impl Algebra<'_> {
    /// `id` by way of an `i32`, if it is such a conversion and that holds all that matters.
    pub fn converted(&mut self, exprs: &mut Exprs, id: ExprId) -> Option<ExprId> {
        match exprs[id] {
            Expr::Unary(UnaryOp::Cast, whole) if exprs.ty(id).is_float() => {
                let short = self.shortened(exprs, whole)?;
                Some(exprs.cast(short, exprs.ty(id)))
            }
            // As in `(u as usize).min(width - 1)`, and the check of `table[u as usize]`.
            Expr::Binary(op @ (Min | Lt), whole, limit) => {
                let Expr::Unary(UnaryOp::Cast, float) = exprs[whole] else {
                    return None;
                };
                let is_float = exprs.ty(float).is_float();
                let limit = is_float.then(|| self.shortened(exprs, limit))??;
                let whole = exprs.cast(float, I32);
                let natural = exprs.with(Max, whole, 0);
                let short = exprs.binary(op, natural, limit);
                Some(exprs.cast(short, exprs.ty(id)))
            }
            _ => None,
        }
    }

    fn shortened(&mut self, exprs: &mut Exprs, whole: ExprId) -> Option<ExprId> {
        let fits = exprs.ty(whole) == U64 && self.oracle.tests(exprs, whole, Le, i32::MAX.into());
        fits.then(|| exprs.cast(whole, I32))
    }
}
