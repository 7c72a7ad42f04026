//! The methods of all integers.

use std::hash::Hash;
use std::ops::{
    BitAnd, BitAndAssign, BitOr, BitOrAssign, BitXor, BitXorAssign, Not, Shl, ShlAssign, Shr,
    ShrAssign,
};

use typecl_macros::builtin;

use super::Number;
use super::arithmetic::{
    checked, division_overflows, logarithm, power, saturated, square_root, strict,
};
use super::operators::Bitwise;

/// A bound for generic code over all integers.
#[builtin(u8, u16, u32, u64, usize, i8, i16, i32, i64, isize)]
pub trait Int:
    Number
    + Ord
    + Hash
    + Not<Output = Self>
    + BitAnd<Output = Self>
    + BitOr<Output = Self>
    + BitXor<Output = Self>
    + Shl<u32, Output = Self>
    + Shr<u32, Output = Self>
    + BitAndAssign
    + BitOrAssign
    + BitXorAssign
    + ShlAssign<u32>
    + ShrAssign<u32>
    + Bitwise
{
    const BITS: u32;
    /// Whether the type has negative values.
    const SIGNED: bool = Self::MIN != 0;

    fn wrapping_add(self, other: Self) -> Self {
        intrinsic!(add(self, other))
    }

    fn overflowing_add(self, other: Self) -> (Self, bool) {
        (
            intrinsic!(add(self, other)),
            intrinsic!(add_overflows(self, other) as bool),
        )
    }

    fn checked_add(self, other: Self) -> Option<Self> {
        checked(self.overflowing_add(other))
    }

    fn strict_add(self, other: Self) -> Self {
        strict(self.overflowing_add(other), "attempt to add with overflow")
    }

    fn saturating_add(self, other: Self) -> Self {
        saturated(
            self.overflowing_add(other),
            Self::SIGNED && other < Self::ZERO,
        )
    }

    fn wrapping_sub(self, other: Self) -> Self {
        intrinsic!(sub(self, other))
    }

    fn overflowing_sub(self, other: Self) -> (Self, bool) {
        (
            intrinsic!(sub(self, other)),
            intrinsic!(sub_overflows(self, other) as bool),
        )
    }

    fn checked_sub(self, other: Self) -> Option<Self> {
        checked(self.overflowing_sub(other))
    }

    fn strict_sub(self, other: Self) -> Self {
        strict(
            self.overflowing_sub(other),
            "attempt to subtract with overflow",
        )
    }

    fn saturating_sub(self, other: Self) -> Self {
        if Self::SIGNED {
            saturated(self.overflowing_sub(other), other > Self::ZERO)
        } else {
            // Range analysis sees through this form.
            intrinsic!(sub(intrinsic!(max(self, other)), other))
        }
    }

    fn wrapping_mul(self, other: Self) -> Self {
        intrinsic!(mul(self, other))
    }

    fn overflowing_mul(self, other: Self) -> (Self, bool) {
        (
            intrinsic!(mul(self, other)),
            intrinsic!(mul_overflows(self, other) as bool),
        )
    }

    fn checked_mul(self, other: Self) -> Option<Self> {
        checked(self.overflowing_mul(other))
    }

    fn strict_mul(self, other: Self) -> Self {
        strict(
            self.overflowing_mul(other),
            "attempt to multiply with overflow",
        )
    }

    fn saturating_mul(self, other: Self) -> Self {
        saturated(
            self.overflowing_mul(other),
            Self::SIGNED && (self ^ other) < Self::ZERO,
        )
    }

    fn wrapping_div(self, other: Self) -> Self {
        let other = if division_overflows(self, other) {
            Self::ONE
        } else {
            other
        };
        self / other
    }

    fn overflowing_div(self, other: Self) -> (Self, bool) {
        (self.wrapping_div(other), division_overflows(self, other))
    }

    fn checked_div(self, other: Self) -> Option<Self> {
        if other == Self::ZERO {
            None
        } else {
            checked(self.overflowing_div(other))
        }
    }

    fn strict_div(self, other: Self) -> Self {
        self / other
    }

    fn wrapping_rem(self, other: Self) -> Self {
        let other = if division_overflows(self, other) {
            Self::ONE
        } else {
            other
        };
        self % other
    }

    fn overflowing_rem(self, other: Self) -> (Self, bool) {
        (self.wrapping_rem(other), division_overflows(self, other))
    }

    fn checked_rem(self, other: Self) -> Option<Self> {
        if other == Self::ZERO {
            None
        } else {
            checked(self.overflowing_rem(other))
        }
    }

    fn strict_rem(self, other: Self) -> Self {
        self % other
    }

    fn wrapping_div_euclid(self, other: Self) -> Self {
        let other = if division_overflows(self, other) {
            Self::ONE
        } else {
            other
        };
        self.div_euclid(other)
    }

    fn overflowing_div_euclid(self, other: Self) -> (Self, bool) {
        (
            self.wrapping_div_euclid(other),
            division_overflows(self, other),
        )
    }

    fn checked_div_euclid(self, other: Self) -> Option<Self> {
        if other == Self::ZERO {
            None
        } else {
            checked(self.overflowing_div_euclid(other))
        }
    }

    fn strict_div_euclid(self, other: Self) -> Self {
        self.div_euclid(other)
    }

    fn wrapping_rem_euclid(self, other: Self) -> Self {
        let other = if division_overflows(self, other) {
            Self::ONE
        } else {
            other
        };
        self.rem_euclid(other)
    }

    fn overflowing_rem_euclid(self, other: Self) -> (Self, bool) {
        (
            self.wrapping_rem_euclid(other),
            division_overflows(self, other),
        )
    }

    fn checked_rem_euclid(self, other: Self) -> Option<Self> {
        if other == Self::ZERO {
            None
        } else {
            checked(self.overflowing_rem_euclid(other))
        }
    }

    fn strict_rem_euclid(self, other: Self) -> Self {
        self.rem_euclid(other)
    }

    fn saturating_div(self, other: Self) -> Self {
        saturated(self.overflowing_div(other), false)
    }

    fn wrapping_neg(self) -> Self {
        intrinsic!(neg(self))
    }

    fn overflowing_neg(self) -> (Self, bool) {
        Self::ZERO.overflowing_sub(self)
    }

    fn checked_neg(self) -> Option<Self> {
        checked(self.overflowing_neg())
    }

    fn strict_neg(self) -> Self {
        strict(self.overflowing_neg(), "attempt to negate with overflow")
    }

    fn wrapping_shl(self, count: u32) -> Self {
        intrinsic!(shl(self, count))
    }

    fn overflowing_shl(self, count: u32) -> (Self, bool) {
        (intrinsic!(shl(self, count)), count >= Self::BITS)
    }

    fn checked_shl(self, count: u32) -> Option<Self> {
        checked(self.overflowing_shl(count))
    }

    fn strict_shl(self, count: u32) -> Self {
        strict(
            self.overflowing_shl(count),
            "attempt to shift left with overflow",
        )
    }

    fn wrapping_shr(self, count: u32) -> Self {
        intrinsic!(shr(self, count))
    }

    fn overflowing_shr(self, count: u32) -> (Self, bool) {
        (intrinsic!(shr(self, count)), count >= Self::BITS)
    }

    fn checked_shr(self, count: u32) -> Option<Self> {
        checked(self.overflowing_shr(count))
    }

    fn strict_shr(self, count: u32) -> Self {
        strict(
            self.overflowing_shr(count),
            "attempt to shift right with overflow",
        )
    }

    fn unbounded_shl(self, count: u32) -> Self {
        if count < Self::BITS {
            intrinsic!(shl(self, count))
        } else {
            Self::ZERO
        }
    }

    fn unbounded_shr(self, count: u32) -> Self {
        if count < Self::BITS || Self::SIGNED {
            intrinsic!(shr(self, intrinsic!(min(count, Self::BITS - 1))))
        } else {
            Self::ZERO
        }
    }

    fn pow(self, exponent: u32) -> Self {
        power(self, exponent, |a, b| a * b)
    }

    fn wrapping_pow(self, exponent: u32) -> Self {
        power(self, exponent, |a, b| intrinsic!(mul(a, b)))
    }

    fn overflowing_pow(self, exponent: u32) -> (Self, bool) {
        let mut overflows = false;
        let result = power(self, exponent, |a, b| {
            overflows |= intrinsic!(mul_overflows(a, b) as bool);
            intrinsic!(mul(a, b))
        });
        (result, overflows)
    }

    fn checked_pow(self, exponent: u32) -> Option<Self> {
        checked(self.overflowing_pow(exponent))
    }

    fn strict_pow(self, exponent: u32) -> Self {
        strict(
            self.overflowing_pow(exponent),
            "attempt to multiply with overflow",
        )
    }

    fn saturating_pow(self, exponent: u32) -> Self {
        saturated(
            self.overflowing_pow(exponent),
            self < Self::ZERO && exponent & 1 == 1,
        )
    }

    fn div_euclid(self, other: Self) -> Self {
        let quotient = self / other;
        if Self::SIGNED && self % other < Self::ZERO {
            let away = if other > Self::ZERO {
                Self::ONE
            } else {
                !Self::ZERO
            };
            intrinsic!(sub(quotient, away))
        } else {
            quotient
        }
    }

    fn rem_euclid(self, other: Self) -> Self {
        let rest = self % other;
        if Self::SIGNED && rest < Self::ZERO {
            intrinsic!(add(rest, intrinsic!(max(other, intrinsic!(neg(other))))))
        } else {
            rest
        }
    }

    fn abs_diff(self, other: Self) -> Self::Unsigned {
        let (low, high) = (intrinsic!(min(self, other)), intrinsic!(max(self, other)));
        intrinsic!(cast(intrinsic!(sub(high, low))) as Self::Unsigned)
    }

    fn midpoint(self, other: Self) -> Self {
        let floor = (self & other).wrapping_add((self ^ other).wrapping_shr(1));
        if Self::SIGNED && floor < Self::ZERO {
            floor.wrapping_add((self ^ other) & Self::ONE)
        } else {
            floor
        }
    }

    fn isqrt(self) -> Self {
        assert!(
            !Self::SIGNED || self >= Self::ZERO,
            "argument of integer square root cannot be negative"
        );
        square_root(self)
    }

    fn checked_ilog(self, base: Self) -> Option<u32> {
        if self <= Self::ZERO || base <= Self::ONE {
            return None;
        }
        let (mut rest, mut digits) = (self, 0u32);
        while rest >= base {
            rest /= base;
            digits = digits.wrapping_add(1);
        }
        Some(digits)
    }

    fn checked_ilog2(self) -> Option<u32> {
        checked((self.leading_zeros() ^ (Self::BITS - 1), self <= Self::ZERO))
    }

    fn checked_ilog10(self) -> Option<u32> {
        self.checked_ilog(intrinsic!(cast(10u8) as Self))
    }

    fn ilog(self, base: Self) -> u32 {
        assert!(
            base > Self::ONE,
            "base of integer logarithm must be at least 2"
        );
        logarithm(self.checked_ilog(base))
    }

    fn ilog2(self) -> u32 {
        logarithm(self.checked_ilog2())
    }

    fn ilog10(self) -> u32 {
        logarithm(self.checked_ilog10())
    }

    fn count_ones(self) -> u32 {
        opencl!(popcount(intrinsic!(cast(self) as Self::Unsigned)) as u32)
    }

    fn count_zeros(self) -> u32 {
        (!self).count_ones()
    }

    fn leading_zeros(self) -> u32 {
        opencl!(clz(intrinsic!(cast(self) as Self::Unsigned)) as u32)
    }

    fn leading_ones(self) -> u32 {
        (!self).leading_zeros()
    }

    fn trailing_zeros(self) -> u32 {
        // OpenCL C 1.2 has no `ctz`.
        (!self & self.wrapping_sub(Self::ONE)).count_ones()
    }

    fn trailing_ones(self) -> u32 {
        (!self).trailing_zeros()
    }

    fn rotate_left(self, count: u32) -> Self {
        let bits = intrinsic!(cast(self) as Self::Unsigned);
        let rotated = intrinsic!(shl(bits, count)) | intrinsic!(shr(bits, intrinsic!(neg(count))));
        intrinsic!(cast(rotated) as Self)
    }

    fn rotate_right(self, count: u32) -> Self {
        self.rotate_left(intrinsic!(neg(count)))
    }

    fn swap_bytes(self) -> Self {
        Self::from_le_bytes(self.to_be_bytes())
    }

    fn reverse_bits(self) -> Self {
        let exchange = |bits: Self, mask: u64, distance: u32| {
            let mask = intrinsic!(cast(mask) as Self);
            intrinsic!(shl(bits & mask, distance)) | (intrinsic!(shr(bits, distance)) & mask)
        };
        let nibbles = exchange(self.swap_bytes(), 0x0f0f_0f0f_0f0f_0f0f, 4);
        let pairs = exchange(nibbles, 0x3333_3333_3333_3333, 2);
        exchange(pairs, 0x5555_5555_5555_5555, 1)
    }

    fn to_le(self) -> Self {
        Self::from_ne_bytes(self.to_le_bytes())
    }

    fn to_be(self) -> Self {
        Self::from_ne_bytes(self.to_be_bytes())
    }

    fn from_le(value: Self) -> Self {
        value.to_le()
    }

    fn from_be(value: Self) -> Self {
        value.to_be()
    }

    #[doc(hidden)]
    #[host(((self as i128).wrapping_mul(other as i128) >> Self::BITS) as Self)]
    fn opencl_mul_hi(self, other: Self) -> Self {
        opencl!(mul_hi(self, other))
    }
}
