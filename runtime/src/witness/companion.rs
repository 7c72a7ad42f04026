//! Finding the companion of a function or a method.

use std::marker::PhantomData;
use std::ops::{Deref, DerefMut};

use typecl_codegen::lower::Definition;

use super::{Operands, Operator, Slot, any, op, slot};
use crate::{DeviceType, Int};

/// What a companion returns: the function's result type, and a closure type that defines it. A
/// fallback sets one of the other parameters, which [`link`] then refuses.
pub struct Twin<R, D, M = Marked, F = Marked>(PhantomData<(R, D, F, M)>);

/// What the fallback for a method of `B` returns.
pub type NoMethod<R, B> = Twin<R, fn() -> Definition, Missing<B>>;

/// What the fallback for a free function returns.
pub type NoFunction<R> = Twin<R, fn() -> Definition, Marked, Missing<NotMarked>>;

pub fn twin<R, D: Fn() -> Definition + Copy>(_: D) -> Twin<R, D> {
    Twin(PhantomData)
}

/// The last argument is an integer whose type stays open.
pub fn link<R, D, M, F, I>(_: Slot<D>, _: Twin<R, D, M, F>, _: I) -> R
where
    M: Late<I, Found: HasDeviceMethod>,
    F: Late<I, Found: IsMarked>,
{
    any()
}

/// Says that a lookup in `T` found no companion.
pub struct Missing<T: ?Sized>(PhantomData<T>);

/// Holds back what is [`Missing`] until rustc has chosen the integer type `I`. It chooses none in a
/// function with errors, so a misspelt callee gets only rustc's own message.
pub trait Late<I> {
    type Found: ?Sized;
}

impl<I> Late<I> for Marked {
    type Found = Marked;
}

impl<T: ?Sized> Late<i32> for Missing<T> {
    type Found = T;
}

impl<T: ?Sized> Late<i64> for Missing<T> {
    type Found = T;
}

/// The companion of `From::from`.
pub fn conversion<A: DeviceType, B: Operator<op::From, A>>(
    arguments: (A,),
) -> Twin<B, impl Fn() -> Definition + Copy> {
    crate::library::functions::convert::__twin(arguments)
}

/// The receiver of a method's companion. Method lookup tries four ranks in turn:
///
/// 1. `Probe<B>` has the companions of `std`'s inherent methods, which outrank any trait's.
/// 2. `&B` has those of users, and of `std`'s traits.
/// 3. `&&B` has those that an array gets by becoming a slice.
/// 4. `&mut &B` has the shadow's fallback, which is an error in our own words.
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

/// `a.max(b)` on references to integers is `Ord`'s method of the reference, so the integer's own
/// companion must not be found.
impl<T: Int> Slot<&T> {
    pub fn hide_int(self) -> Slot<()> {
        slot()
    }
}

impl<T: Int> Slot<&mut T> {
    pub fn hide_int(self) -> Slot<()> {
        slot()
    }
}

/// Fails ahead of the same bound on the companion of `sum`, which rustc would name in a note.
impl<I: Iterator> Slot<I> {
    pub fn total<O, S: Operator<O, I::Item>>(self, _: O, total: S) -> S {
        total
    }
}

/// The methods of slots, for the types that they leave alone.
pub trait Peel: Sized {
    fn hide_int(self) -> Self {
        self
    }

    fn peel(self) -> Self {
        self
    }

    fn total<O, S>(self, _: O, total: S) -> S {
        total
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
    note = "if it is from `std`, use one of the methods that docs/built-ins.md lists, or write it as a `#[device]` function"
)]
pub trait HasDeviceMethod {}

#[diagnostic::do_not_recommend]
impl HasDeviceMethod for Marked {}

#[diagnostic::on_unimplemented(
    message = "a kernel can call only functions that are marked `#[device]`",
    label = "this function is not marked",
    note = "if it is your own, add `#[device]` above its definition",
    note = "if it is from `std`, use one that docs/built-ins.md lists, under the path that it has there"
)]
pub trait IsMarked {}

#[diagnostic::do_not_recommend]
impl IsMarked for Marked {}

/// Stands in for the struct of a function that has none.
pub struct Unmarked<R>(R);

impl<R> Unmarked<R> {
    pub fn __twin(_: impl Sized) -> NoFunction<R> {
        any()
    }
}

#[diagnostic::on_unimplemented(
    message = "a kernel can call only functions that are marked `#[device]`",
    label = "this function is not marked",
    note = "if it is your own, add `#[device]` above its definition",
    note = "if it is from `std`, use one that docs/built-ins.md lists, under the path that it has there"
)]
pub trait IsFromStd {}

#[diagnostic::do_not_recommend]
impl<F> IsFromStd for Operands<F, F> {}

#[diagnostic::on_unimplemented(
    message = "an inherent method of the same name hides this one, and is not marked `#[device]`",
    label = "calls would reach the other method",
    note = "add `#[device]` to the inherent `impl`, or rename one of the two"
)]
pub trait IsUnhidden {}

#[diagnostic::do_not_recommend]
impl<F> IsUnhidden for Operands<F, F> {}

/// Says that a type has a marked inherent method of some name.
pub struct Marked;

impl Marked {
    pub fn check(self, _: impl Sized) {}
}

/// Says that it has none, so the name must lead to the trait's method.
pub struct NotMarked;

impl NotMarked {
    pub fn check(self, _: impl IsUnhidden) {}
}

/// Says that a name like one of `std`'s has no companion of its own, so it must be `std`'s.
pub struct FromStd;

impl FromStd {
    pub fn check(self, _: impl IsFromStd) {}
}
