//! The methods of arrays and slices. To the compiler `&` and `&mut` are one type, so a method for
//! writing is the same code as the one for reading.

use std::array;
use std::cmp::Ordering;
use std::mem::swap;
use std::slice::{
    ArrayWindows, Chunks, ChunksExact, ChunksExactMut, ChunksMut, Iter, IterMut, Windows,
};

use typecl_macros::builtin;

use super::indexing::{Selector, select, select_unchecked};
use super::operators::Cloneable;
use super::option::clone_target;
use super::order::{Equatable, Ordered, TotallyOrdered};
use crate::DeviceType;
use crate::witness::{Operator, Probe, op};

/// An array or a slice.
pub trait Sequence {
    type Element;
}

impl<T> Sequence for [T] {
    type Element = T;
}

impl<T, const N: usize> Sequence for [T; N] {
    type Element = T;
}

/// `index` is in bounds.
#[builtin]
pub fn at<T: DeviceType>(slice: &[T], index: usize) -> &mut T {
    intrinsic!(element(slice, index) as _)
}

/// An insertion sort, which is stable and needs no second array.
#[builtin]
fn sort<T: DeviceType>(slice: &[T], is_less: impl FnMut(&T, &T) -> bool) {
    if intrinsic!(is_constant(slice.len()) as bool) && slice.len() <= 16 {
        // With no early end, the loops can be written out and an array can stay in registers.
        for next in 1..slice.len() {
            for passed in 0..next {
                let hole = next.wrapping_sub(passed);
                let (low, high) = (at(slice, hole.wrapping_sub(1)), at(slice, hole));
                if is_less(high, low) {
                    swap(low, high);
                }
            }
        }
        return;
    }
    for next in 1..slice.len() {
        let (value, mut hole) = (*at(slice, next), next);
        while hole > 0 && is_less(&value, at(slice, hole.wrapping_sub(1))) {
            *at(slice, hole) = *at(slice, hole.wrapping_sub(1));
            hole = hole.wrapping_sub(1);
        }
        *at(slice, hole) = value;
    }
}

impl<T: DeviceType> SliceMethods<T, [T]> for Probe<'_, [T]> {}

#[builtin(lowest)]
impl<T: DeviceType, S: Sequence<Element = T> + ?Sized> SliceMethods for S {
    fn len(self: &[T]) -> usize {
        intrinsic!(len(self) as _)
    }

    fn is_empty(self: &[T]) -> bool {
        self.len() == 0
    }

    fn as_slice(self: &[T]) -> &[T] {
        self
    }

    fn as_mut_slice(self: &mut [T]) -> &mut [T] {
        self
    }

    fn get<I: Selector>(self: &[T], index: I) -> Option<&I::Selected<T>> {
        select(self, index)
    }

    fn get_mut<I: Selector>(self: &mut [T], index: I) -> Option<&mut I::Selected<T>> {
        intrinsic!(same(select(self, index)) as _)
    }

    fn get_unchecked<I: Selector>(self: &[T], index: I) -> &I::Selected<T> {
        select_unchecked(self, index)
    }

    fn get_unchecked_mut<I: Selector>(self: &mut [T], index: I) -> &mut I::Selected<T> {
        intrinsic!(same(select_unchecked(self, index)) as _)
    }

    fn first(self: &[T]) -> Option<&T> {
        self.get(0usize)
    }

    fn first_mut(self: &mut [T]) -> Option<&mut T> {
        self.get_mut(0usize)
    }

    fn last(self: &[T]) -> Option<&T> {
        match self {
            [.., last] => Some(last),
            [] => None,
        }
    }

    fn last_mut(self: &mut [T]) -> Option<&mut T> {
        intrinsic!(same(self.last()) as _)
    }

    fn split_first(self: &[T]) -> Option<(&T, &[T])> {
        match self {
            [first, rest @ ..] => Some((first, rest)),
            [] => None,
        }
    }

    fn split_first_mut(self: &mut [T]) -> Option<(&mut T, &mut [T])> {
        intrinsic!(same(self.split_first()) as _)
    }

    fn split_last(self: &[T]) -> Option<(&T, &[T])> {
        match self {
            [rest @ .., last] => Some((last, rest)),
            [] => None,
        }
    }

    fn split_last_mut(self: &mut [T]) -> Option<(&mut T, &mut [T])> {
        intrinsic!(same(self.split_last()) as _)
    }

    fn split_at(self: &[T], mid: usize) -> (&[T], &[T]) {
        assert!(mid <= self.len(), "mid > len");
        (select_unchecked(self, ..mid), select_unchecked(self, mid..))
    }

    fn split_at_mut(self: &mut [T], mid: usize) -> (&mut [T], &mut [T]) {
        intrinsic!(same(self.split_at(mid)) as _)
    }

