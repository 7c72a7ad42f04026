//! The methods of `Option`, `Result` and `bool`.

use std::fmt::Debug;
use std::mem::replace;
use std::option;

use typecl_macros::builtin;

use super::operators::Cloneable;
use crate::{DeviceType, Element};

/// A string literal, which exists only in the compiler.
pub trait Text {}

impl Text for &str {}

#[builtin]
impl<T: DeviceType> OptionMethods for Option<T> {
    fn is_some(&self) -> bool {
        matches!(self, Some(_))
    }

    fn is_none(&self) -> bool {
        matches!(self, None)
    }

    fn is_some_and(self, f: impl FnOnce(T) -> bool) -> bool {
        self.map_or(false, f)
    }

    fn is_none_or(self, f: impl FnOnce(T) -> bool) -> bool {
        self.map_or(true, f)
    }

    fn iter(&self) -> option::Iter<'_, T> {
        intrinsic!(into_iter(self) as _)
    }

    fn iter_mut(&mut self) -> option::IterMut<'_, T> {
        intrinsic!(into_iter(self) as _)
    }

    fn as_ref(&self) -> Option<&T> {
        match self {
            Some(value) => Some(value),
            None => None,
        }
    }

    fn as_mut(&mut self) -> Option<&mut T> {
        match self {
            Some(value) => Some(value),
            None => None,
        }
    }

    fn unwrap(self) -> T {
        self.expect("called `Option::unwrap()` on a `None` value")
    }

    fn expect(self, message: impl Text) -> T {
        match self {
            Some(value) => value,
            None => expect!(message, ""),
        }
    }

    fn unwrap_or(self, default: T) -> T {
        match self {
            Some(value) => value,
            None => default,
        }
    }

    fn unwrap_or_else(self, f: impl FnOnce() -> T) -> T {
        match self {
            Some(value) => value,
            None => f(),
        }
    }

    fn unwrap_or_default(self) -> T
    where
        T: Default,
    {
        self.unwrap_or(T::default())
    }

    fn map<U: DeviceType>(self, f: impl FnOnce(T) -> U) -> Option<U> {
        match self {
            Some(value) => Some(f(value)),
            None => None,
        }
    }

    fn map_or<U: DeviceType>(self, default: U, f: impl FnOnce(T) -> U) -> U {
        match self {
            Some(value) => f(value),
            None => default,
        }
    }

    fn map_or_else<U: DeviceType>(self, default: impl FnOnce() -> U, f: impl FnOnce(T) -> U) -> U {
        match self {
            Some(value) => f(value),
            None => default(),
        }
    }

    fn ok_or<E: DeviceType>(self, error: E) -> Result<T, E> {
        match self {
            Some(value) => Ok(value),
            None => Err(error),
        }
    }

    fn ok_or_else<E: DeviceType>(self, error: impl FnOnce() -> E) -> Result<T, E> {
        match self {
            Some(value) => Ok(value),
            None => Err(error()),
        }
    }

    fn and<U: DeviceType>(self, other: Option<U>) -> Option<U> {
        if self.is_some() { other } else { None }
    }

    fn and_then<U: DeviceType>(self, f: impl FnOnce(T) -> Option<U>) -> Option<U> {
        self.map_or(None, f)
    }

    fn filter(self, predicate: impl FnOnce(&T) -> bool) -> Self {
        match self {
            Some(value) if predicate(&value) => Some(value),
            _ => None,
        }
    }

    fn or(self, other: Self) -> Self {
        if self.is_some() { self } else { other }
    }

    fn or_else(self, f: impl FnOnce() -> Self) -> Self {
        if self.is_some() { self } else { f() }
    }

    fn xor(self, other: Self) -> Self {
        if self.is_some() && other.is_some() {
            None
        } else {
            self.or(other)
        }
    }

    fn zip<U: DeviceType>(self, other: Option<U>) -> Option<(T, U)> {
        Some((self?, other?))
    }

    fn take(&mut self) -> Self {
        replace(self, None)
    }

    fn replace(&mut self, value: T) -> Self {
        replace(self, Some(value))
    }

    fn insert(&mut self, value: T) -> &mut T {
        *self = Some(value);
        self.as_mut().unwrap()
    }

    fn get_or_insert(&mut self, value: T) -> &mut T {
        self.get_or_insert_with(|| value)
    }

    fn get_or_insert_with(&mut self, f: impl FnOnce() -> T) -> &mut T {
        let value = self.take().unwrap_or_else(f);
        self.insert(value)
    }
}

/// A shared or a mutable reference.
pub trait Reference: DeviceType {
    type Target: DeviceType;
}

impl<T: DeviceType> Reference for &T {
    type Target = T;
}

impl<T: DeviceType> Reference for &mut T {
    type Target = T;
}

