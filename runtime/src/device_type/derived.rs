//! What `#[derive(DeviceType)]` builds on.

#![allow(missing_docs)]

use std::ops::Deref;

use typecl_codegen::types::Type;

use super::{DeviceType, Element};
use crate::witness::Slot;

/// What a derive needs to know of a field's type.
pub struct Field<T> {
    pub is_plain: bool,
    pub scalars: usize,
    pub describe: fn() -> Type,
    pub flatten: fn(&T, &mut Vec<u64>),
}

/// Every use of a field's type goes through this, so a wrong one gets one error.
#[inline(always)]
pub const fn field<T: DeviceType>() -> Field<T> {
    Field {
        is_plain: T::PLAIN,
        scalars: T::SCALARS,
        describe: T::describe,
        flatten: T::flatten,
    }
}

impl<T> Field<T> {
    /// Appends the zeros for a field of a variant that an enum does not hold.
    #[inline]
    pub fn flatten_blank(self, bits: &mut Vec<u64>) {
        bits.resize(bits.len() + self.scalars, 0);
    }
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

    pub fn take<T: Printable + ?Sized>(&mut self, _: Slot<T>) -> Option<Box<T>> {
        T::take(self)
    }
}

#[diagnostic::on_unimplemented(
    message = "a kernel cannot print `{Self}`",
    label = "only values of a fixed size, without references, can be printed",
    note = "print the elements of a slice one by one, and copy what a reference points to"
)]
pub trait Printable {
    fn take(bits: &mut Bits) -> Option<Box<Self>>;
}

#[diagnostic::do_not_recommend]
impl<T: Element> Printable for T {
    fn take(bits: &mut Bits) -> Option<Box<T>> {
        bits.read().map(Box::new)
    }
}

pub trait ADeviceTypeCannotImplementDrop {}

#[allow(drop_bounds)]
impl<T: Drop> ADeviceTypeCannotImplementDrop for T {}

pub trait ADeviceTypeCannotImplementDeref {}

impl<T: Deref> ADeviceTypeCannotImplementDeref for T {}
