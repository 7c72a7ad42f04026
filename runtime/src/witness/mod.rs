//! What the shadow of a function is written with. See the macros' `body` module.
//!
//! Functions that return a value of a user's type are only ever type-checked.

#![allow(missing_docs)]

mod companion;
mod fact;
mod operator;
mod parameter;

use std::marker::PhantomData;

pub use companion::*;
pub use fact::*;
pub use operator::*;
pub use parameter::*;

use crate::library::Iterable;

/// Stands for a type that rustc infers.
pub struct Slot<T: ?Sized>(PhantomData<*mut T>);

impl<T: ?Sized> Clone for Slot<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T: ?Sized> Copy for Slot<T> {}

#[inline(always)]
pub fn slot<T: ?Sized>() -> Slot<T> {
    Slot(PhantomData)
}

pub fn of<T: ?Sized>(_: &T) -> Slot<T> {
    slot()
}

macro_rules! open {
    ($($member:ident)*) => {
        /// The slots of a group.
        #[allow(clippy::type_complexity)]
        pub fn open<$($member: ?Sized),*>(_: [($(Slot<$member>,)*); 0]) -> ($(Slot<$member>,)*) {
            ($(slot::<$member>(),)*)
        }
    };
}

open!(A B C D E F G H I J K L M N O P);

pub fn tie<T: ?Sized>(_: Slot<T>, _: Slot<T>) {}

pub fn same<T>(_: Slot<T>, value: T) -> T {
    value
}

pub fn any<T>() -> T {
    unreachable!("a shadow is never run")
}

pub fn at<T>(_: Slot<T>) -> T {
    any()
}

pub fn place<'a, T: ?Sized>(_: Slot<T>) -> &'a mut T {
    any()
}

/// The same type without an expected type.
pub fn keep<'a, T: ?Sized>(_: &T) -> &'a mut T {
    any()
}

pub fn seen<'a, T: ?Sized>(_: Slot<T>, _: &T) -> &'a T {
    any()
}

pub fn iterable<I: Iterable>(iterable: I) -> I {
    iterable
}

/// Lowering needs no fact of an iterator's type, so this one can stand in for any.
pub type AnyIterator<T> = std::array::IntoIter<T, 0>;

/// rustc revisits each type that holds a closure until inference is over.
pub fn items<I: Iterator>(_: I) -> AnyIterator<I::Item> {
    any()
}

/// What `-> impl Iterator<Item = T>` asks of a body.
pub fn yielding<T, I: Iterator<Item = T>>() -> I {
    any()
}

/// `DeviceType`'s derive imports these, which makes rustc refuse other derives of the same names.
#[allow(dead_code, hidden_glob_reexports)]
pub mod derives {
    mod with_traits {
        pub use std::clone::Clone;
        pub use std::cmp::{Ord, PartialEq, PartialOrd};
    }
    pub use with_traits::*;

    // These hide the traits, whose names a user may give to others.
    enum Clone {}
    enum Ord {}
    enum PartialEq {}
    enum PartialOrd {}
}

/// Shadows import these, which makes rustc refuse other macros of the same names.
pub mod macros {
    pub use std::{
        assert, assert_eq, assert_ne, debug_assert, debug_assert_eq, debug_assert_ne, matches,
        panic, print, println, todo, unimplemented, unreachable,
    };
}
