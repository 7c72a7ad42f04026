//! Does 64-bit arithmetic in 32 bits, which is all that a GPU has in hardware.
//!
//! The low half of a sum, difference, product or bitwise result follows from the low halves of the
//! operands. So does any other result if the operands fit 32 bits. A result that fits is its low
//! half, extended.

use super::ranges::Bits;
use crate::Scalar;
use crate::ir::{BinaryOp, Expr, ExprId, Exprs, Handle, Kernel, StmtKind, UnaryOp, walk_mut};

/// Each 64-bit integer expression outside `wide` fits 32 bits wherever it matters.
pub fn narrow(kernel: &mut Kernel, wide: &Bits) {
    let count = kernel.exprs.len();
    let mut body = std::mem::take(&mut kernel.body);
    let mut pass = Narrow {
        wide,
        counters: vec![None; kernel.values.len()],
        full: Vec::with_capacity(count),
        low: Vec::with_capacity(count),
    };
    walk_mut(&mut body, &mut |stmt| {
        if let StmtKind::For {
            counter,
            start,
            end,
            ..
        } = &mut stmt.kind
            && pass.fits(&kernel.exprs, *start)
            && pass.fits(&kernel.exprs, *end)
        {
            let (value, expr) = kernel.fresh_value(half(kernel.exprs.ty(*start)));
            pass.counters[std::mem::replace(counter, value).index()] = Some(expr);
        }
    });
    (0..count).for_each(|index| pass.add(&mut kernel.exprs, Handle::at(index)));

    walk_mut(&mut body, &mut |stmt| {
        let exprs = &kernel.exprs;
        let shortened = match stmt.kind {
            StmtKind::For { start, end, .. }
                if pass.fits(exprs, start) && pass.fits(exprs, end) =>
            {
                2
            }
            StmtKind::Name { expr, .. } => usize::from(pass.fits(exprs, expr)),
            ref other => other
                .access()
                .map_or(0, |(_, index)| pass.fits(exprs, index).into()),
        };
        // An index, or the ends of a `for`, come first.
        for (place, expr) in stmt.kind.exprs_mut().enumerate() {
            *expr = if place < shortened {
                &pass.low
            } else {
                &pass.full
            }[expr.index()];
        }
    });
    kernel.body = body;
}

fn is_long(ty: Scalar) -> bool {
    matches!(ty, Scalar::U64 | Scalar::I64)
}

fn half(ty: Scalar) -> Scalar {
    Scalar::integer(32, ty.is_signed())
}

struct Narrow<'a> {
    wide: &'a Bits,
    /// For each counter that is now short, its replacement.
    counters: Vec<Option<ExprId>>,
    /// For each expression, one with the same bits.
    full: Vec<ExprId>,
    /// For each 64-bit integer, its low half. For anything else, the same as in `full`.
    low: Vec<ExprId>,
}

impl Narrow<'_> {
    fn fits(&self, exprs: &Exprs, id: ExprId) -> bool {
        is_long(exprs.ty(id)) && !self.wide.contains(id.index())
    }

    fn add(&mut self, exprs: &mut Exprs, id: ExprId) {
        let (expr, ty) = (exprs[id].clone(), exprs.ty(id));
        let operands_fit = expr.operands().all(|operand| self.fits(exprs, operand));
        let on_halves = expr.map(|operand| self.low[operand.index()]);
        use BinaryOp::*;
        let low = match expr {
            Expr::Value(value) => self.counters[value.index()],
            _ if !is_long(ty) => None,
            Expr::Unary(UnaryOp::Cast, from) if exprs.ty(from).is_float() => None,
            Expr::Unary(UnaryOp::Cast | UnaryOp::Neg | UnaryOp::Not, _)
            | Expr::Binary(Add | Sub | Mul | And | Or | Xor, ..)
            | Expr::Select(..) => Some(exprs.add(on_halves.clone(), half(ty))),
            Expr::Binary(Shl | Shr, _, amount) if !matches!(exprs.bits(amount), Some(0..32)) => {
                None
            }
            Expr::Binary(op, ..) if op == Shl || operands_fit => {
                Some(exprs.add(on_halves.clone(), half(ty)))
            }
            _ => None,
        };
        let full = match (&expr, low) {
            (Expr::Value(_), Some(low)) => exprs.cast(low, ty),
            (_, Some(low)) if self.fits(exprs, id) => exprs.cast(low, ty),
            (Expr::Binary(Eq | Ne | Lt | Le | Gt | Ge, ..) | Expr::Unary(UnaryOp::Cast, _), _)
                if operands_fit =>
            {
                exprs.add(on_halves, ty)
            }
            _ => exprs.add(expr.map(|operand| self.full[operand.index()]), ty),
        };
        let low = low.unwrap_or_else(|| {
            if is_long(ty) {
                exprs.cast(full, half(ty))
            } else {
                full
            }
        });
        self.full.push(full);
        self.low.push(low);
    }
}
