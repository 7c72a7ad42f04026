//! `Clone` and the comparisons of tuples, arrays, slices, ranges and `std`'s enums. They go through
//! the elements' own, so an impl that is written by hand counts.

use std::array;
use std::cmp::{Ordering, Reverse};
use std::marker::PhantomData;
use std::num::{FpCategory, Wrapping};
use std::ops::{Range, RangeFrom, RangeFull, RangeInclusive, RangeTo, RangeToInclusive};

use typecl_macros::builtin;

use super::operators::{Cloneable, copy, operators};
use super::option::clone_target;
use super::order::{Equatable, PartiallyOrdered, TotallyOrdered, order, partial_order};
use super::slice::at;
use crate::DeviceType;
use crate::witness::op;

/// A comparison that follows from `eq` or `partial_cmp`.
pub trait Derived {}

impl Derived for op::Ne {}
impl Derived for op::Lt {}
impl Derived for op::Le {}
impl Derived for op::Gt {}
impl Derived for op::Ge {}

/// Has the [`Derived`] comparisons of `T`.
pub struct Provided<T: ?Sized>(PhantomData<T>);

operators! {
    [T: Equatable + ?Sized] Provided<T>: op::Ne, () = unequal<T>;
    [T: PartiallyOrdered + ?Sized] Provided<T>: op::Lt, () = less<T>;
    [T: PartiallyOrdered + ?Sized] Provided<T>: op::Le, () = at_most<T>;
    [T: PartiallyOrdered + ?Sized] Provided<T>: op::Gt, () = greater<T>;
    [T: PartiallyOrdered + ?Sized] Provided<T>: op::Ge, () = at_least<T>;
}

#[builtin]
fn unequal<T: Equatable + ?Sized>(a: &T, b: &T) -> bool {
    !(a == b)
}

#[builtin]
fn less<T: PartiallyOrdered + ?Sized>(a: &T, b: &T) -> bool {
    matches!(partial_order(a, b), Some(Ordering::Less))
}

#[builtin]
fn at_most<T: PartiallyOrdered + ?Sized>(a: &T, b: &T) -> bool {
    matches!(partial_order(a, b), Some(Ordering::Less | Ordering::Equal))
}

#[builtin]
fn greater<T: PartiallyOrdered + ?Sized>(a: &T, b: &T) -> bool {
    matches!(partial_order(a, b), Some(Ordering::Greater))
}

#[builtin]
fn at_least<T: PartiallyOrdered + ?Sized>(a: &T, b: &T) -> bool {
    matches!(
        partial_order(a, b),
        Some(Ordering::Greater | Ordering::Equal)
    )
}

/// All comparisons of a type, from three functions.
macro_rules! comparisons {
    ([$($parameter:ident)*] $ty:ty = $eq:ident, $partial_cmp:ident, $cmp:ident<$($argument:ty),*>) => {
        operators! {
            [$($parameter: Equatable),*] $ty: op::Eq, $ty = $eq<$($argument),*>;
            [$($parameter: PartiallyOrdered),*] $ty: op::PartialCmp, $ty = $partial_cmp<$($argument),*>;
            [$($parameter: TotallyOrdered),*] $ty: op::Cmp, $ty = $cmp<$($argument),*>;
            [O: Derived, $($parameter),*] $ty: O, $ty => Provided<$ty>: O, ();
        }
    };
}

comparisons!([]() = tags_equal, tags_partial_order, tags_order<()>);
comparisons!([] Ordering = tags_equal, tags_partial_order, tags_order<Ordering>);
comparisons!([] FpCategory = tags_equal, tags_partial_order, tags_order<FpCategory>);

#[builtin]
pub fn tags_equal<T: DeviceType>(a: &T, b: &T) -> bool {
    intrinsic!(discriminant(a) as i8) == intrinsic!(discriminant(b) as i8)
}

#[builtin]
fn tags_partial_order<T: DeviceType>(a: &T, b: &T) -> Option<Ordering> {
    Some(tags_order(a, b))
}

#[builtin]
fn tags_order<T: DeviceType>(a: &T, b: &T) -> Ordering {
    order(
        &intrinsic!(discriminant(a) as i8),
        &intrinsic!(discriminant(b) as i8),
    )
}

comparisons!([T] Option<T> = options_equal, options_partial_order, options_order<T>);

#[builtin]
fn options_equal<T: Equatable>(a: &Option<T>, b: &Option<T>) -> bool {
    match (a, b) {
        (Some(a), Some(b)) => a == b,
        _ => tags_equal(a, b),
    }
}

