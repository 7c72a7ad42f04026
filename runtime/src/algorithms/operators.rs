//! The functions that users give to the algorithms. They are types, since a launch takes no closure.

use crate::{DeviceType, Element, Number, device};

/// An associative way to combine two values. Its fields, if it has any, reach the device too.
///
/// ```
/// use typecl::algorithms::{Operator, reduce};
/// use typecl::prelude::*;
///
/// #[derive(Clone, Copy, DeviceType)]
/// struct ProductModulo(u64);
///
/// #[device]
/// impl Operator<u64> for ProductModulo {
///     fn identity(self) -> u64 {
///         1
///     }
///
///     fn combine(self, earlier: u64, later: u64) -> u64 {
///         earlier * later % self.0
///     }
/// }
///
/// let device = Device::best()?;
/// let values = device.upload(&[2, 3, 4, 5])?;
/// assert_eq!(reduce(&device, &values, ProductModulo(100))?, 20);
/// # Ok::<(), typecl::Error>(())
/// ```
#[device]
pub trait Operator<T>: Element + Copy {
    /// Whether the two values may change places, which allows a faster reduction.
    const COMMUTES: bool = false;

    /// The value that leaves any other as it is, on either side.
    fn identity(self) -> T;

    /// The two values as one.
    fn combine(self, earlier: T, later: T) -> T;

    /// If so, work groups may wait for each other's results.
    #[doc(hidden)]
    fn never_panics(self) -> bool {
        false
    }
}

/// A function of an element and its index. It may be called more than once for each.
///
/// ```
/// use typecl::algorithms::{Map, Sum, map_reduce};
/// use typecl::prelude::*;
///
/// #[derive(Clone, Copy, DeviceType)]
/// struct SquaredDistanceTo(f32);
///
/// #[device]
/// impl Map<f32> for SquaredDistanceTo {
///     type Output = f32;
///
///     fn apply(self, _: usize, value: f32) -> f32 {
///         (value - self.0) * (value - self.0)
///     }
/// }
///
/// let device = Device::best()?;
/// let values = device.upload(&[1.0, 2.0, 6.0])?;
/// assert_eq!(map_reduce(&device, &values, SquaredDistanceTo(3.0), Sum)?, 14.0);
/// # Ok::<(), typecl::Error>(())
/// ```
#[device]
pub trait Map<T>: Element + Copy {
    /// What it makes of an element.
    type Output: Element + Copy;

    /// The result for the `value` at `index`.
    fn apply(self, index: usize, value: T) -> Self::Output;
}

/// The [`Map`] that gives each element as it is.
#[derive(Clone, Copy, Debug, DeviceType)]
pub struct Unchanged;

#[device]
impl<T: Element + Copy> Map<T> for Unchanged {
    type Output = T;

    fn apply(self, _: usize, value: T) -> T {
        value
    }
}

/// The [`Map`] that gives each element after its index.
#[derive(Clone, Copy, Debug, DeviceType)]
pub struct Enumerate;

#[device]
impl<T: Element + Copy> Map<T> for Enumerate {
    type Output = (usize, T);

    fn apply(self, index: usize, value: T) -> (usize, T) {
        (index, value)
    }
}

/// Adds. Integers overflow as in [`Iterator::sum`]: with a panic in a debug build, and else by wrapping.
#[derive(Clone, Copy, Debug, DeviceType)]
pub struct Sum;

#[device]
impl<T: Number> Operator<T> for Sum {
    const COMMUTES: bool = true;

    fn identity(self) -> T {
        T::ZERO
    }

    fn combine(self, earlier: T, later: T) -> T {
        earlier + later
    }

    fn never_panics(self) -> bool {
        !cfg!(debug_assertions) || is_nan(T::from_f64(f64::NAN))
    }
}

#[device]
#[allow(clippy::eq_op)]
fn is_nan<T: Number>(value: T) -> bool {
    value != value
}

macro_rules! extremes {
    ($($extreme:ident $arg:ident $word:literal: $beats:tt $worst:ident;)*) => {$(
        #[doc = concat!("Keeps the ", $word, " number. As with [`f32::min`], a NaN loses to all, so it is the identity of floats.")]
        #[derive(Clone, Copy, Debug, DeviceType)]
        pub struct $extreme;

        #[device]
        impl<T: Number> Operator<T> for $extreme {
            const COMMUTES: bool = true;

            fn identity(self) -> T {
                let nan = T::from_f64(f64::NAN);
                if is_nan(nan) { nan } else { T::$worst }
            }

            fn combine(self, earlier: T, later: T) -> T {
                if later $beats earlier || is_nan(earlier) { later } else { earlier }
            }

            fn never_panics(self) -> bool {
                true
            }
        }

        #[doc = concat!("Of the pairs that [`Enumerate`] makes, keeps the first with the ", $word, " number. A NaN loses to all.")]
        #[derive(Clone, Copy, Debug, DeviceType)]
        pub struct $arg;

        #[device]
        impl<T: Number> Operator<(usize, T)> for $arg {
            const COMMUTES: bool = true;

            fn identity(self) -> (usize, T) {
                (usize::MAX, <$extreme as Operator<T>>::identity($extreme))
            }

            fn combine(self, a: (usize, T), b: (usize, T)) -> (usize, T) {
                let beats = |x: T, y: T| x $beats y || (is_nan(y) && !is_nan(x));
                if beats(b.1, a.1) || (!beats(a.1, b.1) && b.0 < a.0) { b } else { a }
            }
        }
    )*};
}

extremes! {
    Min ArgMin "least": < MAX;
    Max ArgMax "greatest": > MIN;
}
