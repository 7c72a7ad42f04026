//! Arrays, tuples, references, ranges and the enums of `std` as device types.

#![allow(unsafe_code)]

use std::cmp::{Ordering, Reverse};
use std::marker::PhantomData;
use std::num::{FpCategory, Wrapping};
use std::ops::{Range, RangeFrom, RangeFull, RangeInclusive, RangeTo, RangeToInclusive};

use typecl_codegen::types::Type;

use super::derived::{Bits, field, laid_out};
use super::{DeviceType, Element};

#[diagnostic::do_not_recommend]
impl<T: DeviceType, const N: usize> DeviceType for [T; N] {
    const PLAIN: bool = T::PLAIN;
    const SCALARS: usize = T::SCALARS * N;

    fn describe() -> Type {
        T::describe().array(N)
    }

    #[inline]
    fn flatten(&self, bits: &mut Vec<u64>) {
        self.iter().for_each(|element| element.flatten(bits));
    }
}

// SAFETY: an array has no bytes but those of its elements.
unsafe impl<T: Element, const N: usize> Element for [T; N] {
    #[inline]
    fn unflatten(bits: &[u64]) -> Option<Self> {
        let mut bits = Bits(bits);
        let elements: [Option<T>; N] = std::array::from_fn(|_| bits.read());
        let is_valid = elements.iter().all(Option::is_some);
        is_valid.then(|| elements.map(|element| element.expect("each was checked")))
    }
}

impl<T: DeviceType> DeviceType for [T] {
    const PLAIN: bool = false;
    const SCALARS: usize = 1;

    fn describe() -> Type {
        T::describe().slice()
    }

    fn flatten(&self, bits: &mut Vec<u64>) {
        self.len().flatten(bits);
        self.iter().for_each(|element| element.flatten(bits));
    }
}

macro_rules! references {
    ($($reference:ty),*) => {$(
        impl<T: DeviceType + ?Sized> DeviceType for $reference {
            const PLAIN: bool = false;
            const SCALARS: usize = T::SCALARS;

            fn describe() -> Type {
                T::describe().reference()
            }

            fn flatten(&self, bits: &mut Vec<u64>) {
                T::flatten(self, bits);
            }
        }
    )*};
}

references!(&T, &mut T);

macro_rules! tuples {
    ($(($($name:ident $index:tt)*))*) => {$(
        #[allow(unused_variables, clippy::unused_unit)]
        impl<$($name: DeviceType),*> DeviceType for ($($name,)*) {
            const PLAIN: bool = true $(&& $name::PLAIN)*;
            const SCALARS: usize = 0 $(+ $name::SCALARS)*;

            fn describe() -> Type {
                let offsets = [$(std::mem::offset_of!(Self, $index)),*];
                laid_out::<Self>(Type::tuple([$($name::describe()),*]), &offsets)
            }

            #[inline]
            fn flatten(&self, bits: &mut Vec<u64>) {
                $(self.$index.flatten(bits);)*
            }
        }

        // SAFETY: a tuple is plain only if its fields are, and then it describes rustc's layout.
        #[allow(unused_variables, unused_mut)]
        unsafe impl<$($name: Element),*> Element for ($($name,)*) {
            #[inline]
            fn unflatten(bits: &[u64]) -> Option<Self> {
                let mut bits = Bits(bits);
                Some(($(bits.read::<$name>()?,)*))
            }
        }
    )*};
}

tuples! {
    ()
    (A 0)
    (A 0 B 1)
    (A 0 B 1 C 2)
    (A 0 B 1 C 2 D 3)
    (A 0 B 1 C 2 D 3 E 4)
    (A 0 B 1 C 2 D 3 E 4 F 5)
    (A 0 B 1 C 2 D 3 E 4 F 5 G 6)
    (A 0 B 1 C 2 D 3 E 4 F 5 G 6 H 7)
    (A 0 B 1 C 2 D 3 E 4 F 5 G 6 H 7 I 8)
    (A 0 B 1 C 2 D 3 E 4 F 5 G 6 H 7 I 8 J 9)
    (A 0 B 1 C 2 D 3 E 4 F 5 G 6 H 7 I 8 J 9 K 10)
    (A 0 B 1 C 2 D 3 E 4 F 5 G 6 H 7 I 8 J 9 K 10 L 11)
}

