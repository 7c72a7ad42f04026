//! Integers as sums of products, in which it shows which indices are equal or neighbours.

mod conversion;
mod division;

use rustc_hash::FxHashMap;

use super::oracle::{Oracle, Origin};
use crate::Scalar;
use crate::ir::{BinaryOp, Expr, ExprId, Exprs, UnaryOp};

const MOST_TERMS: usize = 12;
const MOST_FACTORS: usize = 4;

/// Expressions that are not taken apart, in order.
type Product = [Option<ExprId>; MOST_FACTORS];
/// Products in order, each with a coefficient other than 0.
pub type Terms = Vec<(Product, i64)>;

/// `offset + sum(coefficient * product)`, wrapping as the type of its expression does.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Polynomial {
    pub terms: Terms,
    pub offset: i64,
}

impl Polynomial {
    pub fn atom(expr: ExprId) -> Self {
        let mut product = Product::default();
        product[MOST_FACTORS - 1] = Some(expr);
        Self {
            terms: vec![(product, 1)],
            offset: 0,
        }
    }

    /// The offset is a term without factors.
    fn all_terms(&self) -> impl Iterator<Item = (Product, i64)> {
        let offset = (self.offset != 0).then_some((Product::default(), self.offset));
        self.terms.iter().copied().chain(offset)
    }

    fn sum(mut all: Terms, ty: Scalar) -> Option<Self> {
        all.sort_unstable();
        let (mut sum, signed) = (Self::default(), Scalar::integer(ty.bits(), true));
        for like in all.chunk_by(|a, b| a.0 == b.0) {
            let total: i128 = like.iter().map(|term| i128::from(term.1)).sum();
            match (like[0].0, signed.value(signed.wrap(total)) as i64) {
                (_, 0) => {}
                ([.., None], total) => sum.offset = total,
                term => sum.terms.push(term),
            }
        }
        (sum.terms.len() <= MOST_TERMS).then_some(sum)
    }

    fn plus(&self, sign: i64, other: &Self, ty: Scalar) -> Option<Self> {
        let others = other.all_terms().map(|(it, n)| (it, n.wrapping_mul(sign)));
        Self::sum(self.all_terms().chain(others).collect(), ty)
    }

    fn times(&self, other: &Self, ty: Scalar) -> Option<Self> {
        let mut all = Terms::new();
        for (left, m) in self.all_terms() {
            for (right, n) in other.all_terms() {
                let mut factors = [left, right].concat();
                factors.sort_unstable();
                let (unused, product) = factors.split_last_chunk()?;
                if unused.iter().any(Option::is_some) {
                    return None;
                }
                all.push((*product, m.wrapping_mul(n)));
            }
        }
        Self::sum(all, ty)
    }

    /// What `atom` is multiplied by, in the terms that have it.
    pub fn coefficient(&self, atom: ExprId, ty: Scalar) -> Option<Self> {
        let terms = self.terms.iter().filter_map(|&(mut product, coefficient)| {
            *product.iter_mut().find(|it| **it == Some(atom))? = None;
            product.sort_unstable();
            Some((product, coefficient))
        });
        Self::sum(terms.collect(), ty)
    }

    /// The one expression of type `ty` for all that are equal to it.
    pub fn expr(&self, exprs: &mut Exprs, ty: Scalar) -> ExprId {
        let mut sum = exprs.constant(ty, 0);
        // Subtracting last keeps partial sums from wrapping, which would hide their range.
        for op in [BinaryOp::Add, BinaryOp::Sub] {
            for (product, coefficient) in self.all_terms() {
                if (coefficient > 0) == (op == BinaryOp::Add) {
                    let mut term = exprs.constant(ty, 1);
                    for factor in product.into_iter().flatten() {
                        let factor = exprs.cast(factor, ty);
                        term = exprs.binary(BinaryOp::Mul, term, factor);
                    }
                    let size = exprs.integer(ty, coefficient.unsigned_abs().into());
                    term = exprs.binary(BinaryOp::Mul, term, size);
                    sum = exprs.binary(op, sum, term);
                }
            }
        }
        sum
    }
}

/// Simplifies integers with what an [`Oracle`] knows.
pub struct Algebra<'a> {
    pub oracle: Oracle<'a>,
    polynomials: FxHashMap<ExprId, Polynomial>,
}

impl<'a> Algebra<'a> {
    pub fn new(oracle: Oracle<'a>) -> Self {
        Self {
            oracle,
            polynomials: FxHashMap::default(),
        }
    }

    pub fn polynomial(&mut self, exprs: &mut Exprs, id: ExprId) -> Polynomial {
        if let Some(known) = self.polynomials.get(&id) {
            return known.clone();
        }
        let found = self.take_apart(exprs, id);
        let found = found.unwrap_or_else(|| Polynomial::atom(id));
        self.polynomials.insert(id, found.clone());
        found
    }

