//! The methods of signed integers.

use std::ops::Neg;

use typecl_macros::builtin;

use super::Int;
use super::arithmetic::{checked, saturated, square_root, strict};
use crate::witness::{Operator, op};

/// A bound for generic code over the signed integers.
#[builtin(i8, i16, i32, i64, isize)]
pub trait Signed: Int + Neg<Output = Self> + Operator<op::Neg, ()> {
    fn abs(self) -> Self {
        if self < Self::ZERO { -self } else { self }
    }

    fn wrapping_abs(self) -> Self {
        intrinsic!(max(self, intrinsic!(neg(self))))
    }

    fn overflowing_abs(self) -> (Self, bool) {
        (self.wrapping_abs(), self == Self::MIN)
    }

    fn checked_abs(self) -> Option<Self> {
        checked(self.overflowing_abs())
    }

    fn strict_abs(self) -> Self {
        strict(self.overflowing_abs(), "attempt to negate with overflow")
    }

    fn saturating_abs(self) -> Self {
        saturated(self.overflowing_abs(), false)
    }

    fn unsigned_abs(self) -> Self::Unsigned {
        self.wrapping_abs().cast_unsigned()
    }

    fn saturating_neg(self) -> Self {
        saturated(self.overflowing_neg(), false)
    }

    fn signum(self) -> Self {
        intrinsic!(max(intrinsic!(min(self, Self::ONE)), !Self::ZERO))
    }

    fn is_positive(self) -> bool {
        self > Self::ZERO
    }

    fn is_negative(self) -> bool {
        self < Self::ZERO
    }

    fn checked_isqrt(self) -> Option<Self> {
        if self < Self::ZERO {
            None
        } else {
            Some(square_root(self))
        }
    }

    fn cast_unsigned(self) -> Self::Unsigned {
        intrinsic!(cast(self) as Self::Unsigned)
    }

    fn wrapping_add_unsigned(self, other: Self::Unsigned) -> Self {
        intrinsic!(add(self, other))
    }

    fn overflowing_add_unsigned(self, other: Self::Unsigned) -> (Self, bool) {
        let result = intrinsic!(add(self, other));
        (result, result < self)
    }

    fn checked_add_unsigned(self, other: Self::Unsigned) -> Option<Self> {
        checked(self.overflowing_add_unsigned(other))
    }

    fn strict_add_unsigned(self, other: Self::Unsigned) -> Self {
        strict(
            self.overflowing_add_unsigned(other),
            "attempt to add with overflow",
        )
    }

    fn saturating_add_unsigned(self, other: Self::Unsigned) -> Self {
        saturated(self.overflowing_add_unsigned(other), false)
    }

    fn wrapping_sub_unsigned(self, other: Self::Unsigned) -> Self {
        intrinsic!(sub(self, other))
    }

    fn overflowing_sub_unsigned(self, other: Self::Unsigned) -> (Self, bool) {
        let result = intrinsic!(sub(self, other));
        (result, result > self)
    }

    fn checked_sub_unsigned(self, other: Self::Unsigned) -> Option<Self> {
        checked(self.overflowing_sub_unsigned(other))
    }

    fn strict_sub_unsigned(self, other: Self::Unsigned) -> Self {
        strict(
            self.overflowing_sub_unsigned(other),
            "attempt to subtract with overflow",
        )
    }

    fn saturating_sub_unsigned(self, other: Self::Unsigned) -> Self {
        saturated(self.overflowing_sub_unsigned(other), true)
    }
}
