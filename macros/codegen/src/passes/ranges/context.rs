//! The ranges of expressions at one point of a kernel, given the conditions on the way there.

use super::interval::Interval;
use super::relations::{Counted, counted, is_within};
use super::{Bits, Known};
use crate::Scalar;
use crate::ir::{BinaryOp, Expr, ExprId, Exprs, UnaryOp};

/// A new condition sharpens an expression that was already seen down to this depth.
const REFRESH_DEPTH: usize = 8;
/// Launches are planned on the user's stack.
const DEEPEST: usize = 64;
/// The most selects around an arm that is still evaluated under its condition.
const SELECT_DEPTH: usize = 3;

#[derive(Clone, Copy)]
struct Entry {
    range: Interval,
    /// Which conditions it took into account.
    epoch: usize,
    /// An expression that is greater.
    below: Option<ExprId>,
}

/// A point to come back to when a block ends.
#[derive(Clone, Copy)]
pub struct Mark {
    changes: usize,
    epoch: usize,
}

pub struct Context<'a> {
    exprs: &'a Exprs,
    known: Option<&'a Known<'a>>,
    telling_inputs: &'a [usize],
    entries: Vec<Option<Entry>>,
    undo: Vec<(ExprId, Option<Entry>)>,
    epoch: usize,
    epochs: usize,
    selects: usize,
    /// Once it is spent, each expression is evaluated at most once in a block.
    fuel: usize,
    /// The 64-bit integers that do not fit 32 bits everywhere that they matter.
    pub wide: Bits,
    abandoned: Bits,
}

impl<'a> Context<'a> {
    pub fn new(
        exprs: &'a Exprs,
        known: Option<&'a Known<'a>>,
        telling_inputs: &'a [usize],
    ) -> Self {
        Self {
            exprs,
            known,
            telling_inputs,
            entries: vec![None; exprs.len()],
            undo: Vec::new(),
            epoch: 1,
            epochs: 1,
            selects: 0,
            fuel: 4096 + 32 * exprs.len(),
            wide: Bits::default(),
            abandoned: Bits::default(),
        }
    }

    pub fn mark(&self) -> Mark {
        Mark {
            changes: self.undo.len(),
            epoch: self.epoch,
        }
    }

    pub fn restore(&mut self, mark: Mark) {
        for (expr, old) in self.undo.drain(mark.changes..).rev() {
            self.entries[expr.index()] = old;
        }
        self.epoch = mark.epoch;
    }

    fn set(&mut self, expr: ExprId, entry: Entry) {
        self.undo
            .push((expr, self.entries[expr.index()].replace(entry)));
    }

    /// Gives a value its range, and perhaps a greater expression.
    pub fn define(&mut self, expr: ExprId, range: Interval, below: Option<ExprId>) {
        self.set(
            expr,
            Entry {
                range,
                epoch: 0,
                below,
            },
        );
    }

    /// Bounds the item of a loop whose `counter` stays below `count`, if it goes through a range.
    pub fn count_off(&mut self, counter: ExprId, count: ExprId) {
        if let Some(Counted {
            item,
            start,
            end,
            is_inclusive,
        }) = counted(self.exprs, counter, count)
        {
            let (low, high) = (
                self.range(start).low,
                self.range(end).high - i128::from(!is_inclusive),
            );
            self.define(
                item,
                Interval::new(low, high.max(low)),
                (!is_inclusive).then_some(end),
            );
        }
    }

    pub fn range(&mut self, expr: ExprId) -> Interval {
        self.evaluate(expr, 0)
    }

    /// Notes that `expr` matters here.
    pub fn visit(&mut self, expr: ExprId) {
        self.range(expr);
    }

    fn evaluate(&mut self, expr: ExprId, depth: usize) -> Interval {
        let (ty, old) = (self.exprs.ty(expr), self.entries[expr.index()]);
        let is_lazy = depth >= REFRESH_DEPTH || self.fuel == 0;
        // A value's entry comes from its statement, so it has not been through here.
        if let Some(old) = old.filter(|old| old.epoch == self.epoch || is_lazy && old.epoch != 0) {
            return old.range;
        }
        if depth >= DEEPEST {
            self.abandon(expr);
            return Interval::all(ty);
        }
        self.fuel = self.fuel.saturating_sub(1);
        let fresh = self.compute(expr, ty, depth + 1);
        let range = old.map_or(fresh, |old| fresh.meet(old.range).unwrap_or(old.range));
        if ty.is_integer() && ty.bits() == 64 && !range.fits(Scalar::integer(32, ty.is_signed())) {
            self.wide.insert(expr.index());
        }
        let (epoch, below) = (self.epoch, old.and_then(|old| old.below));
        self.set(
            expr,
            Entry {
                range,
                epoch,
                below,
            },
        );
        range
    }

    /// Nothing may be narrowed in what is not looked at.
    fn abandon(&mut self, expr: ExprId) {
        let mut pending = vec![expr];
        while let Some(expr) = pending.pop() {
            if !self.abandoned.contains(expr.index()) {
                self.abandoned.insert(expr.index());
                self.wide.insert(expr.index());
                pending.extend(self.exprs[expr].operands());
            }
        }
    }

