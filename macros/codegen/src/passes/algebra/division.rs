//! Quotients and remainders of positions by a launch's numbers, which cost a GPU twenty operations.

use super::{Algebra, Polynomial};
use crate::ir::BinaryOp::{self, *};
use crate::ir::{ExprId, Exprs};
use crate::passes::oracle::Origin;
use crate::passes::runs::WIDEST;

/// The greatest quotient that subtractions stand in for.
const MOST_LAPS: i128 = 3;

impl Algebra<'_> {
    /// Something cheaper with the same bits as `dividend op divisor`.
    pub(super) fn divided(
        &mut self,
        exprs: &mut Exprs,
        op: BinaryOp,
        dividend: ExprId,
        divisor: ExprId,
    ) -> Option<ExprId> {
        let ty = exprs.ty(dividend);
        if !ty.is_integer()
            || self.oracle.origin(exprs, dividend) != Origin::Position
            || self.oracle.origin(exprs, divisor) != Origin::Launch
        {
            return None;
        }
        let polynomial = self.polynomial(exprs, dividend);
        let dividend = polynomial.expr(exprs, ty);
        let quotient = exprs.binary(Div, dividend, divisor);
        if self.oracle.tests(exprs, quotient, Eq, 0) {
            return Some([exprs.constant(ty, 0), dividend][usize::from(op == Rem)]);
        }
        if !self.oracle.tests(exprs, dividend, Ge, 0) || !self.oracle.tests(exprs, divisor, Gt, 0) {
            return None;
        }
        let wrapped = (op == Rem).then(|| self.wrapped(exprs, dividend, divisor, quotient));
        (wrapped.flatten()).or_else(|| self.shared(exprs, op, polynomial, divisor))
    }

    /// The remainder of a dividend that passes at most one multiple of `divisor`, as on a torus.
    fn wrapped(
        &mut self,
        exprs: &mut Exprs,
        dividend: ExprId,
        divisor: ExprId,
        quotient: ExprId,
    ) -> Option<ExprId> {
        let (ty, laps) = (exprs.ty(dividend), self.oracle.range(exprs, quotient));
        let is_near = laps.high - laps.low <= 1 && laps.high <= MOST_LAPS;
        if !is_near
            || !self.oracle.tests(exprs, quotient, Ge, laps.low)
            || !self.oracle.tests(exprs, quotient, Le, laps.high)
        {
            return None;
        }
        let [first, last] = [laps.low, laps.high].map(|laps| {
            let whole = exprs.with(Mul, divisor, laps);
            let rest = exprs.binary(Sub, dividend, whole);
            let rest = self.polynomial(exprs, rest).expr(exprs, ty);
            exprs.cast(rest, ty.unsigned())
        });
        // Taking too much wraps to more than any remainder.
        let least = exprs.binary(Min, first, last);
        Some(exprs.cast(least, ty))
    }

    /// Neighbours within a run whose length divides `divisor` have one quotient, and neighbouring
    /// remainders. So it is with the row and the column of a flat id.
    fn shared(
        &mut self,
        exprs: &mut Exprs,
        op: BinaryOp,
        mut dividend: Polynomial,
        divisor: ExprId,
    ) -> Option<ExprId> {
        let (ty, most) = (
            exprs.ty(divisor),
            self.alignment(exprs, &dividend.terms, WIDEST),
        );
        let mut lens = (1..=most.ilog2()).rev().map(|power| 1 << power);
        let len = lens.find(|&len| self.oracle.divides(exprs, len, divisor))? as i128;
        let lane = dividend.offset.rem_euclid(len as i64);
        dividend.offset -= lane;
        let [run, runs] = [dividend.expr(exprs, ty), divisor].map(|it| exprs.with(Div, it, len));
        let result = exprs.binary(op, run, runs);
        if op == Div {
            return Some(result);
        }
        let first = exprs.with(Mul, result, len);
        Some(exprs.with(Add, first, lane.into()))
    }
}
