//! What integers and floats have in common.

use std::fmt::{Debug, Display};
use std::iter::{Product, Sum};
use std::ops::{Add, AddAssign, Div, DivAssign, Mul, MulAssign, Rem, RemAssign, Sub, SubAssign};

use typecl_macros::builtin;

use super::arithmetic::{Width, from_bytes, to_bytes};
use super::operators::{Arithmetic, Comparable};
use crate::{Element, Lane};

/// A bound for generic code over all integers and floats.
#[builtin(u8, u16, u32, u64, usize, i8, i16, i32, i64, isize, f32, f64)]
pub trait Number:
    Element
    + Width
    + Copy
    + Default
    + Debug
    + Display
    + PartialOrd
    + Add<Output = Self>
    + Sub<Output = Self>
    + Mul<Output = Self>
    + Div<Output = Self>
    + Rem<Output = Self>
    + AddAssign
    + SubAssign
    + MulAssign
    + DivAssign
    + RemAssign
    + Sum
    + for<'a> Sum<&'a Self>
    + Product
    + for<'a> Product<&'a Self>
    + Lane<2>
    + Lane<3>
    + Lane<4>
    + Lane<8>
    + Lane<16>
    + Arithmetic
    + Comparable
{
    /// 0.
    const ZERO: Self = 0 as Self;
    /// 1.
    const ONE: Self = 1 as Self;
    /// The least finite value.
    const MIN: Self;
    /// The greatest finite value.
    const MAX: Self;

    /// `self as U`.
    #[host(U::cast_from(self))]
    fn cast<U: Number>(self) -> U {
        intrinsic!(cast(self) as U)
    }

    /// `value as Self`, which is how generic code writes a literal.
    #[host(value as Self)]
    fn from_f64(value: f64) -> Self {
        intrinsic!(cast(value) as Self)
    }

    fn to_le_bytes(self) -> Self::Bytes {
        to_bytes(self, false)
    }

    fn from_le_bytes(bytes: Self::Bytes) -> Self {
        from_bytes::<Self>(bytes, false)
    }

    fn to_be_bytes(self) -> Self::Bytes {
        to_bytes(self, true)
    }

    fn from_be_bytes(bytes: Self::Bytes) -> Self {
        from_bytes::<Self>(bytes, true)
    }

    fn to_ne_bytes(self) -> Self::Bytes {
        to_bytes(self, cfg!(target_endian = "big"))
    }

    fn from_ne_bytes(bytes: Self::Bytes) -> Self {
        from_bytes::<Self>(bytes, cfg!(target_endian = "big"))
    }

    #[doc(hidden)]
    #[host(match value.widen() {
        Ok(integer) => integer as Self,
        Err(float) => float as Self,
    })]
    fn cast_from<U: Number>(value: U) -> Self;

    /// The same number, exactly, as an integer or else as a float.
    #[doc(hidden)]
    #[host(if 0.5 as Self == 0 as Self { Ok(self as i128) } else { Err(self as f64) })]
    fn widen(self) -> Result<i128, f64>;
}