    fn compute(&mut self, expr: ExprId, ty: Scalar, depth: usize) -> Interval {
        let (exprs, all) = (self.exprs, Interval::all(ty));
        let range = match exprs[expr] {
            Expr::Constant(bits) => Interval::exactly(ty.value(bits)),
            Expr::Input(input) if self.telling_inputs.binary_search(&input.index()).is_err() => all,
            Expr::Input(input) => self.known.map_or(all, |known| {
                Interval::exactly(ty.value(known.inputs[input.index()]))
            }),
            // The end of the grid is a `usize` too.
            Expr::Id(axis) => self.known.map_or(Interval::new(0, all.high - 1), |known| {
                let first = known.offset[axis] as i128;
                Interval::new(first, first + known.extents[axis] as i128 - 1)
            }),
            Expr::Value(_) => all,
            Expr::Unary(op, operand) => {
                let Interval { low, high } = self.evaluate(operand, depth);
                match op {
                    _ if exprs.ty(operand).is_float() => all,
                    UnaryOp::Neg => Interval::new(-high, -low).wrap(ty),
                    UnaryOp::Not => Interval::new(!high, !low).wrap(ty),
                    UnaryOp::Cast => Interval::new(low, high).wrap(ty),
                    UnaryOp::LocalId(_) => Interval::new(0, high.max(1) - 1),
                    _ => all,
                }
            }
            Expr::Binary(op, left, right) => {
                let (a, b) = (self.evaluate(left, depth), self.evaluate(right, depth));
                match op {
                    _ if exprs.ty(left).is_float() => all,
                    BinaryOp::Lt | BinaryOp::Le if self.is_below(left, right) => {
                        Interval::exactly(1)
                    }
                    BinaryOp::Ge if self.is_below(left, right) => Interval::exactly(0),
                    BinaryOp::Le if self.is_sum_from(left, right, depth) => Interval::exactly(1),
                    BinaryOp::Gt if self.is_sum_from(left, right, depth) => Interval::exactly(0),
                    BinaryOp::Sub if a.low < b.high && self.is_at_most(right, left, depth) => {
                        Interval::new(0, (a.high - b.low).max(0))
                    }
                    BinaryOp::SubOverflows if self.is_at_most(right, left, depth) => {
                        Interval::exactly(0)
                    }
                    _ => a.apply(op, b, exprs.ty(left)),
                }
            }
            Expr::Select(condition, yes, no) => {
                self.select(condition, [yes, no], depth).unwrap_or(all)
            }
            Expr::Call(name, ref operands) => {
                for &operand in operands {
                    self.evaluate(operand, depth);
                }
                match name {
                    "clz" | "popcount" => Interval::new(0, exprs.ty(operands[0]).bits().into()),
                    _ => all,
                }
            }
        };
        if ty.is_float() { all } else { range }
    }

    fn select(&mut self, condition: ExprId, arms: [ExprId; 2], depth: usize) -> Option<Interval> {
        let decided = self.evaluate(condition, depth).single();
        let refines = decided.is_none() && self.selects < SELECT_DEPTH && self.fuel > 0;
        let ranges = [(arms[0], true), (arms[1], false)].map(|(arm, holds)| {
            if !refines {
                return (decided != Some((!holds).into())).then(|| self.evaluate(arm, depth));
            }
            let mark = self.mark();
            self.selects += 1;
            let range = self
                .constrain(condition, holds, depth)
                .then(|| self.evaluate(arm, depth));
            self.selects -= 1;
            self.restore(mark);
            range
        });
        ranges.into_iter().flatten().reduce(Interval::hull)
    }

    fn is_below(&self, small: ExprId, large: ExprId) -> bool {
        let Some(Entry {
            below: Some(bound), ..
        }) = self.entries[small.index()]
        else {
            return false;
        };
        let is_least = matches!(self.exprs[bound], Expr::Binary(BinaryOp::Min, a, b) if a == large || b == large);
        bound == large || is_least
    }

    /// Whether their form, a loop's bound or a condition on the way orders these, which must be unsigned.
    fn is_at_most(&mut self, small: ExprId, large: ExprId, depth: usize) -> bool {
        let is_part = match self.exprs[small] {
            Expr::Binary(BinaryOp::Rem | BinaryOp::Div, a, b) if a == large => {
                self.evaluate(b, depth).low > 0
            }
            Expr::Binary(BinaryOp::And | BinaryOp::Min, a, b) => a == large || b == large,
            _ => false,
        };
        let (exprs, entry) = (self.exprs, |expr: ExprId| self.entries[expr.index()]);
        let is = |op, a, b, truth| {
            let test = exprs.find(&Expr::Binary(op, a, b), Scalar::Bool);
            (test.and_then(entry)).is_some_and(|it| it.range == Interval::exactly(truth))
        };
        let below = entry(small).and_then(|it| it.below);
        !exprs.ty(small).is_signed()
            && (is_part
                || below.is_some_and(|it| is_within(exprs, it, large, 1))
                || is(BinaryOp::Le, small, large, 1)
                || is(BinaryOp::Ge, large, small, 1)
                || is(BinaryOp::Gt, small, large, 0)
                || is(BinaryOp::Lt, large, small, 0))
    }

