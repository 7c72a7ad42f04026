//! What a launch passes for one parameter.

use crate::Element;
use crate::buffer::{Access, Order, Storage};
use crate::sys::Memory;

/// The argument for one parameter of a kernel.
pub struct Argument<'a>(Kind<'a>);

enum Kind<'a> {
    Value(&'a dyn Flatten),
    Read(&'a Storage, Part<'a>),
    Write(&'a mut Storage, Part<'a>),
}

/// What a kernel sees of a [`Storage`].
#[derive(Clone, Copy)]
pub(super) struct Part<'a> {
    pub extents: &'a [usize],
    /// In bytes.
    pub start: usize,
    /// Another object for the same bytes.
    pub stand_in: Option<&'a Memory>,
}

/// The part of `DeviceType` that works as a trait object.
trait Flatten {
    fn append_to(&self, bits: &mut Vec<u64>);
}

impl<T: Element> Flatten for T {
    fn append_to(&self, bits: &mut Vec<u64>) {
        self.flatten(bits);
    }
}

impl<'a> Argument<'a> {
    /// For a parameter that is passed by value.
    #[inline]
    pub fn value<T: Element>(value: &'a T) -> Self {
        Self(Kind::Value(value))
    }

    /// For a `&` parameter.
    #[inline]
    pub(super) fn read(storage: &'a Storage, part: Part<'a>) -> Self {
        Self(Kind::Read(storage, part))
    }

    /// For a `&mut` parameter.
    #[inline]
    pub(super) fn write(storage: &'a mut Storage, part: Part<'a>) -> Self {
        Self(Kind::Write(storage, part))
    }

    /// Appends what it supplies of the kernel's inputs.
    #[inline]
    pub(super) fn append_inputs(&self, inputs: &mut Vec<u64>) {
        match self.0 {
            Kind::Value(value) => value.append_to(inputs),
            Kind::Read(_, part) | Kind::Write(_, part) => {
                (part.extents.iter()).for_each(|&extent| inputs.push(extent as u64));
            }
        }
    }

    /// The object that the kernel takes, and the byte in it at which its elements start.
    #[inline]
    pub(crate) fn memory(&self) -> Option<(&Memory, usize)> {
        let (Kind::Read(_, part) | Kind::Write(_, part)) = self.0 else {
            return None;
        };
        Some((part.stand_in.unwrap_or(&self.storage()?.memory), part.start))
    }

    #[inline]
    pub(crate) fn storage(&self) -> Option<&Storage> {
        match &self.0 {
            Kind::Value(_) => None,
            Kind::Read(storage, _) => Some(storage),
            Kind::Write(storage, _) => Some(storage),
        }
    }

    #[inline]
    pub(crate) fn access(&self) -> Option<(&Order, Access)> {
        match &self.0 {
            Kind::Value(_) => None,
            Kind::Read(storage, _) => Some((&storage.order, Access::Read)),
            Kind::Write(storage, _) => Some((&storage.order, Access::Write)),
        }
    }

    pub(crate) fn output(&mut self) -> Option<&mut Storage> {
        match &mut self.0 {
            Kind::Write(storage, _) => Some(storage),
            _ => None,
        }
    }
}
