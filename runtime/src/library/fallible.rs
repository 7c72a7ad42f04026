//! `TryFrom` between integers, from a slice to an array, and for users' types.

use std::array::{self, TryFromSliceError};
use std::convert::Infallible;
use std::num::TryFromIntError;

use typecl_codegen::types::Type;
use typecl_macros::builtin;

use super::Int;
use super::compound::{Derived, Provided, tags_equal};
use super::operators::{copy, operators};
use super::slice::{Sequence, at};
use crate::witness::{Operator, op};
use crate::{DeviceType, Element};

/// Errors that hold nothing, each with its one value.
macro_rules! errors {
    ($($ty:ty = $value:expr;)*) => {$(
        impl DeviceType for $ty {
            const PLAIN: bool = false;
            const SCALARS: usize = 0;

            fn describe() -> Type {
                Type::tuple([])
            }

            fn flatten(&self, _: &mut Vec<u64>) {}
        }

        // SAFETY: it is not plain.
        #[allow(unsafe_code)]
        unsafe impl Element for $ty {
            fn unflatten(_: &[u64]) -> Option<Self> {
                $value
            }
        }

        operators! {
            [] $ty: op::Clone, () = copy<$ty>;
            [] $ty: op::Eq, $ty = tags_equal<$ty>;
            [O: Derived] $ty: O, $ty => Provided<$ty>: O, ();
        }
    )*};
}

errors! {
    Infallible = None;
    TryFromIntError = u8::try_from(-1).err();
    TryFromSliceError = <[u8; 0]>::try_from(&[0][..]).err();
}

#[builtin]
fn narrow<T: Int, U: Int, E: DeviceType>(value: T) -> Result<U, E> {
    let result: U = value.cast();
    let fits = (result.cast::<T>() == value) & ((result < U::ZERO) == (value < T::ZERO));
    if fits {
        Ok(result)
    } else {
        Err(intrinsic!(blank() as E))
    }
}

// To the compiler, `Infallible` is the same type as this error.
operators!([T: Int, U: Int] U: op::TryFrom, T = narrow<T, U, TryFromIntError>;);

#[builtin(lowest)]
impl<T: DeviceType> TryMethods for T {
    fn try_from<U: DeviceType, R>(value: U) -> R
    where
        T: Operator<op::TryFrom, U>,
    {
        overloaded!(<T as TryFrom<U>>::call(value) as R)
    }

    fn try_into<U: Operator<op::TryFrom, T>, E>(self) -> Result<U, E> {
        overloaded!(<U as TryFrom<T>>::call(self) as _)
    }
}

/// An array of `N` `T`s, or a reference to one.
pub trait FromSlice<T, const N: usize>: DeviceType {
    const IS_BORROWED: bool = true;
}

impl<T: DeviceType, const N: usize> FromSlice<T, N> for [T; N] {
    const IS_BORROWED: bool = false;
}
impl<T: DeviceType, const N: usize> FromSlice<T, N> for &[T; N] {}
impl<T: DeviceType, const N: usize> FromSlice<T, N> for &mut [T; N] {}

#[builtin]
fn to_array<T: DeviceType, const N: usize, A: FromSlice<T, N>, E: DeviceType>(
    slice: &[T],
) -> Result<A, E> {
    if slice.len() != N {
        Err(intrinsic!(blank() as E))
    } else if A::IS_BORROWED {
        Ok(intrinsic!(as_arrays(slice) as A))
    } else {
        let copy: [T; N] = array::from_fn(|index| *at(slice, index));
        Ok(intrinsic!(same(copy) as _))
    }
}

#[builtin(low)]
impl<T: DeviceType, S: Sequence<Element = T> + ?Sized> TrySliceMethods for S {
    fn try_into<const N: usize, A: FromSlice<T, N>, E: DeviceType>(self: &[T]) -> Result<A, E> {
        to_array::<T, N, A, E>(self)
    }
}

operators! {
    [T: DeviceType, const N: usize] [T; N]: op::TryFrom, &[T] = to_array<T, N, [T; N], TryFromSliceError>;
    [T: DeviceType, const N: usize] [T; N]: op::TryFrom, &mut [T] = to_array<T, N, [T; N], TryFromSliceError>;
    [T: DeviceType, const N: usize] &[T; N]: op::TryFrom, &[T] = to_array<T, N, &[T; N], TryFromSliceError>;
    [T: DeviceType, const N: usize] &mut [T; N]: op::TryFrom, &mut [T] = to_array<T, N, &mut [T; N], TryFromSliceError>;
}

/// For a reference, [`TryMethods`] would find the impl of its target.
#[builtin]
impl<T: DeviceType, const N: usize, A: FromSlice<T, N>> TryArrayMethods for A {
    fn try_from<U: DeviceType, R>(value: U) -> R
    where
        A: Operator<op::TryFrom, U>,
    {
        overloaded!(<A as TryFrom<U>>::call(value) as R)
    }
}
