//! The methods of ranges.

use std::ops::{Range, RangeFrom, RangeFull, RangeInclusive, RangeTo, RangeToInclusive};

use typecl_macros::builtin;

use super::order::Ordered;
use crate::DeviceType;
use crate::witness::{Operator, op};

/// A range. Its fields are the bounds that it has and then, for `a..=b`, whether it is exhausted.
pub trait Span: DeviceType {
    type Bound: DeviceType;
    const HAS_START: bool;
    const HAS_END: bool;
    const IS_INCLUSIVE: bool;
}

macro_rules! spans {
    ($([$($generics:tt)*] $ty:ty, $bound:ty: $start:literal, $end:literal, $inclusive:literal;)*) => {$(
        impl<$($generics: DeviceType + PartialOrd)*> Span for $ty {
            type Bound = $bound;
            const HAS_START: bool = $start;
            const HAS_END: bool = $end;
            const IS_INCLUSIVE: bool = $inclusive;
        }
    )*};
}

spans! {
    [T] Range<T>, T: true, true, false;
    [T] RangeInclusive<T>, T: true, true, true;
    [T] RangeFrom<T>, T: true, false, false;
    [T] RangeTo<T>, T: false, true, false;
    [T] RangeToInclusive<T>, T: false, true, true;
    [] RangeFull, usize: false, false, false;
}

#[builtin]
pub fn start_of<R: Span>(range: &R) -> R::Bound {
    intrinsic!(field(range, 0u8) as _)
}

#[builtin]
pub fn end_of<R: Span>(range: &R) -> R::Bound {
    intrinsic!(field(range, R::HAS_START) as _)
}

#[builtin]
pub fn is_exhausted<R: Span>(range: &R) -> bool {
    R::HAS_START && R::IS_INCLUSIVE && intrinsic!(field(range, 2u8) as bool)
}

#[builtin]
fn ends_after<R: Span<Bound: Ordered + Operator<op::Le, R::Bound>>>(
    range: &R,
    value: &R::Bound,
) -> bool {
    if R::IS_INCLUSIVE && !is_exhausted(range) {
        *value <= end_of(range)
    } else {
        *value < end_of(range)
    }
}

#[builtin]
impl<T: DeviceType, R: Span<Bound = T>> RangeMethods for R {
    fn contains(&self, value: &T) -> bool
    where
        T: Ordered + Operator<op::Le, T>,
    {
        (!R::HAS_START || start_of(self) <= *value) && (!R::HAS_END || ends_after(self, value))
    }

    fn is_empty(&self) -> bool
    where
        T: Ordered + Operator<op::Le, T>,
    {
        !ends_after(self, &start_of(self))
    }

    fn start(&self) -> &T {
        intrinsic!(borrow_field(self, 0u8) as _)
    }

    fn end(&self) -> &T {
        intrinsic!(borrow_field(self, 1u8) as _)
    }
}
