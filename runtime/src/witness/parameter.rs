//! A kernel's parameters, as its stubs and its companion use them.

use typecl_codegen::lower::Fact;

use super::{slot, ty};
use crate::array::Shared;
use crate::launch::Argument;
use crate::{Array, Buffer, Element};

/// What can be done with elements of type `T`, without a bound that could fail again.
pub struct Parameter<T> {
    pub value: fn(&T) -> Argument<'_>,
    pub duplicate: fn(&T) -> T,
    pub value_type: fn() -> Fact,
    /// A reference to a slice, and to an `Array` of each number of dimensions.
    buffer_types: [fn() -> Fact; 4],
}

/// Every use of a parameter's element type goes through this, so a wrong one gets one error.
#[inline(always)]
pub fn parameter<T: Element>() -> Parameter<T> {
    Parameter {
        value: |value| Argument::value(value),
        duplicate: crate::sys::duplicate,
        value_type: ty(slot::<T>()),
        buffer_types: [
            ty(slot::<&[T]>()),
            ty(slot::<&Array<T, 1>>()),
            ty(slot::<&Array<T, 2>>()),
            ty(slot::<&Array<T, 3>>()),
        ],
    }
}

impl<T> Parameter<T> {
    pub fn buffer_type<S: Shared<Element = T> + ?Sized>(self) -> fn() -> Fact {
        self.buffer_types[S::DIMENSIONS]
    }

    #[inline]
    pub fn read<const D: usize>(self, buffer: &Buffer<T, D>) -> Argument<'_> {
        Argument::read(buffer)
    }

    #[inline]
    pub fn write<const D: usize>(self, buffer: &mut Buffer<T, D>) -> Argument<'_> {
        Argument::write(buffer)
    }
}
