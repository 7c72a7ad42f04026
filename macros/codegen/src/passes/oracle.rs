//! Answers questions about one launch, and notes the answers that a variant relies on.
//!
//! It knows the launch's inputs and the bounds of ids and counters, and nothing of the path to a
//! statement. So an answer holds wherever its values are in scope, and can be asked again for
//! another launch without the kernel's statements.

use super::ranges::Interval;
use crate::ir::{BinaryOp, Expr, ExprId, Exprs, UnaryOp};
use crate::sorted::{SortedMap, SortedSet};

/// Premises are checked on the user's stack.
const DEEPEST: usize = 48;

/// What an expression is made of. Each kind includes those before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Origin {
    /// Constants and inputs.
    Launch,
    /// Ids and counters.
    Position,
    /// Anything.
    Data,
}

/// What a variant takes to be true of its launches.
#[derive(Clone, Debug, Default)]
pub struct Premises {
    /// For some values, an expression that is no greater and one that is greater.
    bounds: SortedMap<ExprId, [ExprId; 2]>,
    held: SortedSet<ExprId>,
    /// What would have made the variant faster.
    missed: SortedSet<ExprId>,
}

/// How a variant suits a launch.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Fit {
    Wrong,
    /// One that is made for the launch would be faster.
    Right,
    Best,
}

impl Premises {
    /// `exprs` are those of the variant, and `inputs` are as for [`Oracle::new`].
    pub fn fit(&self, exprs: &Exprs, inputs: &[Option<u64>]) -> Fit {
        let mut oracle = Oracle::new(inputs);
        oracle.premises.bounds = self.bounds.clone();
        let mut holds = |condition: &ExprId| oracle.range(exprs, *condition).low == 1;
        match self.held.keys().all(&mut holds) {
            false => Fit::Wrong,
            true if self.missed.keys().any(holds) => Fit::Right,
            true => Fit::Best,
        }
    }
}

pub struct Oracle<'a> {
    inputs: &'a [Option<u64>],
    known: Vec<Option<(Interval, Origin)>>,
    pub premises: Premises,
}

impl<'a> Oracle<'a> {
    /// Inputs that are `None`, or past the end, may be anything.
    pub fn new(inputs: &'a [Option<u64>]) -> Self {
        Self {
            inputs,
            known: Vec::new(),
            premises: Premises::default(),
        }
    }

    /// For hints only: nothing is noted.
    pub fn inputs(&self) -> &'a [Option<u64>] {
        self.inputs
    }

    /// Takes a new value to lie in `start..end`.
    pub fn bound(&mut self, exprs: &Exprs, value: ExprId, start: ExprId, end: ExprId) {
        if self.origin(exprs, start).max(self.origin(exprs, end)) < Origin::Data {
            self.premises.bounds.insert(value, [start, end]);
        }
    }

    /// Whether `value` lies between constants, as the counter of a loop that can be unrolled does.
    pub fn has_fixed_bounds(&self, exprs: &Exprs, value: ExprId) -> bool {
        let bounds = self.premises.bounds.get(&value);
        bounds.is_some_and(|ends| ends.iter().all(|&end| exprs.bits(end).is_some()))
    }

    pub fn origin(&mut self, exprs: &Exprs, expr: ExprId) -> Origin {
        self.look(exprs, expr, 0).1
    }

    /// A hint only: nothing is noted.
    pub fn range(&mut self, exprs: &Exprs, expr: ExprId) -> Interval {
        self.look(exprs, expr, 0).0
    }

    /// Whether `condition` is always true. If so the variant may rely on it.
    pub fn holds(&mut self, exprs: &Exprs, condition: ExprId) -> bool {
        let holds = self.range(exprs, condition).low == 1;
        if holds && exprs.bits(condition).is_none() {
            self.premises.held.add(condition);
        }
        holds
    }

    /// Whether `left op right` always holds, for a constant `right`.
    pub fn tests(&mut self, exprs: &mut Exprs, left: ExprId, op: BinaryOp, right: i128) -> bool {
        let condition = exprs.with(op, left, right);
        self.holds(exprs, condition)
    }

    /// Whether `expr` is a multiple of a power of two. If not, a launch where it is deserves a
    /// variant of its own.
    pub fn divides(&mut self, exprs: &mut Exprs, factor: usize, expr: ExprId) -> bool {
        let rest = exprs.with(BinaryOp::And, expr, factor as i128 - 1);
        let condition = exprs.with(BinaryOp::Eq, rest, 0);
        let holds = self.holds(exprs, condition);
        if !holds && self.origin(exprs, expr) == Origin::Launch {
            self.premises.missed.add(condition);
        }
        holds
    }

    /// `condition`, or the constant that it always is.
    pub fn decided(&mut self, exprs: &mut Exprs, condition: ExprId) -> ExprId {
        let Some(truth) = self.range(exprs, condition).single() else {
            return condition;
        };
        let premise = if truth == 1 {
            condition
        } else {
            exprs.not(condition)
        };
        match self.holds(exprs, premise) {
            true => exprs.bool(truth == 1),
            false => condition,
        }
    }

    fn look(&mut self, exprs: &Exprs, id: ExprId, depth: usize) -> (Interval, Origin) {
        if let Some(&Some(known)) = self.known.get(id.index()) {
            return known;
        }
        let ty = exprs.ty(id);
        if depth >= DEEPEST || ty.is_float() {
            return (Interval::all(ty), Origin::Data);
        }
        let (mut origin, mut ranges) = (Origin::Launch, [Interval::exactly(0); 3]);
        let bounds = self.premises.bounds.get(&id).copied();
        let operands = exprs[id].operands().chain(bounds.into_iter().flatten());
        for (operand, range) in operands.zip(&mut ranges) {
            let (own, from) = self.look(exprs, operand, depth + 1);
            (*range, origin) = (own, origin.max(from));
        }
        let [a, b, c] = ranges;
        let is_of_integers = exprs[id].operands().all(|it| !exprs.ty(it).is_float());
        let range = match exprs[id] {
            _ if !is_of_integers => None,
            Expr::Constant(bits) => Some(Interval::exactly(ty.value(bits))),
            Expr::Input(input) => Some(match self.inputs.get(input.index()) {
                Some(&Some(bits)) => Interval::exactly(ty.value(ty.wrap(bits.into()))),
                _ => Interval::all(ty),
            }),
            // Where the bounds hold nothing, no code runs that could be wrong.
            Expr::Value(_) if bounds.is_some() => {
                origin = Origin::Position;
                Some(Interval::new(a.low, a.low.max(b.high - 1)))
            }
            Expr::Unary(UnaryOp::Cast, _) => Some(a.wrap(ty)),
            Expr::Unary(UnaryOp::Neg, _) => Some(Interval::new(-a.high, -a.low).wrap(ty)),
            Expr::Unary(UnaryOp::Not, _) => Some(Interval::new(!a.high, !a.low).wrap(ty)),
            Expr::Binary(op, left, _) => Some(a.apply(op, b, exprs.ty(left))),
            Expr::Select(..) => Some(match a.single() {
                Some(0) => c,
                Some(_) => b,
                None => b.hull(c),
            }),
            _ => None,
        };
        let known = range.map_or((Interval::all(ty), Origin::Data), |it| (it, origin));
        self.known.resize(exprs.len(), None);
        *self.known[id.index()].insert(known)
    }
}
