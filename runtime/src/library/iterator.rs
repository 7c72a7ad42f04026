//! Iterators and their adaptors, which the compiler has built in.

use std::iter::{
    Chain, Cloned, Copied, Cycle, Enumerate, Filter, FilterMap, FlatMap, Flatten, FromFn, Fuse,
    Inspect, Map, MapWhile, Once, Peekable, Repeat, RepeatN, RepeatWith, Rev, Scan, Skip,
    SkipWhile, StepBy, Successors, Take, TakeWhile, Zip,
};
use std::marker::PhantomData;
use std::ops::{Range, RangeFrom, RangeInclusive};
use std::{array, option, slice};

use typecl_macros::builtin;

use super::Int;
use super::operators::Cloneable;
use super::option::{Reference, clone_target};
use crate::DeviceType;

/// What a `for` loop takes.
#[diagnostic::on_unimplemented(
    message = "a kernel cannot iterate over `{Self}`",
    note = "kernels iterate over ranges of integers, arrays and slices, and adaptors of those",
    note = "for a type of your own, add a method that returns `impl Iterator`, as `iter::from_fn` makes one"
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
    [T] [T];
    [T] &[T];
    [T] &mut [T];
    [T] Option<T>;
    [T] &Option<T>;
    [T] &mut Option<T>;
}

// Nothing can make these, and so a chain gets one error and not one for each later stage.
iterables! {
    [I] Cycle<I>;
    [I] Fuse<I>;
    [I: Iterator] Peekable<I>;
    [T] slice::RChunks<'_, T>;
}

iterables! {
    [T: Int] Range<T>;
    [T: Int] RangeInclusive<T>;
    [T: Int] RangeFrom<T>;
    [T, const N: usize] array::IntoIter<T, N>;
    [T] slice::Iter<'_, T>;
    [T] slice::IterMut<'_, T>;
    [T] slice::Chunks<'_, T>;
    [T] slice::ChunksMut<'_, T>;
    [T] slice::ChunksExact<'_, T>;
    [T] slice::ChunksExactMut<'_, T>;
    [T] slice::Windows<'_, T>;
    [T, const N: usize] slice::ArrayWindows<'_, T, N>;
    [T] option::IntoIter<T>;
    [T] option::Iter<'_, T>;
    [T] option::IterMut<'_, T>;
    [T] Once<T>;
    [T] Repeat<T>;
    [T] RepeatN<T>;
    [F] RepeatWith<F>;
    [F] FromFn<F>;
    [T, F] Successors<T, F>;
    [I: DeviceIterator] &mut I;
    [I] Cloned<I>;
    [I] Copied<I>;
    [I] Enumerate<I>;
    [I] Rev<I>;
    [I] Skip<I>;
    [I] StepBy<I>;
    [I] Take<I>;
    [I, F] Filter<I, F>;
    [I, F] Map<I, F>;
    [I, F] FilterMap<I, F>;
    [I, F] Inspect<I, F>;
    [I, F] MapWhile<I, F>;
    [I, F] SkipWhile<I, F>;
    [I, F] TakeWhile<I, F>;
    [I, S, F] Scan<I, S, F>;
    [I: Iterator<Item: IntoIterator>] Flatten<I>;
    [I, U: IntoIterator, F] FlatMap<I, U, F>;
    [A, B] Chain<A, B>;
    [A, B] Zip<A, B>;
}

#[builtin]
impl<I: Iterable + ?Sized> IterableMethods for I {
    // The receiver may be an `I` or a reference to one.
    fn into_iter<R>(self: PhantomData<I>) -> R {
        intrinsic!(into_iter(self) as _)
    }
}

// `R` is `I` or `&mut I`, which has the same companions.
#[builtin]
impl<I: DeviceIterator + Iterator> IteratorMethods for I {
    fn by_ref(&mut self) -> &mut I {
        self
    }

    fn rev<R>(self) -> Rev<R> {
        intrinsic!(rev(self) as _)
    }

    fn enumerate<R>(self) -> Enumerate<R> {
        intrinsic!(enumerate(self) as _)
    }

    fn copied<R>(self) -> Copied<R> {
        intrinsic!(copied(self) as _)
    }

