//! What a launch passes for one parameter of OpenCL C.

use super::load::Loaded;
use super::{Declaration, ExternError, Parameter};
use crate::buffer::{Packing, Storage, device_size};
use crate::sys::{ExternalValue, RawBytes};
use crate::{ArgumentFor, Element, MutArgumentFor, Result, launch};

pub struct Argument<'a>(Kind<'a>);

enum Kind<'a> {
    Plain(RawBytes<'a>),
    Packed(Vec<u8>),
    Memory(launch::Argument<'a>),
    /// This many bytes.
    Local(usize),
    Sampler(&'a ocl::Sampler),
}

impl<'a> Argument<'a> {
    pub fn value<T: Element>(value: &'a T) -> Self {
        Self(match T::PLAIN {
            true => Kind::Plain(RawBytes::of(value)),
            false => Kind::Packed(Packing::new().pack(std::slice::from_ref(value))),
        })
    }

    pub fn read<P: ?Sized>(memory: &'a (impl ArgumentFor<P> + ?Sized)) -> Self {
        Self(Kind::Memory(memory.argument()))
    }

    pub fn write<P: ?Sized>(memory: &'a mut (impl MutArgumentFor<P> + ?Sized)) -> Self {
        Self(Kind::Memory(memory.argument_mut()))
    }

    /// OpenCL has no empty local memory.
    pub fn local<T: Element>(len: usize) -> Self {
        Self(Kind::Local(len.max(1).saturating_mul(device_size::<T>())))
    }

    pub fn sampler(sampler: &'a ocl::Sampler) -> Self {
        Self(Kind::Sampler(sampler))
    }

    pub(super) fn memory(&self) -> Option<&launch::Argument<'a>> {
        match &self.0 {
            Kind::Memory(argument) => Some(argument),
            _ => None,
        }
    }

    pub(super) fn output(&mut self) -> Option<&mut Storage> {
        match &mut self.0 {
            Kind::Memory(argument) => argument.output(),
            _ => None,
        }
    }

    pub(super) fn local_bytes(&self) -> usize {
        match self.0 {
            Kind::Local(bytes) => bytes,
            _ => 0,
        }
    }

    pub(super) fn bind(
        &self,
        declaration: &Declaration,
        parameter: &Parameter,
        loaded: &Loaded,
    ) -> Result<ExternalValue<'_>> {
        let argument = match &self.0 {
            Kind::Plain(bytes) => return Ok(ExternalValue::Bytes(*bytes)),
            Kind::Packed(bytes) => return Ok(ExternalValue::Bytes(RawBytes::of(&bytes[..]))),
            Kind::Local(bytes) => return Ok(ExternalValue::Local(*bytes)),
            Kind::Sampler(sampler) => return Ok(ExternalValue::Sampler(sampler)),
            Kind::Memory(argument) => argument,
        };
        let parts = argument.memory().zip(argument.storage());
        let ((memory, start), storage) = parts.expect("it is a buffer or an image");
        if start == 0 || start == storage.bytes() {
            Ok(ExternalValue::Memory(memory))
        } else if start.is_multiple_of(loaded.alignment) {
            memory.part(start..storage.bytes()).map(ExternalValue::Part)
        } else {
            Err(declaration.error(ExternError::MisalignedView {
                parameter: parameter.name,
                start,
                alignment: loaded.alignment,
            }))
        }
    }
}
