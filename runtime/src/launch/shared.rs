//! What a kernel's references can point to, and what a launch takes for each.
//!
//! A new kind of parameter needs an impl of [`Shared`], one of [`ArgumentFor`] or
//! [`MutArgumentFor`], and a case in the compiler's `lower::kernel`. The macro needs nothing.

use std::ops::{Deref, DerefMut};

use typecl_codegen::lower::Fact;

use super::argument::{Argument, Part};
use crate::buffer::device_size;
use crate::image::{DeviceImage, Format, Image, Kind, OutputImage};
use crate::witness::{slot, ty};
use crate::{Array, Buffer, Dims, Element, View, ViewMut};

/// What a kernel's parameter can point to.
#[diagnostic::on_unimplemented(
    message = "a kernel cannot take a reference to `{Self}`",
    label = "not a slice, an `Array` or an image",
    note = "a kernel takes a buffer as `&[T]` or `&Array<T, D>`, and anything else by value"
)]
pub trait Shared {
    /// What must be an [`Element`] for it.
    type Element;

    /// The type of a reference to it, given those to a slice and to each `Array` of its elements.
    fn reference_type(buffers: [fn() -> Fact; 4]) -> fn() -> Fact;
}

impl<T> Shared for [T] {
    type Element = T;

    fn reference_type(buffers: [fn() -> Fact; 4]) -> fn() -> Fact {
        buffers[0]
    }
}

impl<T, const D: usize> Shared for Array<T, D> {
    type Element = T;

    fn reference_type(buffers: [fn() -> Fact; 4]) -> fn() -> Fact {
        const { assert!(1 <= D && D <= 3, "an `Array` has 1, 2 or 3 dimensions") };
        buffers[D]
    }
}

macro_rules! images {
    ($($image:ident)*) => {$(
        impl<F: Format, const N: usize, K: Kind<N>> Shared for $image<F, N, K> {
            type Element = ();

            fn reference_type(_: [fn() -> Fact; 4]) -> fn() -> Fact {
                ty(slot::<&Self>())
            }
        }
    )*};
}

images!(Image OutputImage);

/// What `launch` takes by `&` for a kernel's `&P`.
///
/// | `P` | takes |
/// |---|---|
/// | `[T]` | a [`Buffer<T>`], or a [`View`] or [`ViewMut`] of one |
/// | [`Array<T, D>`] | a [`Buffer<T, D>`], or a view of one |
/// | [`Image`] | a [`DeviceImage`] of the same format and kind |
///
/// A pointer to one of these, such as an `Arc`, does too.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a buffer or image for the kernel's `&{P}`",
    label = "not what the kernel's parameter needs",
    note = "`&[T]` takes a `&Buffer<T>`, `&Array<T, D>` a `&Buffer<T, D>`, and `&Image` a `&DeviceImage` of the same format and kind"
)]
pub trait ArgumentFor<P: ?Sized> {
    #[doc(hidden)]
    fn argument(&self) -> Argument<'_>;
}

/// What `launch` takes by `&mut` for a kernel's `&mut P`: as [`ArgumentFor`], but for a [`View`],
/// and with [`OutputImage`] for `Image`.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a buffer or image for the kernel's `&mut {P}`",
    label = "not what the kernel's parameter needs",
    note = "`&mut [T]` takes a `&mut Buffer<T>`, `&mut Array<T, D>` a `&mut Buffer<T, D>`, and `&mut OutputImage` a `&mut DeviceImage` of the same format and kind"
)]
pub trait MutArgumentFor<P: ?Sized> {
    #[doc(hidden)]
    fn argument_mut(&mut self) -> Argument<'_>;
}

#[inline]
fn part<T: Element, const D: usize>(dims: &Dims<D>, offset: usize) -> Part<'_> {
    Part {
        extents: dims.as_slice(),
        start: if offset == 0 {
            0
        } else {
            offset * device_size::<T>()
        },
        stand_in: None,
    }
}

macro_rules! buffers {
    ($([$($generics:tt)*] $target:ty, $axes:tt;)*) => {$(
        #[diagnostic::do_not_recommend]
        impl<T: Element, $($generics)*> ArgumentFor<$target> for Buffer<T, $axes> {
            #[inline]
            fn argument(&self) -> Argument<'_> {
                Argument::read(&self.storage, part::<T, $axes>(&self.dims, 0))
            }
        }

        #[diagnostic::do_not_recommend]
        impl<T: Element, $($generics)*> MutArgumentFor<$target> for Buffer<T, $axes> {
            #[inline]
            fn argument_mut(&mut self) -> Argument<'_> {
                Argument::write(&mut self.storage, part::<T, $axes>(&self.dims, 0))
            }
        }

        buffers!(read [$($generics)*] $target, $axes, View);
        buffers!(read [$($generics)*] $target, $axes, ViewMut);

        #[diagnostic::do_not_recommend]
        impl<T: Element, $($generics)*> MutArgumentFor<$target> for ViewMut<'_, T, $axes> {
            #[inline]
            fn argument_mut(&mut self) -> Argument<'_> {
                Argument::write(&mut self.buffer.storage, part::<T, $axes>(&self.dims, self.offset))
            }
        }
    )*};
    (read [$($generics:tt)*] $target:ty, $axes:tt, $view:ident) => {
        #[diagnostic::do_not_recommend]
        impl<T: Element, $($generics)*> ArgumentFor<$target> for $view<'_, T, $axes> {
            #[inline]
            fn argument(&self) -> Argument<'_> {
                Argument::read(&self.buffer.storage, part::<T, $axes>(&self.dims, self.offset))
            }
        }
    };
}

buffers! {
    [] [T], 1;
    [const D: usize] Array<T, D>, D;
}

#[diagnostic::do_not_recommend]
impl<F: Format, const N: usize, K: Kind<N>> ArgumentFor<Image<F, N, K>> for DeviceImage<F, N, K> {
    #[inline]
    fn argument(&self) -> Argument<'_> {
        let stand_in = self.over_buffer.as_ref().map(|it| &it.image);
        Argument::read(
            &self.storage,
            Part {
                stand_in,
                ..part::<(), N>(&self.dims, 0)
            },
        )
    }
}

#[diagnostic::do_not_recommend]
impl<F: Format, const N: usize, K: Kind<N>> MutArgumentFor<OutputImage<F, N, K>>
    for DeviceImage<F, N, K>
{
    #[inline]
    fn argument_mut(&mut self) -> Argument<'_> {
        let stand_in = self.over_buffer.as_ref().map(|it| &it.image);
        Argument::write(
            &mut self.storage,
            Part {
                stand_in,
                ..part::<(), N>(&self.dims, 0)
            },
        )
    }
}

#[diagnostic::do_not_recommend]
impl<P: ?Sized, A: Deref<Target: ArgumentFor<P>>> ArgumentFor<P> for A {
    #[inline]
    fn argument(&self) -> Argument<'_> {
        A::Target::argument(self)
    }
}

#[diagnostic::do_not_recommend]
impl<P: ?Sized, A: DerefMut<Target: MutArgumentFor<P>>> MutArgumentFor<P> for A {
    #[inline]
    fn argument_mut(&mut self) -> Argument<'_> {
        A::Target::argument_mut(self)
    }
}
