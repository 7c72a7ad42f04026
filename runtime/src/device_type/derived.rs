//! What `#[derive(DeviceType)]` builds on. Each function has one bound, so that a field of the
//! wrong type gets one error.

#![allow(missing_docs)]

use std::ops::Deref;

use typecl_codegen::types::Type;

use super::{DeviceType, Element};
use crate::witness::Slot;

pub fn field_type<T: DeviceType>() -> Type {
    T::describe()
}

pub const fn is_plain<T: DeviceType>() -> bool {
    T::PLAIN
}

pub const fn scalars<T: DeviceType>() -> usize {
    T::SCALARS
}

#[inline]
pub fn flatten_field<T: DeviceType>(field: &T, bits: &mut Vec<u64>) {
    field.flatten(bits);
}

/// Appends the zeros for a field of a variant that an enum does not hold.
#[inline]
pub fn flatten_blank<T: DeviceType>(bits: &mut Vec<u64>) {
    bits.resize(bits.len() + T::SCALARS, 0);
}

/// The struct `ty`, which describes `T`, with rustc's layout if buffers hold its bytes as they are.
pub fn laid_out<T: DeviceType>(ty: Type, offsets: &[usize]) -> Type {
    match T::PLAIN {
        true => ty.with_host_layout(size_of::<T>(), offsets),
        false => ty,
    }
}

/// The flattened scalars that are yet to be read.
pub struct Bits<'a>(pub &'a [u64]);

impl Bits<'_> {
    #[inline]
    pub fn read<T: Element>(&mut self) -> Option<T> {
        T::unflatten(self.0.split_off(..T::SCALARS)?)
    }

    #[inline]
    pub fn skip<T: Element>(&mut self) {
        self.0 = self.0.get(T::SCALARS..).unwrap_or_default();
    }

    pub fn take<T: Printable>(&mut self, _: Slot<T>) -> Option<T> {
        self.read()
    }
}

#[diagnostic::on_unimplemented(
    message = "a kernel cannot print `{Self}`",
    label = "only values of a fixed size, without references, can be printed",
    note = "print the elements of a slice one by one, and copy what a reference points to"
)]
pub trait Printable: Element {}

#[diagnostic::do_not_recommend]
impl<T: Element> Printable for T {}

pub trait ADeviceTypeCannotImplementDrop {}

#[allow(drop_bounds)]
impl<T: Drop> ADeviceTypeCannotImplementDrop for T {}

pub trait ADeviceTypeCannotImplementDeref {}

impl<T: Deref> ADeviceTypeCannotImplementDeref for T {}