#[builtin]
fn options_partial_order<T: PartiallyOrdered>(a: &Option<T>, b: &Option<T>) -> Option<Ordering> {
    match (a, b) {
        (Some(a), Some(b)) => partial_order(a, b),
        _ => tags_partial_order(a, b),
    }
}

#[builtin]
fn options_order<T: TotallyOrdered>(a: &Option<T>, b: &Option<T>) -> Ordering {
    match (a, b) {
        (Some(a), Some(b)) => order(a, b),
        _ => tags_order(a, b),
    }
}

comparisons!([T E] Result<T, E> = results_equal, results_partial_order, results_order<T, E>);

#[builtin]
fn results_equal<T: Equatable, E: Equatable>(a: &Result<T, E>, b: &Result<T, E>) -> bool {
    match (a, b) {
        (Ok(a), Ok(b)) => a == b,
        (Err(a), Err(b)) => a == b,
        _ => false,
    }
}

#[builtin]
fn results_partial_order<T: PartiallyOrdered, E: PartiallyOrdered>(
    a: &Result<T, E>,
    b: &Result<T, E>,
) -> Option<Ordering> {
    match (a, b) {
        (Ok(a), Ok(b)) => partial_order(a, b),
        (Err(a), Err(b)) => partial_order(a, b),
        _ => tags_partial_order(a, b),
    }
}

#[builtin]
fn results_order<T: TotallyOrdered, E: TotallyOrdered>(
    a: &Result<T, E>,
    b: &Result<T, E>,
) -> Ordering {
    match (a, b) {
        (Ok(a), Ok(b)) => order(a, b),
        (Err(a), Err(b)) => order(a, b),
        _ => tags_order(a, b),
    }
}

comparisons!([T][T] = slices_equal, slices_partial_order, slices_order<T>);

#[builtin]
fn slices_equal<T: Equatable>(a: &[T], b: &[T]) -> bool {
    a.len() == b.len() && b.starts_with(a)
}

#[builtin]
fn slices_partial_order<T: PartiallyOrdered>(a: &[T], b: &[T]) -> Option<Ordering> {
    for index in 0..a.len().min(b.len()) {
        match partial_order::<T>(at(a, index), at(b, index)) {
            Some(Ordering::Equal) => {}
            decided => return decided,
        }
    }
    Some(order(&a.len(), &b.len()))
}

#[builtin]
fn slices_order<T: TotallyOrdered>(a: &[T], b: &[T]) -> Ordering {
    for index in 0..a.len().min(b.len()) {
        match order::<T>(at(a, index), at(b, index)) {
            Ordering::Equal => {}
            decided => return decided,
        }
    }
    order(&a.len(), &b.len())
}

// Lowering makes a slice of an array where the callee takes one.
macro_rules! as_slices {
    ($($op:ty)*) => {$(operators! {
        [T, const N: usize] [T; N]: $op, [T; N] => [T]: $op, [T];
    })*};
}

macro_rules! mixed_slices {
    ($($op:ty)*) => {$(operators! {
        [T, const N: usize] [T; N]: $op, [T] => [T]: $op, [T];
        [T, const N: usize] [T; N]: $op, &[T] => [T]: $op, [T];
        [T, const N: usize] [T; N]: $op, &mut [T] => [T]: $op, [T];
        [T, const N: usize] [T]: $op, [T; N] => [T]: $op, [T];
        [T, const N: usize] &[T]: $op, [T; N] => [T]: $op, [T];
        [T, const N: usize] &mut [T]: $op, [T; N] => [T]: $op, [T];
    })*};
}

as_slices!(op::Eq op::Ne op::Lt op::Le op::Gt op::Ge op::PartialCmp op::Cmp);
mixed_slices!( op::Eq op::Ne);

/// The first field of a tuple or a range, and a tuple of the others.
#[builtin]
fn split<T: DeviceType, A: DeviceType, R: DeviceType>(whole: &T) -> (A, R) {
    intrinsic!(split(whole) as _)
}

macro_rules! tuples {
    () => {};
    ($first:ident $($rest:ident)*) => {
        comparisons!([$first $($rest)*] ($first, $($rest,)*) = fields_equal, fields_partial_order,
            fields_order<($first, $($rest,)*), $first, ($($rest,)*)>);
        operators! {
            [$first: Cloneable, $($rest: Cloneable),*] ($first, $($rest,)*): op::Clone, ()
                = clone_fields<($first, $($rest,)*), $first, ($($rest,)*)>;
        }
        tuples!($($rest)*);
    };
}