    fn split_at_checked(self: &[T], mid: usize) -> Option<(&[T], &[T])> {
        self.get(..mid).zip(self.get(mid..))
    }

    fn split_at_mut_checked(self: &mut [T], mid: usize) -> Option<(&mut [T], &mut [T])> {
        intrinsic!(same(self.split_at_checked(mid)) as _)
    }

    fn as_array<const N: usize>(self: &[T]) -> Option<&[T; N]> {
        self.first_chunk::<N>().filter(|_| self.len() == N)
    }

    fn as_mut_array<const N: usize>(self: &mut [T]) -> Option<&mut [T; N]> {
        intrinsic!(same(self.as_array::<N>()) as _)
    }

    fn first_chunk<const N: usize>(self: &[T]) -> Option<&[T; N]> {
        (self.len() >= N).then_some(intrinsic!(as_arrays(self) as &[T; N]))
    }

    fn first_chunk_mut<const N: usize>(self: &mut [T]) -> Option<&mut [T; N]> {
        intrinsic!(same(self.first_chunk::<N>()) as _)
    }

    fn last_chunk<const N: usize>(self: &[T]) -> Option<&[T; N]> {
        select_unchecked(self, self.len().saturating_sub(N)..).first_chunk::<N>()
    }

    fn last_chunk_mut<const N: usize>(self: &mut [T]) -> Option<&mut [T; N]> {
        intrinsic!(same(self.last_chunk::<N>()) as _)
    }

    fn split_first_chunk<const N: usize>(self: &[T]) -> Option<(&[T; N], &[T])> {
        self.first_chunk::<N>().zip(self.get(N..))
    }

    fn split_first_chunk_mut<const N: usize>(self: &mut [T]) -> Option<(&mut [T; N], &mut [T])> {
        intrinsic!(same(self.split_first_chunk::<N>()) as _)
    }

    fn as_chunks<const N: usize>(self: &[T]) -> (&[[T; N]], &[T]) {
        let rest = self.chunks_exact(N).remainder();
        (intrinsic!(as_arrays(self) as &[[T; N]]), rest)
    }

    fn as_chunks_mut<const N: usize>(self: &mut [T]) -> (&mut [[T; N]], &mut [T]) {
        intrinsic!(same(self.as_chunks::<N>()) as _)
    }

    fn as_flattened<U>(self: &[T]) -> U {
        intrinsic!(flattened(self) as _)
    }

    fn as_flattened_mut<U>(self: &mut [T]) -> U {
        intrinsic!(flattened(self) as _)
    }

