//! What a position or a range selects of a slice.

use std::ops::{Range, RangeFrom, RangeFull, RangeInclusive, RangeTo, RangeToInclusive};

use typecl_macros::builtin;

use super::operators::operators;
use super::range::{Span, end_of, is_exhausted, start_of};
use crate::DeviceType;
use crate::witness::op;

/// What `get` takes.
pub trait Selector: DeviceType {
    type Selected<T: DeviceType>: DeviceType + ?Sized;
    /// `Self`, if it is a range.
    type Range: Span<Bound = usize>;
    const IS_RANGE: bool;
}

impl Selector for usize {
    type Selected<T: DeviceType> = T;
    type Range = RangeFull;
    const IS_RANGE: bool = false;
}

macro_rules! ranges {
    ($($range:ty),*) => {$(
        impl Selector for $range {
            type Selected<T: DeviceType> = [T];
            type Range = Self;
            const IS_RANGE: bool = true;
        }

        operators!([T: DeviceType] [T]: op::Index, $range = index_range<T, $range>;);
    )*};
}

ranges!(
    Range<usize>,
    RangeInclusive<usize>,
    RangeFrom<usize>,
    RangeTo<usize>,
    RangeToInclusive<usize>,
    RangeFull
);

operators! {
    [T] [T]: op::Index, usize;
    [T, I] [T]: op::IndexMut, I => [T]: op::Index, I;
    [T, I, const N: usize] [T; N]: op::Index, I => [T]: op::Index, I;
    [T, I, const N: usize] [T; N]: op::IndexMut, I => [T]: op::Index, I;
}

/// The same positions as `start..end`, and whether `range` ends within `len`.
#[builtin]
fn half_open<R: Span<Bound = usize>>(range: R, len: usize) -> (usize, usize, bool) {
    let start = if R::HAS_START { start_of(&range) } else { 0 };
    if !R::HAS_END {
        return (start, len, true);
    }
    let end = end_of(&range);
    if !R::IS_INCLUSIVE {
        return (start, end, end <= len);
    }
    let past = end.wrapping_add(1);
    (
        if is_exhausted(&range) && end < len {
            past
        } else {
            start
        },
        past,
        end < len,
    )
}

#[builtin]
fn index_range<T: DeviceType, R: Span<Bound = usize>>(slice: &[T], range: R) -> &[T] {
    let len = slice.len();
    let (start, end, is_inside) = half_open(range, len);
    // Where all is well the last two imply this one, which only picks the message.
    assert!(
        start <= len,
        "range start index {start} out of range for slice of length {len}"
    );
    let written = end.wrapping_sub(R::IS_INCLUSIVE as usize);
    assert!(
        is_inside,
        "range end index {written} out of range for slice of length {len}"
    );
    assert!(
        start <= end,
        "slice index starts at {start} but ends at {end}"
    );
    intrinsic!(subslice(slice, start, end.wrapping_sub(start)))
}

#[builtin]
pub fn select_unchecked<T: DeviceType, I: Selector>(slice: &[T], index: I) -> &I::Selected<T> {
    if I::IS_RANGE {
        let (start, end, _) = half_open(intrinsic!(same(index) as I::Range), slice.len());
        intrinsic!(subslice(slice, start, end.wrapping_sub(start)) as _)
    } else {
        intrinsic!(element(slice, index) as _)
    }
}

#[builtin]
pub fn select<T: DeviceType, I: Selector>(slice: &[T], index: I) -> Option<&I::Selected<T>> {
    let is_valid = if I::IS_RANGE {
        let (start, end, is_inside) = half_open(intrinsic!(same(index) as I::Range), slice.len());
        is_inside && start <= end
    } else {
        intrinsic!(same(index) as usize) < slice.len()
    };
    if is_valid {
        Some(select_unchecked(slice, index))
    } else {
        None
    }
}
