//! What a launch passes for one parameter.

use crate::buffer::Storage;
use crate::{Buffer, Element};

/// The argument for one parameter of a kernel.
pub struct Argument<'a>(Kind<'a>);

enum Kind<'a> {
    Value(&'a dyn Flatten),
    Read(&'a Storage, &'a [usize]),
    Write(&'a mut Storage, &'a [usize]),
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

    /// For `&[T]` or `&Array<T, D>`.
    #[inline]
    pub fn read<T, const D: usize>(buffer: &'a Buffer<T, D>) -> Self {
        Self(Kind::Read(&buffer.storage, buffer.dims.as_slice()))
    }

    /// For `&mut [T]` or `&mut Array<T, D>`.
    #[inline]
    pub fn write<T, const D: usize>(buffer: &'a mut Buffer<T, D>) -> Self {
        Self(Kind::Write(&mut buffer.storage, buffer.dims.as_slice()))
    }

    /// Appends what it supplies of the kernel's inputs.
    pub(super) fn append_inputs(&self, inputs: &mut Vec<u64>) {
        match self.0 {
            Kind::Value(value) => value.append_to(inputs),
            Kind::Read(_, extents) | Kind::Write(_, extents) => {
                inputs.extend(extents.iter().map(|&extent| extent as u64));
            }
        }
    }

    pub(super) fn storage(&self) -> Option<&Storage> {
        match &self.0 {
            Kind::Value(_) => None,
            Kind::Read(storage, _) => Some(storage),
            Kind::Write(storage, _) => Some(storage),
        }
    }

    pub(super) fn output(&mut self) -> Option<&mut Storage> {
        match &mut self.0 {
            Kind::Write(storage, _) => Some(storage),
            _ => None,
        }
    }
}
