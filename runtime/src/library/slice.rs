//! The methods and the indexing of arrays and slices.

use std::ops::Range;
use std::slice::{Iter, IterMut};

use typecl_macros::builtin;

use super::operators::operators;
use crate::DeviceType;
use crate::witness::op;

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

operators! {
    [T] [T]: op::Index, usize;
    [T, I] [T]: op::IndexMut, I => [T]: op::Index, I;
    [T, I, const N: usize] [T; N]: op::Index, I => [T]: op::Index, I;
    [T, I, const N: usize] [T; N]: op::IndexMut, I => [T]: op::Index, I;
}

#[builtin]
impl<T: DeviceType> Index<Range<usize>> for [T] {
    fn index(&self, range: Range<usize>) -> &[T] {
        let (start, end, len) = (range.start, range.end, self.len());
        assert!(
            start <= len,
            "range start index {start} out of range for slice of length {len}"
        );
        assert!(
            end <= len,
            "range end index {end} out of range for slice of length {len}"
        );
        assert!(
            start <= end,
            "slice index starts at {start} but ends at {end}"
        );
        intrinsic!(subslice(self, start, end.wrapping_sub(start)))
    }
}

#[builtin(low)]
impl<T: DeviceType, S: Sequence<Element = T> + ?Sized> SliceMethods for S {
    fn len(self: &[T]) -> usize {
        intrinsic!(len(self) as _)
    }

    fn iter(self: &[T]) -> Iter<'_, T> {
        intrinsic!(into_iter(self) as _)
    }

    fn iter_mut(self: &mut [T]) -> IterMut<'_, T> {
        intrinsic!(into_iter(self) as _)
    }
}