/// Enums whose variants have at most one field, with the discriminant of the first.
macro_rules! enums {
    ($($ty:ident<$($parameter:ident),*> from $first:literal: $($variant:ident $(($field:ident))?),*;)*) => {$(
        #[allow(non_snake_case)]
        impl<$($parameter: DeviceType),*> DeviceType for $ty<$($parameter),*> {
            const PLAIN: bool = false;
            const SCALARS: usize = 1 $(+ $parameter::SCALARS)*;

            fn describe() -> Type {
                let variants = [$((stringify!($variant), Type::tuple([$($field::describe())?]))),*];
                let numbered = variants.into_iter().zip($first..);
                Type::enumeration(numbered.map(|((name, fields), number)| (name, number, fields)))
            }

            #[inline]
            fn flatten(&self, bits: &mut Vec<u64>) {
                let held = [$(matches!(self, Self::$variant { .. })),*];
                bits.push(held.iter().take_while(|&&is_held| !is_held).count() as u64);
                $($(match self {
                    Self::$variant(held) => held.flatten(bits),
                    _ => field::<$field>().flatten_blank(bits),
                })?)*
            }
        }

        // SAFETY: an enum is not plain.
        #[allow(unused_assignments)]
        unsafe impl<$($parameter: Element),*> Element for $ty<$($parameter),*> {
            #[inline]
            fn unflatten(bits: &[u64]) -> Option<Self> {
                let mut bits = Bits(bits);
                let mut later: u64 = bits.read()?;
                $(
                    if later == 0 {
                        return Some(Self::$variant $((bits.read::<$field>()?))?);
                    }
                    $(bits.skip::<$field>();)?
                    later -= 1;
                )*
                None
            }
        }
    )*};
}

enums! {
    Option<T> from 0: None, Some(T);
    Result<T, E> from 0: Ok(T), Err(E);
    Ordering<> from -1: Less, Equal, Greater;
    FpCategory<> from 0: Nan, Infinite, Zero, Subnormal, Normal;
}

macro_rules! ranges {
    ($($ty:ident: $start:literal, $end:literal, $inclusive:literal, |$range:ident| $fields:expr;)*) => {$(
        impl<T: DeviceType + PartialOrd> DeviceType for $ty<T> {
            const PLAIN: bool = false;
            const SCALARS: usize = T::SCALARS * ($start as usize + $end as usize)
                + ($start && $inclusive) as usize;

            fn describe() -> Type {
                Type::range($start.then(T::describe), $end.then(T::describe), $inclusive)
            }

            fn flatten(&self, bits: &mut Vec<u64>) {
                let $range = self;
                $fields.flatten(bits);
            }
        }
    )*};
}

ranges! {
    Range: true, true, false, |it| (&it.start, &it.end);
    RangeInclusive: true, true, true, |it| (it.start(), it.end(), it.is_empty() && it.start() <= it.end());
    RangeFrom: true, false, false, |it| it.start;
    RangeTo: false, true, false, |it| it.end;
    RangeToInclusive: false, true, true, |it| it.end;
}

// SAFETY: a range is not plain.
unsafe impl<T: Element + PartialOrd> Element for Range<T> {
    #[inline]
    fn unflatten(bits: &[u64]) -> Option<Self> {
        <(T, T)>::unflatten(bits).map(|(start, end)| start..end)
    }
}

macro_rules! wrappers {
    ($($ty:ident)*) => {$(
        impl<T: DeviceType> DeviceType for $ty<T> {
            const PLAIN: bool = T::PLAIN;
            const SCALARS: usize = T::SCALARS;

            fn describe() -> Type {
                laid_out::<Self>(Type::tuple([T::describe()]), &[0])
            }

            #[inline]
            fn flatten(&self, bits: &mut Vec<u64>) {
                self.0.flatten(bits);
            }
        }

        // SAFETY: it is transparent.
        unsafe impl<T: Element> Element for $ty<T> {
            #[inline]
            fn unflatten(bits: &[u64]) -> Option<Self> {
                T::unflatten(bits).map(Self)
            }
        }
    )*};
}

wrappers!(Reverse Wrapping);

impl<T: ?Sized> DeviceType for PhantomData<T> {
    const PLAIN: bool = true;
    const SCALARS: usize = 0;

    fn describe() -> Type {
        <()>::describe()
    }

    fn flatten(&self, _: &mut Vec<u64>) {}
}

// SAFETY: it has no bytes.
unsafe impl<T: ?Sized + Send + Sync + 'static> Element for PhantomData<T> {
    fn unflatten(_: &[u64]) -> Option<Self> {
        Some(Self)
    }
}

impl DeviceType for RangeFull {
    const PLAIN: bool = false;
    const SCALARS: usize = 0;

    fn describe() -> Type {
        Type::range(None, None, false)
    }

    fn flatten(&self, _: &mut Vec<u64>) {}
}
