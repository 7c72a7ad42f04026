//! The methods of integers.

use std::hash::Hash;
use std::ops::{
    BitAnd, BitAndAssign, BitOr, BitOrAssign, BitXor, BitXorAssign, Neg, Not, Shl, ShlAssign, Shr,
    ShrAssign,
};

use typecl_macros::builtin;

use super::Number;
use super::operators::Bitwise;
use crate::witness::{Operator, op};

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

    fn wrapping_add(self, other: Self) -> Self {
        intrinsic!(add(self, other))
    }

    fn wrapping_sub(self, other: Self) -> Self {
        intrinsic!(sub(self, other))
    }

    fn wrapping_mul(self, other: Self) -> Self {
        intrinsic!(mul(self, other))
    }

    fn checked_add(self, other: Self) -> Option<Self> {
        if intrinsic!(add_overflows(self, other) as bool) {
            None
        } else {
            Some(self.wrapping_add(other))
        }
    }
}

/// A bound for generic code over the signed integers.
#[builtin(i8, i16, i32, i64, isize)]
pub trait Signed: Int + Neg<Output = Self> + Operator<op::Neg, ()> {
    fn abs(self) -> Self {
        if self < Self::ZERO { -self } else { self }
    }
}

/// A bound for generic code over the unsigned integers.
#[builtin(u8, u16, u32, u64, usize)]
pub trait Unsigned: Int {
    fn saturating_sub(self, other: Self) -> Self {
        intrinsic!(max(self, other)).wrapping_sub(other)
    }
}

#[builtin]
impl<T: Int> IntOrdMethods for T {
    fn min(self, other: T) -> T {
        intrinsic!(min(self, other))
    }

    fn max(self, other: T) -> T {
        intrinsic!(max(self, other))
    }
}