    /// Whether `end` is `start` plus a length, without wrapping, as the ends of a slice are.
    fn is_sum_from(&mut self, start: ExprId, end: ExprId, depth: usize) -> bool {
        if let Expr::Binary(BinaryOp::Sub, from, len) = self.exprs[start]
            && from == end
        {
            let (to, len) = (self.evaluate(end, depth), self.evaluate(len, depth));
            return len.low >= 0 && to.low - len.high >= self.exprs.ty(end).min_value();
        }
        let len = match self.exprs[end] {
            Expr::Binary(BinaryOp::Add, a, len) | Expr::Binary(BinaryOp::Add, len, a)
                if a == start =>
            {
                len
            }
            _ => return false,
        };
        let (from, len) = (self.evaluate(start, depth), self.evaluate(len, depth));
        len.low >= 0 && from.high + len.high <= self.exprs.ty(end).max_value()
    }

    /// Takes `condition` to be `holds` from here on. Returns whether it can be.
    pub fn assume(&mut self, condition: ExprId, holds: bool) -> bool {
        self.constrain(condition, holds, 0)
    }

    fn constrain(&mut self, condition: ExprId, holds: bool, depth: usize) -> bool {
        if let Some(known) = self.evaluate(condition, depth).single() {
            return known == holds.into();
        }
        self.confine(condition, Interval::exactly(holds.into()), None, depth);
        if depth >= DEEPEST {
            return true;
        }
        use BinaryOp::*;
        let depth = depth + 1;
        match self.exprs[condition] {
            Expr::Unary(UnaryOp::Not, inner) => self.constrain(inner, !holds, depth),
            Expr::Binary(op @ (And | Or), a, b) if holds == (op == And) => {
                self.constrain(a, holds, depth) && self.constrain(b, holds, depth)
            }
            Expr::Binary(op, a, b) if !self.exprs.ty(a).is_float() => {
                match if holds { Some(op) } else { op.negated() } {
                    Some(Lt) => self.order(a, b, 1, depth),
                    Some(Le) => self.order(a, b, 0, depth),
                    Some(Gt) => self.order(b, a, 1, depth),
                    Some(Ge) => self.order(b, a, 0, depth),
                    Some(Eq) => self.order(a, b, 0, depth) && self.order(b, a, 0, depth),
                    Some(Ne) => self.differ(a, b, depth),
                    _ => true,
                }
            }
            _ => true,
        }
    }

    /// Takes `small + gap <= large` to hold.
    fn order(&mut self, small: ExprId, large: ExprId, gap: i128, depth: usize) -> bool {
        let (a, b) = (self.evaluate(small, depth), self.evaluate(large, depth));
        self.confine(
            small,
            Interval::new(a.low, b.high - gap),
            (gap > 0).then_some(large),
            depth,
        ) && self.confine(large, Interval::new(a.low + gap, b.high), None, depth)
    }

    fn differ(&mut self, a: ExprId, b: ExprId, depth: usize) -> bool {
        match (self.evaluate(a, depth), self.evaluate(b, depth)) {
            (left, right) if left.high <= right.low => self.order(a, b, 1, depth),
            (left, right) if right.high <= left.low => self.order(b, a, 1, depth),
            _ => true,
        }
    }

    /// Takes `expr` to be within `bounds`, and so for what it is simply made of.
    fn confine(
        &mut self,
        expr: ExprId,
        bounds: Interval,
        below: Option<ExprId>,
        depth: usize,
    ) -> bool {
        let Some(range) = self.evaluate(expr, depth).meet(bounds) else {
            return false;
        };
        let below = below.or(self.entries[expr.index()].and_then(|entry| entry.below));
        self.epochs += 1;
        let epoch = std::mem::replace(&mut self.epoch, self.epochs);
        self.set(
            expr,
            Entry {
                range,
                epoch,
                below,
            },
        );

        let ty = self.exprs.ty(expr);
        let (operand, bounds) = match self.exprs[expr] {
            _ if depth >= DEEPEST || !ty.is_integer() => return true,
            Expr::Unary(UnaryOp::Cast, operand) if self.exprs.ty(operand).is_integer() => {
                let is_exact = self.evaluate(operand, depth + 1).fits(ty);
                (operand, is_exact.then_some(range))
            }
            Expr::Binary(op, left, right) => {
                let (a, b) = (
                    self.evaluate(left, depth + 1),
                    self.evaluate(right, depth + 1),
                );
                match (a.single(), b.single()) {
                    (_, Some(b)) => (left, a.given(op, b, range, ty)),
                    (Some(a), _) if matches!(op, BinaryOp::Add | BinaryOp::Mul) => {
                        (right, b.given(op, a, range, ty))
                    }
                    _ => return true,
                }
            }
            _ => return true,
        };
        bounds.is_none_or(|bounds| self.confine(operand, bounds, None, depth + 1))
    }
}
