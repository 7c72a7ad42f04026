//! What can stand for a size.

use super::Dims;
use crate::Result;

/// A size, offset or shape of `N` dimensions: an integer, or a tuple or array of 1 to 3 integers.
///
/// Implement it, and your own type serves as a grid and as a buffer's shape:
///
/// ```
/// use typecl::{Dims, ToDims};
///
/// struct Screen {
///     width: u32,
///     height: u32,
/// }
///
/// impl ToDims<2> for Screen {
///     fn to_dims(&self) -> typecl::Result<Dims<2>> {
///         Dims::new([self.width, self.height])
///     }
/// }
/// ```
#[diagnostic::on_unimplemented(
    message = "expected a {N}-dimensional size, found `{Self}`",
    label = "this needs one integer for each of {N} dimension(s)",
    note = "write `x` for 1 dimension, `[x, y]` for 2 and `[x, y, z]` for 3",
    note = "a grid, its offset and its group all have the same number of dimensions"
)]
pub trait ToDims<const N: usize> {
    /// The extents, or an error if they are negative or too large.
    fn to_dims(&self) -> Result<Dims<N>>;
}

/// The integer types, any of which can give the extent of an axis.
#[diagnostic::on_unimplemented(
    message = "expected an integer as the extent of an axis, found `{Self}`",
    label = "not an integer"
)]
pub trait Extent: Copy {
    /// The value, saturated.
    #[doc(hidden)]
    fn widen(self) -> i128;
}

macro_rules! integers {
    ($($ty:ty)*) => {$(
        #[diagnostic::do_not_recommend]
        impl Extent for $ty {
            #[inline]
            fn widen(self) -> i128 {
                i128::try_from(self).unwrap_or(i128::MAX)
            }
        }

        #[diagnostic::do_not_recommend]
        impl ToDims<1> for $ty {
            #[inline]
            fn to_dims(&self) -> Result<Dims<1>> {
                Dims::validate([self.widen()])
            }
        }
    )*};
}

integers!(u8 u16 u32 u64 u128 usize i8 i16 i32 i64 i128 isize);

macro_rules! sequences {
    ($($n:literal: $($axis:ident $index:tt)*;)*) => {$(
        #[diagnostic::do_not_recommend]
        impl<E: Extent> ToDims<$n> for [E; $n] {
            #[inline]
            fn to_dims(&self) -> Result<Dims<$n>> {
                Dims::validate(self.map(E::widen))
            }
        }

        #[diagnostic::do_not_recommend]
        impl<$($axis: Extent),*> ToDims<$n> for ($($axis,)*) {
            #[inline]
            fn to_dims(&self) -> Result<Dims<$n>> {
                Dims::validate([$(self.$index.widen()),*])
            }
        }
    )*};
}

sequences! {
    1: X 0;
    2: X 0 Y 1;
    3: X 0 Y 1 Z 2;
}

#[diagnostic::do_not_recommend]
impl<const N: usize> ToDims<N> for Dims<N> {
    #[inline]
    fn to_dims(&self) -> Result<Self> {
        Ok(*self)
    }
}

#[diagnostic::do_not_recommend]
impl<T: ToDims<N> + ?Sized, const N: usize> ToDims<N> for &T {
    #[inline]
    fn to_dims(&self) -> Result<Dims<N>> {
        T::to_dims(self)
    }
}
