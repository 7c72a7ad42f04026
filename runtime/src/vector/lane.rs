//! Which vectors exist, and how they are aligned.

use crate::{DeviceType, Element};

/// A number of which `N` make a [`Vector`](super::Vector). Each [`Number`](crate::Number) is one
/// for 2, 3, 4, 8 and 16.
#[diagnostic::on_unimplemented(
    message = "there is no vector of {N} lanes of `{Self}`",
    label = "a vector has 2, 3, 4, 8 or 16 lanes of a number",
    note = "for anything else, use an array"
)]
pub trait Lane<const N: usize>: DeviceType + Copy {
    /// Takes no room, and is aligned as the vector is.
    #[doc(hidden)]
    type Alignment: Element + Copy;

    #[doc(hidden)]
    const ALIGNMENT: Self::Alignment;
}

/// Finds the type for an alignment.
pub trait Aligned<const BYTES: usize> {
    type Marker: Element + Copy;
    const MARKER: Self::Marker;
}

macro_rules! alignments {
    ($($name:ident $bytes:literal)*) => {$(
        #[derive(Copy, DeviceType)]
        #[derive(Clone)]
        #[repr(align($bytes))]
        pub struct $name;

        impl Aligned<$bytes> for () {
            type Marker = $name;
            const MARKER: $name = $name;
        }
    )*};
}

alignments!(To2 2 To4 4 To8 8 To16 16 To32 32 To64 64 To128 128);

macro_rules! lanes {
    ($($ty:ty)*) => { $(lanes!($ty: 2 3 4 8 16);)* };
    ($ty:ty: $($count:literal)*) => {$(
        #[diagnostic::do_not_recommend]
        impl Lane<$count> for $ty {
            type Alignment = <() as Aligned<{ bytes::<$ty>($count) }>>::Marker;
            const ALIGNMENT: Self::Alignment = <() as Aligned<{ bytes::<$ty>($count) }>>::MARKER;
        }
    )*};
}

/// OpenCL gives three lanes the room of four.
const fn bytes<T>(lanes: usize) -> usize {
    size_of::<T>() * lanes.next_power_of_two()
}

lanes!(u8 u16 u32 u64 usize i8 i16 i32 i64 isize f32 f64);