    fn iter(self: &[T]) -> Iter<'_, T> {
        intrinsic!(into_iter(self) as _)
    }

    fn iter_mut(self: &mut [T]) -> IterMut<'_, T> {
        intrinsic!(into_iter(self) as _)
    }

    fn chunks(self: &[T], size: usize) -> Chunks<'_, T> {
        assert!(size != 0, "chunk size must be non-zero");
        intrinsic!(chunks(self, size) as _)
    }

    fn chunks_mut(self: &mut [T], size: usize) -> ChunksMut<'_, T> {
        intrinsic!(same(self.chunks(size)) as _)
    }

    fn chunks_exact(self: &[T], size: usize) -> ChunksExact<'_, T> {
        assert!(size != 0, "chunk size must be non-zero");
        intrinsic!(chunks_exact(self, size) as _)
    }

    fn chunks_exact_mut(self: &mut [T], size: usize) -> ChunksExactMut<'_, T> {
        intrinsic!(same(self.chunks_exact(size)) as _)
    }

    fn windows(self: &[T], size: usize) -> Windows<'_, T> {
        assert!(size != 0, "window size must be non-zero");
        intrinsic!(windows(self, size) as _)
    }

    fn array_windows<const N: usize>(self: &[T]) -> ArrayWindows<'_, T, N> {
        let as_array = |window: &[T]| intrinsic!(as_arrays(window) as &[T; N]);
        intrinsic!(map(self.windows(N), as_array) as _)
    }

    fn swap(self: &mut [T], a: usize, b: usize) {
        swap(&mut self[a], &mut self[b]);
    }

    fn reverse(self: &mut [T]) {
        let last = self.len().wrapping_sub(1);
        for index in 0..self.len() / 2 {
            swap(at(self, index), at(self, last.wrapping_sub(index)));
        }
    }

    fn rotate_left(self: &mut [T], mid: usize) {
        assert!(mid <= self.len());
        let (front, back) = self.split_at_mut(mid);
        front.reverse();
        back.reverse();
        self.reverse();
    }

    fn rotate_right(self: &mut [T], k: usize) {
        assert!(k <= self.len());
        self.rotate_left(self.len().wrapping_sub(k));
    }

    fn fill(self: &mut [T], value: T)
    where
        T: Cloneable,
    {
        // The last element gets the value itself, as in `std`.
        if intrinsic!(is_scalar(value) as bool) {
            self.fill_with(|| value);
        } else if let [rest @ .., last] = self {
            rest.fill_with(|| clone_target(&value));
            *last = value;
        }
    }

    fn fill_with(self: &mut [T], f: impl FnMut() -> T) {
        for element in self {
            *element = f();
        }
    }

    fn copy_from_slice(self: &mut [T], source: &[T]) {
        let (len, found) = (self.len(), source.len());
        assert!(
            len == found,
            "copy_from_slice: source slice length ({found}) does not match destination slice length ({len})"
        );
        for index in 0..len {
            *at(self, index) = *at(source, index);
        }
    }

    fn swap_with_slice(self: &mut [T], other: &mut [T]) {
        assert!(
            self.len() == other.len(),
            "destination and source slices have different lengths"
        );
        for index in 0..self.len() {
            swap(at(self, index), at(other, index));
        }
    }

    fn contains(self: &[T], value: &T) -> bool
    where
        T: Equatable,
    {
        self.iter().any(|element| *element == *value)
    }

    fn starts_with(self: &[T], prefix: &[T]) -> bool
    where
        T: Equatable,
    {
        prefix.len() <= self.len() && prefix.iter().zip(self).all(|(a, b)| *a == *b)
    }

    fn ends_with(self: &[T], suffix: &[T]) -> bool
    where
        T: Equatable,
    {
        select_unchecked(self, self.len().saturating_sub(suffix.len())..).starts_with(suffix)
    }

    fn binary_search_by<'a>(
        self: &'a [T],
        compare: impl FnMut(&'a T) -> Ordering,
    ) -> Result<usize, usize>
    where
        T: 'a,
    {
        if self.is_empty() {
            return Err(0);
        }
        // It halves until one element is left, so it finds the last of equals, as `std` does.
        let (mut low, mut count) = (0usize, self.len());
        while count > 1 {
            let middle = low.wrapping_add(count / 2);
            low = if compare(at(self, middle)).is_gt() {
                low
            } else {
                middle
            };
            count = count.wrapping_sub(count / 2);
        }
        match compare(at(self, low)) {
            Ordering::Less => Err(low.wrapping_add(1)),
            Ordering::Equal => Ok(low),
            Ordering::Greater => Err(low),
        }
    }

    fn binary_search(self: &[T], value: &T) -> Result<usize, usize>
    where
        T: Ord + TotallyOrdered,
    {
        self.binary_search_by(|element| element.cmp(value))
    }

    fn binary_search_by_key<'a, K: Ord + TotallyOrdered>(
        self: &'a [T],
        key: &K,
        f: impl FnMut(&'a T) -> K,
    ) -> Result<usize, usize>
    where
        T: 'a,
    {
        self.binary_search_by(|element| f(element).cmp(key))
    }

    fn partition_point(self: &[T], predicate: impl FnMut(&T) -> bool) -> usize {
        let side = |element: &T| {
            if predicate(element) {
                Ordering::Less
            } else {
                Ordering::Greater
            }
        };
        let (Ok(point) | Err(point)) = self.binary_search_by(side);
        point
    }

    fn is_sorted(self: &[T]) -> bool
    where
        T: PartialOrd + Operator<op::Le, T>,
    {
        self.windows(2).all(|pair| pair[0] <= pair[1])
    }

    fn sort(self: &mut [T])
    where
        T: Ordered,
    {
        sort(self, |a: &T, b: &T| *a < *b);
    }

    fn sort_by(self: &mut [T], compare: impl FnMut(&T, &T) -> Ordering) {
        sort(self, |a: &T, b: &T| compare(a, b).is_lt());
    }

    fn sort_by_key<K: Ordered>(self: &mut [T], f: impl FnMut(&T) -> K) {
        sort(self, |a: &T, b: &T| f(a) < f(b));
    }

    fn sort_unstable(self: &mut [T])
    where
        T: Ordered,
    {
        sort(self, |a: &T, b: &T| *a < *b);
    }

    fn sort_unstable_by(self: &mut [T], compare: impl FnMut(&T, &T) -> Ordering) {
        self.sort_by(compare);
    }

    fn sort_unstable_by_key<K: Ordered>(self: &mut [T], f: impl FnMut(&T) -> K) {
        sort(self, |a: &T, b: &T| f(a) < f(b));
    }
}

#[builtin]
impl<T: DeviceType, const N: usize> FixedArrayMethods for [T; N] {
    fn map<U: DeviceType>(self, f: impl FnMut(T) -> U) -> [U; N] {
        array::from_fn(|index| f(self[index]))
    }

    fn each_ref(&self) -> [&T; N] {
        array::from_fn(|index| &self[index])
    }

    fn each_mut(&mut self) -> [&mut T; N] {
        array::from_fn(|index| &mut self[index])
    }
}
