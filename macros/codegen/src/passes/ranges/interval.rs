//! Arithmetic on ranges of integers.

use crate::Scalar;
use crate::ir::{BinaryOp, evaluate};

/// The integers from `low` to `high`, both included. A `bool` is 0 or 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Interval {
    pub low: i128,
    pub high: i128,
}

impl Interval {
    pub const fn new(low: i128, high: i128) -> Self {
        Self { low, high }
    }

    pub const fn exactly(value: i128) -> Self {
        Self::new(value, value)
    }

    /// All values of `ty`. Floats are not tracked, and always have this interval.
    pub const fn all(ty: Scalar) -> Self {
        Self::new(ty.min_value(), ty.max_value())
    }

    pub fn single(self) -> Option<i128> {
        (self.low == self.high).then_some(self.low)
    }

    pub fn fits(self, ty: Scalar) -> bool {
        ty.min_value() <= self.low && self.high <= ty.max_value()
    }

    pub fn hull(self, other: Self) -> Self {
        Self::new(self.low.min(other.low), self.high.max(other.high))
    }

    /// `None` if they share nothing.
    pub fn meet(self, other: Self) -> Option<Self> {
        let both = Self::new(self.low.max(other.low), self.high.min(other.high));
        (both.low <= both.high).then_some(both)
    }

    /// What these integers become in `ty`.
    pub fn wrap(self, ty: Scalar) -> Self {
        let wrapped = |value| ty.value(ty.wrap(value));
        let (low, high) = (wrapped(self.low), wrapped(self.high));
        if Some(high - low) == self.high.checked_sub(self.low) {
            Self::new(low, high)
        } else {
            Self::all(ty)
        }
    }

    fn truth(always: bool, never: bool) -> Self {
        Self::new(always.into(), (always || !never).into())
    }

    /// For an operation that is monotonic in each operand.
    fn corners(self, other: Self, op: fn(i128, i128) -> Option<i128>) -> Option<Self> {
        let edge =
            |a| Some(Self::exactly(op(a, other.low)?).hull(Self::exactly(op(a, other.high)?)));
        Some(edge(self.low)?.hull(edge(self.high)?))
    }

    /// The results of `op` on these integers and `other`, all of type `ty`.
    pub fn apply(self, op: BinaryOp, other: Self, ty: Scalar) -> Self {
        use BinaryOp::*;
        let (a, b) = (self, other);
        let overflows = |op| match a.unwrapped(op, b, ty) {
            Some(exact) => Self::truth(false, exact.fits(ty)),
            None => Self::all(Scalar::Bool),
        };
        let singles = a.single().zip(b.single());
        if let Some(exact) = singles.and_then(|(a, b)| evaluate(op, a, b, ty)) {
            return Self::exactly(ty.value(ty.wrap(exact)));
        }
        match op {
            Eq => Self::truth(false, a.meet(b).is_none()),
            Ne => Self::truth(a.meet(b).is_none(), false),
            Lt => Self::truth(a.high < b.low, a.low >= b.high),
            Le => Self::truth(a.high <= b.low, a.low > b.high),
            Gt => b.apply(Lt, a, ty),
            Ge => b.apply(Le, a, ty),
            AddOverflows => overflows(Add),
            SubOverflows => overflows(Sub),
            MulOverflows => overflows(Mul),
            _ => a
                .unwrapped(op, b, ty)
                .map_or(Self::all(ty), |exact| exact.wrap(ty)),
        }
    }

    /// Bounds for those of these integers of which `op` with `right` makes one of `results`.
    pub fn given(self, op: BinaryOp, right: i128, results: Self, ty: Scalar) -> Option<Self> {
        use BinaryOp::*;
        let Self { low, high } = results;
        let exact = self.unwrapped(op, Self::exactly(right), ty);
        exact.filter(|it| it.fits(ty))?;
        let dividends = |divisor: i128| {
            let past = (high + 1).checked_mul(divisor)?;
            Some(Self::new(low.checked_mul(divisor)?, past - 1))
        };
        match op {
            Add => Some(Self::new(low - right, high - right)),
            Sub => Some(Self::new(low + right, high + right)),
            _ if right <= 0 || self.low < 0 => None,
            Mul => Some(Self::new(-(-low).div_euclid(right), high.div_euclid(right))),
            Div => dividends(right),
            Shr if right < ty.bits().into() => dividends(1 << right),
            Rem => Some(Self::new(
                self.low + (low - self.low % right).max(0),
                self.high - (self.high % right - high).max(0),
            )),
            _ => None,
        }
    }

    fn unwrapped(self, op: BinaryOp, other: Self, ty: Scalar) -> Option<Self> {
        use BinaryOp::*;
        let (a, b) = (self, other);
        let is_natural = a.low >= 0 && b.low >= 0;
        let is_amount = b.low >= 0 && b.high < ty.bits().into();
        let ones = || ((a.high.max(b.high) + 1) as u128).next_power_of_two() as i128 - 1;
        let limit = b.low.abs().max(b.high.abs()) - 1;
        match op {
            Add => Some(Self::new(a.low + b.low, a.high + b.high)),
            Sub => Some(Self::new(a.low - b.high, a.high - b.low)),
            Mul => a.corners(b, i128::checked_mul),
            Min => Some(Self::new(a.low.min(b.low), a.high.min(b.high))),
            Max => Some(Self::new(a.low.max(b.low), a.high.max(b.high))),
            Div | Rem if b.low <= 0 && 0 <= b.high => None,
            Div => a.corners(b, i128::checked_div),
            Rem if is_natural && a.high < b.low => Some(a),
            Rem => Some(Self::new(a.low.clamp(-limit, 0), a.high.clamp(0, limit))),
            Shl if is_amount => a.corners(b, |a, b| a.checked_mul(1 << b)),
            Shr if is_amount => a.corners(b, |a, b| Some(a >> b)),
            Shr => Some(a.hull(Self::exactly(0))),
            And if ty == Scalar::Bool => Some(Self::new(a.low & b.low, a.high & b.high)),
            And if is_natural => Some(Self::new(0, a.high.min(b.high))),
            And if b.low >= 0 => Some(Self::new(0, b.high)),
            Or if is_natural => Some(Self::new(a.low.max(b.low), ones())),
            Xor if is_natural => Some(Self::new(0, ones())),
            _ => None,
        }
    }
}

#[test]
fn a_result_rules_out_no_operand_that_gives_it() {
    use BinaryOp::*;
    let mut sharpened = 0;
    for ty in [Scalar::U8, Scalar::I8] {
        let points = [0, 1, 2, 7, 100, 127, 128, 255].map(|it| ty.value(it));
        let pairs = points
            .iter()
            .flat_map(|&a| points.map(|b| Interval::new(a, b)));
        let spans = Vec::from_iter(pairs.filter(|it| it.low <= it.high));
        let cases = [Add, Sub, Mul, Div, Rem, Shr].map(|op| points.map(|right| (op, right)));
        for &(op, right) in cases.as_flattened() {
            for (&operands, &results) in
                spans.iter().flat_map(|a| spans.iter().map(move |b| (a, b)))
            {
                let Some(bounds) = operands.given(op, right, results, ty) else {
                    continue;
                };
                for left in
                    (operands.low..=operands.high).filter(|&it| it < bounds.low || it > bounds.high)
                {
                    let result = Interval::exactly(left).apply(op, Interval::exactly(right), ty);
                    assert_eq!(result.meet(results), None, "{left} {op:?} {right}");
                    sharpened += 1;
                }
            }
        }
    }
    assert!(sharpened > 0);
}
