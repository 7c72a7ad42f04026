//! What the methods of numbers share.

use std::cmp::Ordering;

use typecl_macros::builtin;

use super::option::Text;
use super::{Int, Number, Signed, Unsigned};
use crate::Element;

/// The types that have the size of a number.
pub trait Width {
    /// The unsigned integer.
    type Unsigned: Unsigned;
    /// The signed integer.
    type Signed: Signed;
    /// The array of bytes.
    type Bytes: Element + Copy;
}

macro_rules! widths {
    ($($unsigned:ty, $signed:ty: $($ty:ty)*;)*) => {$($(
        impl Width for $ty {
            type Unsigned = $unsigned;
            type Signed = $signed;
            type Bytes = [u8; size_of::<$ty>()];
        }
    )*)*};
}

widths! {
    u8, i8: u8 i8;
    u16, i16: u16 i16;
    u32, i32: u32 i32 f32;
    u64, i64: u64 i64 f64;
    usize, isize: usize isize;
}

#[builtin]
pub fn checked<T: Number>(result: (T, bool)) -> Option<T> {
    if result.1 { None } else { Some(result.0) }
}

#[builtin]
pub fn strict<T: Int>(result: (T, bool), message: impl Text) -> T {
    if result.1 {
        expect!(message, "");
    }
    result.0
}

/// `downward` says which end of the type an overflow has passed.
#[builtin]
pub fn saturated<T: Int>(result: (T, bool), downward: bool) -> T {
    let end = if downward { T::MIN } else { T::MAX };
    if result.1 { end } else { result.0 }
}

#[builtin]
pub fn division_overflows<T: Int>(dividend: T, divisor: T) -> bool {
    T::SIGNED && (dividend == T::MIN) & (divisor == !T::ZERO)
}

#[builtin]
pub fn logarithm(result: Option<u32>) -> u32 {
    result.expect("argument of integer logarithm must be positive")
}

/// Squares and multiplies in the host's order, and never squares once too often.
#[builtin]
pub fn power<T: Number>(mut base: T, exponent: u32, multiply: impl FnMut(T, T) -> T) -> T {
    let mut result = T::ONE;
    let step = |rest: u32| {
        if rest & 1 == 1 {
            result = multiply(result, base);
        }
        if rest > 1 {
            base = multiply(base, base);
        }
    };
    if intrinsic!(is_constant(exponent) as bool) {
        intrinsic!(unroll(32usize, |bit: usize| step(exponent >> bit)) as ());
    } else {
        let mut rest = exponent;
        while rest != 0 {
            step(rest);
            rest >>= 1;
        }
    }
    result
}

/// `value` is not negative.
#[builtin]
pub fn square_root<T: Int>(value: T) -> T {
    let guess = opencl!(sqrt(intrinsic!(cast(value) as f32)));
    let guess = intrinsic!(max(intrinsic!(cast(guess) as T), T::ONE));
    // After one step of Newton's from so good a guess, the root is right or too large by 1.
    let root = guess.wrapping_add(value / guess).wrapping_shr(1);
    let (square, overflows) = root.overflowing_mul(root);
    root.wrapping_sub(intrinsic!(cast(overflows | (square > value)) as T))
}

/// The position in its number of the byte at `index`.
#[builtin]
fn byte_shift<T: Number>(index: usize, is_big_endian: bool) -> usize {
    8 * if is_big_endian {
        size_of::<T>() - 1 - index
    } else {
        index
    }
}

#[builtin]
pub fn to_bytes<T: Number>(value: T, is_big_endian: bool) -> T::Bytes {
    let bits = intrinsic!(bitcast(value) as T::Unsigned);
    let byte = |index: usize| {
        let shifted = intrinsic!(shr(bits, byte_shift::<T>(index, is_big_endian)));
        intrinsic!(cast(shifted) as u8)
    };
    intrinsic!(unroll(size_of::<T>(), byte) as T::Bytes)
}

#[builtin]
pub fn from_bytes<T: Number>(bytes: T::Bytes, is_big_endian: bool) -> T {
    let mut bits = intrinsic!(blank() as T::Unsigned);
    let add = |index: usize| {
        let byte = intrinsic!(cast(intrinsic!(element(&bytes, index) as &u8)) as T::Unsigned);
        bits |= intrinsic!(shl(byte, byte_shift::<T>(index, is_big_endian)));
    };
    intrinsic!(unroll(size_of::<T>(), add) as ());
    intrinsic!(bitcast(bits) as T)
}

/// Compares the bits of two floats, which are a sign and a magnitude.
#[builtin]
pub fn total_order_of_bits<T: Signed>(a: T, b: T) -> Ordering {
    let key = |bits: T| if bits < T::ZERO { bits ^ T::MAX } else { bits };
    key(a).cmp(&key(b))
}
