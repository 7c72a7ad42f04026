//! Iterators. The compiler has the adaptors built in, and the consumers are plain loops.

use std::iter::{Copied, Enumerate, Filter, Map, Rev, Skip, StepBy, Take, Zip};
use std::ops::{Range, RangeFrom, RangeInclusive};
use std::{array, slice};

use typecl_macros::builtin;

use super::{Int, Number};
use crate::DeviceType;

/// What a `for` loop takes.
#[diagnostic::on_unimplemented(
    message = "a kernel cannot iterate over `{Self}`",
    note = "kernels iterate over ranges of integers, arrays and slices, and adaptors of those",
    note = "for a type of your own, add a method that returns an `Option`, and loop with `while let`"
)]
pub trait Iterable {}

/// An iterator that the compiler knows.
#[diagnostic::on_unimplemented(
    message = "a kernel cannot iterate over `{Self}`",
    note = "kernels iterate over ranges of integers, arrays and slices, and adaptors of those"
)]
pub trait DeviceIterator: Iterable {}

macro_rules! iterables {
    ($set:ident: $([$($generics:tt)*] $ty:ty;)*) => {
        $(#[diagnostic::do_not_recommend] impl<$($generics)*> $set for $ty {})*
    };
    ($($rows:tt)*) => {
        iterables!(Iterable: $($rows)*);
        iterables!(DeviceIterator: $($rows)*);
    };
}

iterables! {
    Iterable:
    [T, const N: usize] [T; N];
    [T, const N: usize] &[T; N];
    [T, const N: usize] &mut [T; N];
    [T] &[T];
    [T] &mut [T];
}

iterables! {
    [T: Int] Range<T>;
    [T: Int] RangeInclusive<T>;
    [T: Int] RangeFrom<T>;
    [T, const N: usize] array::IntoIter<T, N>;
    [T] slice::Iter<'_, T>;
    [T] slice::IterMut<'_, T>;
    [I: DeviceIterator] &mut I;
    [I] Copied<I>;
    [I] Enumerate<I>;
    [I] Rev<I>;
    [I] Skip<I>;
    [I] StepBy<I>;
    [I] Take<I>;
    [I, F] Filter<I, F>;
    [I, F] Map<I, F>;
    [A, B] Zip<A, B>;
}

#[builtin]
impl<I: Iterable + IntoIterator> IterableMethods for I {
    fn into_iter<J: IntoIterator>(self: J) -> J::IntoIter {
        intrinsic!(into_iter(self) as _)
    }
}

#[builtin]
impl<I: DeviceIterator + Iterator> IteratorMethods for I {
    fn next(&mut self) -> Option<I::Item>
    where
        I::Item: DeviceType,
    {
        intrinsic!(next(self) as Option<I::Item>)
    }

    fn rev(self) -> Rev<I> {
        intrinsic!(rev(self) as _)
    }

    fn enumerate(self) -> Enumerate<I> {
        intrinsic!(enumerate(self) as _)
    }

    fn copied(self) -> Copied<I> {
        intrinsic!(copied(self) as _)
    }

    fn skip(self, count: usize) -> Skip<I> {
        intrinsic!(skip(self, count) as _)
    }

    fn take(self, count: usize) -> Take<I> {
        intrinsic!(take(self, count) as _)
    }

    fn step_by(self, step: usize) -> StepBy<I> {
        assert!(step != 0);
        intrinsic!(step_by(self, step) as _)
    }

    fn zip<J: Iterable + IntoIterator>(self, other: J) -> Zip<I, J::IntoIter> {
        intrinsic!(zip(self, other) as _)
    }

    fn map<U, F: FnMut(I::Item) -> U>(self, f: F) -> Map<I, F> {
        intrinsic!(map(self, f) as _)
    }

    fn filter<F: FnMut(&I::Item) -> bool>(self, predicate: F) -> Filter<I, F> {
        intrinsic!(filter(self, predicate) as _)
    }

    fn fold<A: DeviceType, F: FnMut(A, I::Item) -> A>(self, mut total: A, f: F) -> A {
        for item in self {
            total = f(total, item);
        }
        total
    }

    fn sum<S: Number>(self) -> S {
        // The sum of no floats is -0.0.
        let mut total = S::from_f64(-0.0);
        for item in self {
            total += intrinsic!(peel(item) as S);
        }
        total
    }

    fn any<F: FnMut(I::Item) -> bool>(#[drained] &mut self, predicate: F) -> bool {
        for item in self {
            if predicate(item) {
                return true;
            }
        }
        false
    }
}