    fn skip<R>(self, count: usize) -> Skip<R> {
        intrinsic!(skip(self, count) as _)
    }

    fn take<R>(self, count: usize) -> Take<R> {
        intrinsic!(take(self, count) as _)
    }

    fn step_by<R>(self, step: usize) -> StepBy<R> {
        assert!(step != 0);
        intrinsic!(step_by(self, step) as _)
    }

    fn zip<J: Iterable + IntoIterator, R>(self, other: J) -> Zip<R, J::IntoIter> {
        intrinsic!(zip(self, other) as _)
    }

    fn map<U, F: FnMut(I::Item) -> U, R>(self, f: F) -> Map<R, F> {
        intrinsic!(map(self, f) as _)
    }

    fn filter<F: FnMut(&I::Item) -> bool, R>(self, predicate: F) -> Filter<R, F> {
        intrinsic!(filter(self, predicate) as _)
    }

    fn chain<J: Iterable + IntoIterator, R>(self, other: J) -> Chain<R, J::IntoIter> {
        intrinsic!(chain(self, other) as _)
    }

    fn cloned<R>(self) -> Cloned<R>
    where
        I::Item: Reference<Target: Cloneable>,
    {
        intrinsic!(map(self, |item: I::Item| clone_target(item)) as _)
    }

    fn inspect<F: FnMut(&I::Item), R>(self, f: F) -> Inspect<R, F> {
        let inspect = |item: I::Item| {
            f(&item);
            item
        };
        intrinsic!(map(self, inspect) as _)
    }

    fn filter_map<U: DeviceType, F: FnMut(I::Item) -> Option<U>, R>(self, f: F) -> FilterMap<R, F> {
        let kept = self.map(f).filter(|item| item.is_some());
        intrinsic!(map(kept, |item: Option<U>| intrinsic!(payload(item) as U)) as _)
    }

    fn flatten<R: Iterator<Item: IntoIterator>>(self) -> Flatten<R>
    where
        I::Item: Iterable,
    {
        intrinsic!(flatten(self) as _)
    }

    fn flat_map<U: Iterable + IntoIterator, F: FnMut(I::Item) -> U, R>(
        self,
        f: F,
    ) -> FlatMap<R, U, F> {
        intrinsic!(flatten(intrinsic!(map(self, f))) as _)
    }

    fn take_while<F: FnMut(&I::Item) -> bool, R>(self, predicate: F) -> TakeWhile<R, F>
    where
        I::Item: DeviceType,
    {
        let next = |inner: &mut I, is_done: &mut bool| {
            if *is_done {
                return None;
            }
            let item = inner.next()?;
            *is_done = !predicate(&item);
            (!*is_done).then_some(item)
        };
        intrinsic!(generate(self, false, next) as _)
    }

    fn skip_while<F: FnMut(&I::Item) -> bool, R>(self, predicate: F) -> SkipWhile<R, F>
    where
        I::Item: DeviceType,
    {
        let next = |inner: &mut I, has_begun: &mut bool| {
            inner.find(|item| {
                *has_begun = *has_begun || !predicate(item);
                *has_begun
            })
        };
        intrinsic!(generate(self, false, next) as _)
    }

    fn map_while<U: DeviceType, F: FnMut(I::Item) -> Option<U>, R>(self, f: F) -> MapWhile<R, F>
    where
        I::Item: DeviceType,
    {
        intrinsic!(generate(self, (), |inner: &mut I, _: &mut ()| f(inner.next()?)) as _)
    }

    fn scan<S: DeviceType, U: DeviceType, F: FnMut(&mut S, I::Item) -> Option<U>, R>(
        self,
        state: S,
        f: F,
    ) -> Scan<R, S, F>
    where
        I::Item: DeviceType,
    {
        intrinsic!(generate(self, state, |inner: &mut I, state: &mut S| f(
            state,
            inner.next()?
        )) as _)
    }
}

#[builtin]
impl<I: DeviceIterator> ChunksMethods for I {
    fn remainder<R>(&self) -> R {
        intrinsic!(remainder(self) as _)
    }

    fn into_remainder<R>(self) -> R {
        intrinsic!(remainder(self) as _)
    }
}
