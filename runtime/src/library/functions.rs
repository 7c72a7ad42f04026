//! The free functions of `std` that kernels can call. The macros list them in `body/link.rs`.

use std::iter::{FromFn, Once, Repeat, RepeatN, RepeatWith, Successors, Zip};

use typecl_macros::builtin;

use super::Iterable;
use super::operators::{Cloneable, copy};
use super::option::clone_target;
use super::order::Ordered;
use crate::DeviceType;
use crate::witness::{Operator, op};

/// `from_fn` writes no loop for an array of up to this many elements.
const MAX_UNROLLED: usize = 16;

#[builtin]
pub fn convert<A: DeviceType, B: Operator<op::From, A>>(value: A) -> B {
    overloaded!(<B as From<A>>::call(value) as B)
}

#[builtin]
pub fn swap<T: DeviceType>(a: &mut T, b: &mut T) {
    (*a, *b) = (*b, *a);
}

#[builtin]
pub fn replace<T: DeviceType>(place: &mut T, value: T) -> T {
    let old = *place;
    *place = value;
    old
}

#[builtin]
pub fn take<T: DeviceType + Default>(place: &mut T) -> T {
    std::mem::replace(place, T::default())
}

#[builtin]
pub fn drop<T: DeviceType>(_: T) {}

#[builtin]
pub fn min<T: Ordered>(a: T, b: T) -> T {
    if intrinsic!(is_integer(a) as bool) {
        intrinsic!(min(a, b))
    } else if b < a {
        b
    } else {
        a
    }
}

#[builtin]
pub fn max<T: Ordered>(a: T, b: T) -> T {
    if intrinsic!(is_integer(a) as bool) {
        intrinsic!(max(a, b))
    } else if b < a {
        a
    } else {
        b
    }
}

#[builtin]
pub fn from_fn<T: DeviceType, const N: usize, F: FnMut(usize) -> T>(f: F) -> [T; N] {
    if N <= MAX_UNROLLED {
        return intrinsic!(unroll(N, f) as [T; N]);
    }
    let mut array = intrinsic!(blank() as [T; N]);
    for index in 0..N {
        array[index] = f(index);
    }
    array
}

#[builtin]
pub fn zip<A: Iterable + IntoIterator, B: Iterable + IntoIterator>(
    a: A,
    b: B,
) -> Zip<A::IntoIter, B::IntoIter> {
    intrinsic!(zip(intrinsic!(into_iter(a)), b) as _)
}

#[builtin]
pub fn once<T: DeviceType>(item: T) -> Once<T> {
    intrinsic!(into_iter([item]) as _)
}

#[builtin]
pub fn repeat<T: Cloneable>(item: T) -> Repeat<T> {
    intrinsic!(map(0..u64::MAX, |_: u64| clone_target(&item)) as _)
}

/// The last is the item itself, which shows if its `Clone` is written by hand.
#[builtin]
pub fn repeat_n<T: Cloneable>(item: T, count: usize) -> RepeatN<T> {
    let nth = |index: usize| match index.wrapping_add(1) == count {
        true => copy(&item),
        false => clone_target(&item),
    };
    intrinsic!(map(0..count, nth) as _)
}

/// No loop outlasts this range, and one with a length zips into a counted loop.
#[builtin]
pub fn repeat_with<T, F: FnMut() -> T>(f: F) -> RepeatWith<F> {
    intrinsic!(map(0..u64::MAX, |_: u64| f()) as _)
}

/// `iter::from_fn`.
#[builtin]
pub fn generate<T, F: FnMut() -> Option<T>>(f: F) -> FromFn<F> {
    intrinsic!(generate((), (), |_: &mut (), _: &mut ()| f()) as _)
}

#[builtin]
pub fn successors<T: DeviceType, F: FnMut(&T) -> Option<T>>(
    first: Option<T>,
    f: F,
) -> Successors<T, F> {
    let next = |_: &mut (), ahead: &mut Option<T>| {
        let item = ahead.take()?;
        *ahead = f(&item);
        Some(item)
    };
    intrinsic!(generate((), first, next) as _)
}