#[builtin]
pub fn clone_target<R: Reference<Target: Cloneable>>(reference: R) -> R::Target {
    overloaded!(<R::Target as Clone<()>>::call(reference) as R::Target)
}

#[builtin]
impl<R: Reference> OptionOfReferenceMethods for Option<R> {
    fn copied(self) -> Option<R::Target> {
        Some(intrinsic!(read(self?) as R::Target))
    }

    fn cloned(self) -> Option<R::Target>
    where
        R::Target: Cloneable,
    {
        Some(clone_target(self?))
    }
}

#[builtin]
impl<T: DeviceType> OptionOfOptionMethods for Option<Option<T>> {
    fn flatten(self) -> Option<T> {
        self?
    }
}

#[builtin]
impl<T: DeviceType, E: DeviceType> ResultMethods for Result<T, E> {
    fn is_ok(&self) -> bool {
        matches!(self, Ok(_))
    }

    fn is_err(&self) -> bool {
        matches!(self, Err(_))
    }

    fn is_ok_and(self, f: impl FnOnce(T) -> bool) -> bool {
        self.ok().is_some_and(f)
    }

    fn is_err_and(self, f: impl FnOnce(E) -> bool) -> bool {
        self.err().is_some_and(f)
    }

    fn ok(self) -> Option<T> {
        match self {
            Ok(value) => Some(value),
            Err(_) => None,
        }
    }

    fn err(self) -> Option<E> {
        match self {
            Ok(_) => None,
            Err(error) => Some(error),
        }
    }

    fn as_ref(&self) -> Result<&T, &E> {
        match self {
            Ok(value) => Ok(value),
            Err(error) => Err(error),
        }
    }

    fn as_mut(&mut self) -> Result<&mut T, &mut E> {
        match self {
            Ok(value) => Ok(value),
            Err(error) => Err(error),
        }
    }

    fn unwrap(self) -> T
    where
        E: Element + Debug,
    {
        self.expect("called `Result::unwrap()` on an `Err` value")
    }

    fn expect(self, message: impl Text) -> T
    where
        E: Element + Debug,
    {
        match self {
            Ok(value) => value,
            Err(error) => expect!(message, ": {error:?}"),
        }
    }

    fn unwrap_err(self) -> E
    where
        T: Element + Debug,
    {
        self.expect_err("called `Result::unwrap_err()` on an `Ok` value")
    }

    fn expect_err(self, message: impl Text) -> E
    where
        T: Element + Debug,
    {
        match self {
            Ok(value) => expect!(message, ": {value:?}"),
            Err(error) => error,
        }
    }

    fn unwrap_or(self, default: T) -> T {
        self.ok().unwrap_or(default)
    }

    fn unwrap_or_else(self, f: impl FnOnce(E) -> T) -> T {
        match self {
            Ok(value) => value,
            Err(error) => f(error),
        }
    }

    fn unwrap_or_default(self) -> T
    where
        T: Default,
    {
        self.unwrap_or(T::default())
    }

    fn map<U: DeviceType>(self, f: impl FnOnce(T) -> U) -> Result<U, E> {
        match self {
            Ok(value) => Ok(f(value)),
            Err(error) => Err(error),
        }
    }

    fn map_err<F: DeviceType>(self, f: impl FnOnce(E) -> F) -> Result<T, F> {
        match self {
            Ok(value) => Ok(value),
            Err(error) => Err(f(error)),
        }
    }

    fn map_or<U: DeviceType>(self, default: U, f: impl FnOnce(T) -> U) -> U {
        self.ok().map_or(default, f)
    }

    fn map_or_else<U: DeviceType>(self, default: impl FnOnce(E) -> U, f: impl FnOnce(T) -> U) -> U {
        match self {
            Ok(value) => f(value),
            Err(error) => default(error),
        }
    }

    fn and<U: DeviceType>(self, other: Result<U, E>) -> Result<U, E> {
        self.and_then(|_| other)
    }

    fn and_then<U: DeviceType>(self, f: impl FnOnce(T) -> Result<U, E>) -> Result<U, E> {
        match self {
            Ok(value) => f(value),
            Err(error) => Err(error),
        }
    }

    fn or<F: DeviceType>(self, other: Result<T, F>) -> Result<T, F> {
        self.or_else(|_| other)
    }

    fn or_else<F: DeviceType>(self, f: impl FnOnce(E) -> Result<T, F>) -> Result<T, F> {
        match self {
            Ok(value) => Ok(value),
            Err(error) => f(error),
        }
    }
}

#[builtin]
impl BoolMethods for bool {
    fn then<T: DeviceType>(self, f: impl FnOnce() -> T) -> Option<T> {
        if self { Some(f()) } else { None }
    }

    fn then_some<T: DeviceType>(self, value: T) -> Option<T> {
        if self { Some(value) } else { None }
    }
}