tuples!(A B C D E F G H I J K L);

comparisons!([T] Wrapping<T> = fields_equal, fields_partial_order, fields_order<Wrapping<T>, T, ()>);
operators!([T: Cloneable] Wrapping<T>: op::Clone, () = clone_fields<Wrapping<T>, T, ()>;);

comparisons!([T] Reverse<T> = reverses_equal, reverses_partial_order, reverses_order<T>);

operators! {
    [T: Cloneable] Reverse<T>: op::Clone, () = clone_fields<Reverse<T>, T, ()>;
    [T: ?Sized] PhantomData<T>: op::Clone, () = copy<PhantomData<T>>;
    [T: ?Sized] PhantomData<T>: op::Eq, PhantomData<T> = tags_equal<PhantomData<T>>;
}

#[builtin]
fn reverses_equal<T: Equatable>(a: &Reverse<T>, b: &Reverse<T>) -> bool {
    a.0 == b.0
}

#[builtin]
fn reverses_partial_order<T: PartiallyOrdered>(a: &Reverse<T>, b: &Reverse<T>) -> Option<Ordering> {
    partial_order(&b.0, &a.0)
}

#[builtin]
fn reverses_order<T: TotallyOrdered>(a: &Reverse<T>, b: &Reverse<T>) -> Ordering {
    order(&b.0, &a.0)
}

macro_rules! ranges {
    ($($range:ident: $rest:ty;)*) => {$(operators! {
        [T: Equatable + PartialOrd] $range<T>: op::Eq, $range<T> = fields_equal<$range<T>, T, $rest>;
        [T] $range<T>: op::Ne, $range<T> => Provided<$range<T>>: op::Ne, ();
        [T: Cloneable + PartialOrd] $range<T>: op::Clone, () = clone_fields<$range<T>, T, $rest>;
    })*};
}

ranges! {
    Range: (T,);
    RangeInclusive: (T, bool);
    RangeFrom: ();
    RangeTo: ();
    RangeToInclusive: ();
}

#[builtin]
fn fields_equal<T: DeviceType, A: Equatable, R: Equatable>(a: &T, b: &T) -> bool {
    let (a, b) = (split::<T, A, R>(a), split::<T, A, R>(b));
    a.0 == b.0 && a.1 == b.1
}

#[builtin]
fn fields_partial_order<T: DeviceType, A: PartiallyOrdered, R: PartiallyOrdered>(
    a: &T,
    b: &T,
) -> Option<Ordering> {
    let (a, b) = (split::<T, A, R>(a), split::<T, A, R>(b));
    match partial_order(&a.0, &b.0) {
        Some(Ordering::Equal) => partial_order(&a.1, &b.1),
        decided => decided,
    }
}

#[builtin]
fn fields_order<T: DeviceType, A: TotallyOrdered, R: TotallyOrdered>(a: &T, b: &T) -> Ordering {
    let (a, b) = (split::<T, A, R>(a), split::<T, A, R>(b));
    order(&a.0, &b.0).then_with(|| order(&a.1, &b.1))
}

#[builtin]
fn clone_fields<T: DeviceType, A: Cloneable, R: Cloneable>(whole: &T) -> T {
    let (first, rest) = split::<T, A, R>(whole);
    intrinsic!(unsplit(clone_target(&first), clone_target(&rest)) as T)
}

operators! {
    [] (): op::Clone, () = copy<()>;
    [] Ordering: op::Clone, () = copy<Ordering>;
    [] FpCategory: op::Clone, () = copy<FpCategory>;
    [] RangeFull: op::Clone, () = copy<RangeFull>;
    [T: Cloneable] Option<T>: op::Clone, () = clone_option<T>;
    [T: Cloneable, E: Cloneable] Result<T, E>: op::Clone, () = clone_result<T, E>;
    [T: Cloneable, const N: usize] [T; N]: op::Clone, () = clone_array<T, N>;
}

#[builtin]
fn clone_option<T: Cloneable>(option: &Option<T>) -> Option<T> {
    option.as_ref().map(|value| clone_target(value))
}

#[builtin]
fn clone_result<T: Cloneable, E: Cloneable>(result: &Result<T, E>) -> Result<T, E> {
    match result {
        Ok(value) => Ok(clone_target(value)),
        Err(error) => Err(clone_target(error)),
    }
}

#[builtin]
fn clone_array<T: Cloneable, const N: usize>(source: &[T; N]) -> [T; N] {
    array::from_fn(|index| clone_target(&source[index]))
}
