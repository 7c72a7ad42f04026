//! A kernel's parameters, as its stubs and its companion use them.

use typecl_codegen::lower::Fact;

use super::{slot, ty};
use crate::atomic::Local;
use crate::launch::{Argument, Shared};
use crate::{ArgumentFor, Array, Element, MutArgumentFor, ToDims};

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
        S::reference_type(self.buffer_types)
    }

    #[inline]
    pub fn read<S: ?Sized>(self, memory: &(impl ArgumentFor<S> + ?Sized)) -> Argument<'_> {
        memory.argument()
    }

    #[inline]
    pub fn write<S: ?Sized>(self, memory: &mut (impl MutArgumentFor<S> + ?Sized)) -> Argument<'_> {
        memory.argument_mut()
    }
}

pub fn local_type<T: Local + ?Sized>() -> fn() -> Fact {
    ty(slot::<&T>())
}

/// The size in `#[kernel(group = …)]`. One that is invalid becomes 0, which the launch refuses.
pub fn group_size<const N: usize>(size: impl ToDims<N>) -> [usize; 3] {
    size.to_dims().map_or([0; 3], |size| size.xyz(1))
}
