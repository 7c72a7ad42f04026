//! The methods of unsigned integers.

use typecl_macros::builtin;

use super::arithmetic::{checked, saturated, strict};
use super::{Int, Signed};

/// The next power of two, less 1.
#[builtin]
fn ones_up_to<T: Unsigned>(value: T) -> T {
    T::MAX.unbounded_shr(value.saturating_sub(T::ONE).leading_zeros())
}

/// A bound for generic code over the unsigned integers.
#[builtin(u8, u16, u32, u64, usize)]
pub trait Unsigned: Int {
    fn div_ceil(self, other: Self) -> Self {
        (self / other).wrapping_add(intrinsic!(cast(self % other != Self::ZERO) as Self))
    }

    fn is_multiple_of(self, other: Self) -> bool {
        if other == Self::ZERO {
            self == Self::ZERO
        } else {
            self % other == Self::ZERO
        }
    }

    fn next_multiple_of(self, other: Self) -> Self {
        let rest = self % other;
        if rest == Self::ZERO {
            self
        } else {
            self + other.wrapping_sub(rest)
        }
    }

    fn checked_next_multiple_of(self, other: Self) -> Option<Self> {
        let rest = self.checked_rem(other)?;
        if rest == Self::ZERO {
            Some(self)
        } else {
            self.checked_add(other.wrapping_sub(rest))
        }
    }

    fn is_power_of_two(self) -> bool {
        self.count_ones() == 1
    }

    fn next_power_of_two(self) -> Self {
        ones_up_to(self) + Self::ONE
    }

    fn checked_next_power_of_two(self) -> Option<Self> {
        ones_up_to(self).checked_add(Self::ONE)
    }

    fn cast_signed(self) -> Self::Signed {
        intrinsic!(cast(self) as Self::Signed)
    }

    fn checked_signed_diff(self, other: Self) -> Option<Self::Signed> {
        let difference = self.wrapping_sub(other).cast_signed();
        checked((difference, difference.is_negative() != (self < other)))
    }

    fn carrying_add(self, other: Self, carry: bool) -> (Self, bool) {
        let (sum, first) = self.overflowing_add(other);
        let (sum, second) = sum.overflowing_add(intrinsic!(cast(carry) as Self));
        (sum, first | second)
    }

    fn borrowing_sub(self, other: Self, borrow: bool) -> (Self, bool) {
        let (rest, first) = self.overflowing_sub(other);
        let (rest, second) = rest.overflowing_sub(intrinsic!(cast(borrow) as Self));
        (rest, first | second)
    }

    fn carrying_mul(self, other: Self, carry: Self) -> (Self, Self) {
        self.carrying_mul_add(other, carry, Self::ZERO)
    }

    fn carrying_mul_add(self, other: Self, carry: Self, add: Self) -> (Self, Self) {
        let (low, first) = self.wrapping_mul(other).overflowing_add(carry);
        let (low, second) = low.overflowing_add(add);
        let high = opencl!(mul_hi(self, other));
        (low, intrinsic!(add(high, first as u8 + second as u8)))
    }

    fn wrapping_add_signed(self, other: Self::Signed) -> Self {
        intrinsic!(add(self, other))
    }

    fn overflowing_add_signed(self, other: Self::Signed) -> (Self, bool) {
        let result = intrinsic!(add(self, other));
        (result, (result < self) != other.is_negative())
    }

    fn checked_add_signed(self, other: Self::Signed) -> Option<Self> {
        checked(self.overflowing_add_signed(other))
    }

    fn strict_add_signed(self, other: Self::Signed) -> Self {
        strict(
            self.overflowing_add_signed(other),
            "attempt to add with overflow",
        )
    }

    fn saturating_add_signed(self, other: Self::Signed) -> Self {
        saturated(self.overflowing_add_signed(other), other.is_negative())
    }

    fn wrapping_sub_signed(self, other: Self::Signed) -> Self {
        intrinsic!(sub(self, other))
    }

    fn overflowing_sub_signed(self, other: Self::Signed) -> (Self, bool) {
        let result = intrinsic!(sub(self, other));
        (result, (result > self) != other.is_negative())
    }

    fn checked_sub_signed(self, other: Self::Signed) -> Option<Self> {
        checked(self.overflowing_sub_signed(other))
    }

    fn strict_sub_signed(self, other: Self::Signed) -> Self {
        strict(
            self.overflowing_sub_signed(other),
            "attempt to subtract with overflow",
        )
    }

    fn saturating_sub_signed(self, other: Self::Signed) -> Self {
        saturated(self.overflowing_sub_signed(other), other.is_positive())
    }
}
