//! Numbers, `bool` and `char` as device types.

use typecl_codegen::Scalar;
use typecl_codegen::types::Type;

use super::{DeviceType, Element};

macro_rules! primitives {
    ($($ty:ty: $scalar:ident, $plain:literal, $to_bits:expr, $from_bits:expr;)*) => {$(
        impl DeviceType for $ty {
            const PLAIN: bool = $plain;
            const SCALARS: usize = 1;

            fn describe() -> Type {
                Type::Scalar(Scalar::$scalar)
            }

            #[inline]
            fn flatten(&self, bits: &mut Vec<u64>) {
                let to_bits: fn($ty) -> u64 = $to_bits;
                bits.push(to_bits(*self));
            }
        }

        // SAFETY: the table calls only numbers plain, and a number is one scalar of its own size.
        #[allow(unsafe_code)]
        unsafe impl Element for $ty {
            #[inline]
            fn unflatten(bits: &[u64]) -> Option<Self> {
                let from_bits: fn(u64) -> Option<$ty> = $from_bits;
                from_bits(*bits.first()?)
            }
        }
    )*};
}

macro_rules! integers {
    ($($ty:ty: $scalar:ident),*) => {
        primitives! {
            $($ty: $scalar, true, |value| Scalar::$scalar.wrap(value as i128), |bits| Some(bits as $ty);)*
        }
    };
}

integers!(u8: U8, u16: U16, u32: U32, u64: U64, usize: USIZE);
integers!(i8: I8, i16: I16, i32: I32, i64: I64, isize: ISIZE);

primitives! {
    f32: F32, true, |value| value.to_bits().into(), |bits| Some(f32::from_bits(bits as u32));
    f64: F64, true, f64::to_bits, |bits| Some(f64::from_bits(bits));
    bool: Bool, false, u64::from, |bits| (bits < 2).then_some(bits == 1);
    char: U32, false, u64::from, |bits| char::from_u32(bits as u32);
}

#[cfg(feature = "half")]
impl DeviceType for half::f16 {
    const PLAIN: bool = true;
    const SCALARS: usize = 1;

    fn describe() -> Type {
        Type::tuple([u16::describe()])
    }

    #[inline]
    fn flatten(&self, bits: &mut Vec<u64>) {
        self.to_bits().flatten(bits);
    }
}

// SAFETY: an `f16` is a transparent `u16`.
#[cfg(feature = "half")]
#[allow(unsafe_code)]
unsafe impl Element for half::f16 {
    #[inline]
    fn unflatten(bits: &[u64]) -> Option<Self> {
        u16::unflatten(bits).map(Self::from_bits)
    }
}
