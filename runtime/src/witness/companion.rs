//! Finding the companion of a function or a method.

use std::marker::PhantomData;
use std::ops::{Deref, DerefMut};

use typecl_codegen::lower::Definition;

use super::{Operator, Slot, any, op, slot};
use crate::DeviceType;

/// What a companion returns: the function's result type, and a closure type that defines it.
pub struct Twin<R, D>(PhantomData<(R, D)>);

pub fn twin<R, D: Fn() -> Definition + Copy>(_: D) -> Twin<R, D> {
    Twin(PhantomData)
}

pub fn link<R, D>(_: Slot<D>, _: Twin<R, D>) -> R {
    any()
}

/// The companion of `From::from`.
pub fn conversion<A: DeviceType, B: Operator<op::From, A>>(
    arguments: (A,),
) -> Twin<B, impl Fn() -> Definition + Copy> {
    crate::library::functions::convert::__twin(arguments)
}

/// The receiver of a method's companion. Method lookup tries three ranks in turn:
///
/// 1. `Probe<B>` has the companions of `std`'s inherent methods, which outrank any trait's.
/// 2. `&B` has those of users, and of `std`'s traits.
/// 3. `&mut &B` has the shadow's fallback, which is an error in our own words.
pub struct Probe<'a, B: ?Sized>(&'a B);

impl<'a, B: ?Sized> Deref for Probe<'a, B> {
    type Target = &'a B;

    fn deref(&self) -> &&'a B {
        &self.0
    }
}

impl<B: ?Sized> DerefMut for Probe<'_, B> {
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.0
    }
}

impl<T: ?Sized> Slot<T> {
    pub fn probe<'a>(self) -> Probe<'a, T> {
        any()
    }
}

impl<T: ?Sized> Slot<&T> {
    pub fn peel(self) -> Slot<T> {
        slot()
    }
}

impl<T: ?Sized> Slot<&mut T> {
    pub fn peel(self) -> Slot<T> {
        slot()
    }
}

/// `peel` where there is no reference.
pub trait Peel: Sized {
    fn peel(self) -> Self {
        self
    }
}

impl<T: ?Sized> Peel for Slot<T> {}

/// Gives the slot for the `Type` of `Type::function()`, with its arguments left to inference.
pub trait SlotOf {
    fn __slot() -> Slot<Self> {
        slot()
    }
}

impl<T: ?Sized> SlotOf for T {}

#[diagnostic::on_unimplemented(
    message = "this method of `{Self}` cannot be used in a kernel",
    label = "has no device code",
    note = "if it is your own, add `#[device]` to its `impl`, and to its trait if it has one",
    note = "if it is from `std`, use one of the methods that docs/language.md lists, or write it as a `#[device]` function"
)]
pub trait HasDeviceMethod {
    type Output;
    type Define;
}

#[diagnostic::on_unimplemented(
    message = "a kernel can call only functions that are marked `#[device]`",
    label = "this function is not marked",
    note = "add `#[device]` above its definition"
)]
pub trait IsMarked {
    type Output;
    type Define;
}

/// Stands in for the struct of a function that has none.
pub struct Unmarked;

impl Unmarked {
    pub fn __twin<A: IsMarked>(_: A) -> Twin<A::Output, A::Define> {
        any()
    }
}

#[diagnostic::on_unimplemented(
    message = "a kernel can call only functions that are marked `#[device]`",
    label = "this function is not marked",
    note = "add `#[device]` above its definition"
)]
pub trait IsFromStd<F> {}

#[diagnostic::do_not_recommend]
impl<F> IsFromStd<F> for F {}

#[diagnostic::on_unimplemented(
    message = "an inherent method of the same name hides this one, and is not marked `#[device]`",
    label = "calls would reach the other method",
    note = "add `#[device]` to the inherent `impl`, or rename one of the two"
)]
pub trait IsUnhidden<F> {}

#[diagnostic::do_not_recommend]
impl<F> IsUnhidden<F> for F {}

/// Says that a type has a marked inherent method of some name.
pub struct Marked;

impl Marked {
    pub fn check<F, G>(self, _: F, _: G) {}
}

/// Says that it has none, so the name must lead to the trait's method.
pub struct NotMarked;

impl NotMarked {
    pub fn check<F: IsUnhidden<G>, G>(self, _: F, _: G) {}
}