    fn take_apart(&mut self, exprs: &mut Exprs, id: ExprId) -> Option<Polynomial> {
        use BinaryOp::*;
        let ty = exprs.ty(id);
        match exprs[id] {
            Expr::Constant(bits) => Polynomial::sum(vec![(Product::default(), bits as i64)], ty),
            Expr::Binary(op @ (Add | Sub | Mul), a, b) => {
                let [a, b] = [a, b].map(|it| self.polynomial(exprs, it));
                match op {
                    Mul => a.times(&b, ty),
                    _ => a.plus(if op == Add { 1 } else { -1 }, &b, ty),
                }
            }
            Expr::Binary(Shl, a, amount) => {
                let factor = Polynomial {
                    terms: Terms::new(),
                    offset: 1 << (exprs.bits(amount)? % u64::from(ty.bits())),
                };
                self.polynomial(exprs, a).times(&factor, ty)
            }
            Expr::Unary(UnaryOp::Cast, inner) if exprs.ty(inner).is_integer() => {
                let (from, polynomial) = (exprs.ty(inner), self.polynomial(exprs, inner));
                if from.bits() >= ty.bits() {
                    return Polynomial::sum(polynomial.all_terms().collect(), ty);
                }
                let is_exact = self.oracle.origin(exprs, inner) < Origin::Data && {
                    let wide = polynomial.expr(exprs, Scalar::I64);
                    self.oracle.range(exprs, wide).fits(from)
                        && self.oracle.tests(exprs, wide, Ge, from.min_value())
                        && self.oracle.tests(exprs, wide, Le, from.max_value())
                };
                Some(match is_exact {
                    true => polynomial,
                    false => Polynomial::atom(inner),
                })
            }
            _ => None,
        }
    }

    /// The greatest power of two up to `most` that divides all of `terms`.
    pub fn alignment(&mut self, exprs: &mut Exprs, terms: &Terms, most: usize) -> usize {
        terms.iter().fold(most, |most, (product, coefficient)| {
            let mut known = 1 << (coefficient | most as i64).trailing_zeros();
            for &factor in product.iter().flatten() {
                if self.oracle.origin(exprs, factor) == Origin::Launch {
                    let mut powers = (1..=(most / known).ilog2()).rev().map(|it| 1 << it);
                    let found = powers.find(|&it| self.oracle.divides(exprs, it, factor));
                    known *= found.unwrap_or(1);
                }
            }
            known
        })
    }

    /// Like [`Exprs::add`], and drops the clamps, comparisons and divisions of positions that are
    /// decided.
    pub fn add(&mut self, exprs: &mut Exprs, expr: Expr, ty: Scalar) -> ExprId {
        use BinaryOp::*;
        let id = exprs.add(expr, ty);
        if let Some(shorter) = self.converted(exprs, id) {
            return shorter;
        }
        if let Expr::Binary(op @ (Div | Rem), dividend, divisor) = exprs[id] {
            return self.divided(exprs, op, dividend, divisor).unwrap_or(id);
        }
        let Expr::Binary(op @ (Min | Max | Eq | Ne | Lt | Le | Gt | Ge), a, b) = exprs[id] else {
            return id;
        };
        let ty = exprs.ty(a);
        if !ty.is_integer() || self.oracle.origin(exprs, id) != Origin::Position {
            return id;
        }
        let [a, b] = [a, b].map(|it| self.polynomial(exprs, it).expr(exprs, ty));
        if op.is_test() {
            let test = self.compared(exprs, op, a, b);
            return self.oracle.decided(exprs, test);
        }
        for (small, large) in [(a, b), (b, a)] {
            let is_ordered = self.compared(exprs, Le, small, large);
            if self.oracle.holds(exprs, is_ordered) {
                return if op == Min { small } else { large };
            }
        }
        exprs.binary(op, a, b)
    }

    /// `a op b`, as a test of their difference if that is the same for all ids.
    fn compared(&mut self, exprs: &mut Exprs, op: BinaryOp, a: ExprId, b: ExprId) -> ExprId {
        let (ty, test) = (exprs.ty(a), exprs.binary(op, a, b));
        if self.oracle.range(exprs, test).single().is_some() {
            return test;
        }
        let signed = Scalar::integer(ty.bits(), true);
        let difference = exprs.binary(BinaryOp::Sub, a, b);
        let difference = self.polynomial(exprs, difference).expr(exprs, signed);
        // In the middle half of their type, or the lower one, they differ by what `signed` holds.
        let is_exact = self.oracle.origin(exprs, difference) == Origin::Launch
            && [a, b].into_iter().all(|it| {
                self.oracle
                    .tests(exprs, it, BinaryOp::Ge, ty.min_value() / 2)
                    && self
                        .oracle
                        .tests(exprs, it, BinaryOp::Le, ty.max_value() / 2)
            });
        match is_exact {
            true => exprs.with(op, difference, 0),
            false => test,
        }
    }
}
