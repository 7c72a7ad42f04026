//! `half::f16`, which a device holds as its bits and computes with as an `f32`.

use std::cmp::Ordering;

use half::f16;
use typecl_macros::builtin;

use super::arithmetic::total_order_of_bits;
use super::compound::{Derived, Provided};
use super::operators::{Primitive, copy, operators};
use crate::DeviceType;
use crate::witness::op;

#[builtin]
impl HalfMethods for f16 {
    fn from_bits(bits: u16) -> f16 {
        intrinsic!(unsplit(bits, ()) as f16)
    }

    fn to_bits(self) -> u16 {
        intrinsic!(field(self, 0u8) as u16)
    }

    fn from_f32(value: f32) -> f16 {
        f16::from_bits(intrinsic!(to_half(value) as u16))
    }

    fn to_f32(self) -> f32 {
        widen(self)
    }

    fn to_f64(self) -> f64 {
        widen(self) as f64
    }

    fn is_nan(self) -> bool {
        self.to_bits() & 0x7fff > 0x7c00
    }

    fn is_infinite(self) -> bool {
        self.to_bits() & 0x7fff == 0x7c00
    }

    fn is_finite(self) -> bool {
        self.to_bits() & 0x7fff < 0x7c00
    }

    fn is_normal(self) -> bool {
        matches!(self.to_bits() & 0x7fff, 0x0400..0x7c00)
    }

    fn is_sign_negative(self) -> bool {
        self.to_bits() >= 0x8000
    }

    fn is_sign_positive(self) -> bool {
        !self.is_sign_negative()
    }

    fn copysign(self, sign: f16) -> f16 {
        f16::from_bits(self.to_bits() & 0x7fff | sign.to_bits() & 0x8000)
    }

    fn total_cmp(&self, other: &f16) -> Ordering {
        total_order_of_bits(self.to_bits() as i16, other.to_bits() as i16)
    }
}

/// `value` is an `f16` or a reference to one.
#[builtin]
fn widen<H: DeviceType>(value: H) -> f32 {
    intrinsic!(from_half(intrinsic!(field(value, 0u8) as u16)) as f32)
}

#[builtin]
fn widen_to<T: Primitive>(value: f16) -> T {
    intrinsic!(cast(widen(value)) as T)
}

#[builtin]
fn narrow<T: Primitive>(value: T) -> f16 {
    f16::from_f32(intrinsic!(cast(value) as f32))
}

#[builtin]
fn negate<H: DeviceType>(value: H) -> f16 {
    f16::from_bits(intrinsic!(field(value, 0u8) as u16) ^ 0x8000)
}

#[builtin]
fn equal<H: DeviceType>(a: H, b: H) -> bool {
    widen(a) == widen(b)
}

#[builtin]
fn compare<H: DeviceType>(a: H, b: H) -> Option<Ordering> {
    widen(a).partial_cmp(&widen(b))
}

operators! {
    [] f32: op::From, f16 = widen_to<f32>;
    [] f64: op::From, f16 = widen_to<f64>;
    [] f16: op::From, u8 = narrow<u8>;
    [] f16: op::From, i8 = narrow<i8>;
    [] f16: op::Clone, () = copy<f16>;
    [] f16: op::Neg, () = negate<f16>;
    [] &f16: op::Neg, () = negate<&f16>;
    [] f16: op::Eq, f16 = equal<&f16>;
    [] f16: op::PartialCmp, f16 = compare<&f16>;
    [O: Derived] f16: O, f16 => Provided<f16>: O, ();
}

macro_rules! arithmetic {
    ($($symbol:tt: $op:ident $function:ident, $assign_op:ident $assign:ident;)*) => {$(
        #[builtin]
        fn $function<A: DeviceType, B: DeviceType>(a: A, b: B) -> f16 {
            f16::from_f32(widen(a) $symbol widen(b))
        }

        #[builtin]
        fn $assign<B: DeviceType>(a: &mut f16, b: B) {
            *a = $function(*a, b);
        }

        operators! {
            [B: DeviceType] f16: op::$op, B = $function<f16, B>;
            [B: DeviceType] &f16: op::$op, B = $function<&f16, B>;
            [B: DeviceType] f16: op::$assign_op, B = $assign<B>;
        }
    )*};
}

arithmetic! {
    +: Add add, AddAssign add_assign;
    -: Sub sub, SubAssign sub_assign;
    *: Mul mul, MulAssign mul_assign;
    /: Div div, DivAssign div_assign;
    %: Rem rem, RemAssign rem_assign;
}
