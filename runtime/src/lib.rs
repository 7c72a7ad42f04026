//! Write a GPU kernel as a plain, safe Rust function, and run it on any OpenCL device.
//!
//! ```
//! use typecl::prelude::*;
//!
//! #[kernel]
//! fn saxpy(id: Id<1>, a: f32, x: &[f32], y: &mut [f32]) {
//!     y[id.x()] += a * x[id.x()];
//! }
//!
//! fn main() -> typecl::Result<()> {
//!     let device = Device::best()?;
//!     let x = device.upload(&[1.0f32, 2.0, 3.0])?;
//!     let mut y = device.upload(&[1.0f32; 3])?;
//!     saxpy::launch(&device, 3, 2.0, &x, &mut y)?;
//!     assert_eq!(y.to_vec()?, [3.0, 5.0, 7.0]);
//!     Ok(())
//! }
//! ```
//!
//! A kernel computes what the same function computes on the host. What a device cannot do is a
//! compile error, and a panic on the device is an [`Error::Panic`] when you read the output.
//!
//! | to | see |
//! |---|---|
//! | write kernels | [`kernel`], [`device`](macro@device), [`DeviceType`](macro@DeviceType), [`Id`], [`Array`], [`Vector`], [`math`] |
//! | let work items cooperate | [`Group`], [`SubGroup`], [`atomic`] |
//! | run them | [`Device`], [`Buffer`], [`Grid`], [`Pinned`], [`image`], [`tuning`] |
//! | reduce, scan and sort | [`algorithms`] |
//! | keep OpenCL C and ocl's objects | [`extern_kernel`], [`Device::from_ocl`], [`Buffer::from_ocl`] |
//!
//! # Features
//!
//! None is on by default.
//!
//! | feature | adds |
//! |---|---|
//! | `half` | the `f16` of the `half` crate in kernels, buffers and images |
//! | `image`, `ndarray` | conversions to and from the types of those crates |
//! | `hip`, `sycl` | conversions of image descriptions, which link to nothing |
//! | `tracing` | spans around builds, launches and copies |

#![warn(missing_docs)]

// The macros name this crate from inside it too.
extern crate self as typecl;

pub mod algorithms;
mod array;
pub mod atomic;
mod buffer;
mod cache;
mod device;
mod device_type;
mod dims;
pub mod error;
mod external;
mod fault;
mod group;
mod id;
pub mod image;
mod interop;
mod launch;
mod library;
pub mod math;
#[cfg(feature = "ndarray")]
mod ndarray;
mod sys;
pub mod tuning;
mod util;
mod vector;
mod witness;

pub use array::Array;
pub use buffer::{Buffer, Pinned, View, ViewMut};
pub use device::{Device, DeviceKind, LaunchTime, Limits};
pub use device_type::{DeviceType, Element};
pub use dims::{Dims, Grid, IntoGrid, Rect, ToDims};
#[doc(inline)]
pub use error::{Error, Result};
pub use fault::Panic;
pub use group::{Group, SubGroup};
#[cfg(feature = "half")]
pub use half;
pub use id::Id;
pub use interop::OclElement;
pub use launch::{ArgumentFor, MutArgumentFor};
pub use library::{Float, Int, Number, Signed, Unsigned};
pub use ocl;
/// Lets kernels and buffers hold a struct or an enum.
///
/// `Clone`, `PartialEq`, `PartialOrd` and `Ord` work on a device where they are derived in the same
/// attribute. An impl that is written by hand needs [`#[device]`](macro@device).
///
/// ```
/// # use typecl::prelude::*;
/// #[derive(Clone, Copy, PartialEq, DeviceType)]
/// enum Shape {
///     Circle { radius: f32 },
///     Rectangle([f32; 2]),
/// }
/// ```
pub use typecl_macros::DeviceType;
/// Lets kernels use a function, an impl or a trait, which stays what it was on the host.
///
/// ```
/// # use typecl::prelude::*;
/// #[device]
/// fn mean<T: Float>(a: T, b: T) -> T {
///     (a + b) / T::from_f64(2.0)
/// }
/// assert_eq!(mean(1.0, 2.0), 1.5);
/// ```
pub use typecl_macros::device;
/// Gives a kernel that is written in OpenCL C the typed stub of a [`#[kernel]`](macro@kernel).
///
/// It goes on a signature whose first parameter is an [`Id`], and whose others are those of the C.
/// The name then has `source()` and an `unsafe` `launch(&device, grid, …)`. The number of
/// parameters is checked at compile time where the C is plain, and their types by the first launch.
///
/// | Option | Effect |
/// |---|---|
/// | `file = "kernels/blur.cl"` | The C, from the crate's folder. It is embedded with its includes. |
/// | `source = "…"` | The C, as a literal or a constant. |
/// | `name = "blur"` | Its name in the C, if that is another. |
/// | `include = "kernels/common"` | A folder of headers. It may be repeated. |
/// | `define(TILE = 16, REAL = "float", DEBUG)` | Macros, from Rust's numbers, `bool`s and strings. |
/// | `options = "-cl-fast-relaxed-math"` | The driver's build options. |
/// | `group = [16, 16]` | The size of its work groups. |
///
/// ```
/// # use typecl::prelude::*;
/// #[extern_kernel(source = "
///     kernel void scale(float factor, global float *data) {
///         data[get_global_id(0)] *= factor;
///     }
/// ")]
/// fn scale(id: Id<1>, factor: f32, data: &mut [f32]);
///
/// let device = Device::best()?;
/// let mut data = device.upload(&[1.0f32, 2.0])?;
/// // SAFETY: each work item has its own element.
/// unsafe { scale::launch(&device, 2, 3.0, &mut data)? };
/// assert_eq!(data.to_vec()?, [3.0, 6.0]);
/// # Ok::<(), typecl::Error>(())
/// ```
pub use typecl_macros::extern_kernel;
/// Makes a function a kernel: one call of it is one work item.
///
/// Its first parameter is an [`Id`]. The others are buffers, as `&[T]`, `&mut [T]`,
/// `&Array<T, D>` or `&mut Array<T, D>`, [images](crate::image), and [`Element`]s by value. The function's name then also
/// has these:
///
/// - `launch(&device, grid, …)` queues it on a device, with an [`ArgumentFor`] each reference;
/// - `on_host(grid, …)` runs it as plain Rust;
/// - `source()` gives its OpenCL C.
///
/// | Option | Effect |
/// |---|---|
/// | `group = [16, 16]` | The size of its work [`Group`]s, each of which has its own of the `#[local]` parameters. |
/// | `fast_math` | Floats may be contracted, reordered and approximated. |
/// | `overflow_checks = true` or `false` | Whether integer overflow panics. By default it does where the function's crate has debug assertions. |
///
/// ```
/// # use typecl::prelude::*;
/// #[kernel]
/// fn square(id: Id<1>, data: &mut [f32]) {
///     data[id.x()] *= data[id.x()];
/// }
///
/// let device = Device::best()?;
/// let mut data = device.upload(&[1.0f32, 2.0, 3.0])?;
/// square::launch(&device, 3, &mut data)?;
/// assert_eq!(data.to_vec()?, [1.0, 4.0, 9.0]);
/// # Ok::<(), typecl::Error>(())
/// ```
pub use typecl_macros::kernel;
pub use vector::{Lane, Vec2, Vec3, Vec4, Vec8, Vec16, Vector};

/// What most programs use.
pub mod prelude {
    pub use crate::{
        Array, Buffer, Device, DeviceType, Dims, Element, Float, Grid, Id, Int, Number, Rect,
        Signed, Unsigned, Vec2, Vec3, Vec4, Vec8, Vec16, Vector, device, extern_kernel, kernel,
    };
}

/// What generated code calls. It changes in any release.
#[doc(hidden)]
pub mod internal {
    pub use typecl_codegen::lower::{Callee, Definition, Options};
    pub use typecl_codegen::types::{Kind, Type};

    pub use crate::DeviceType;
    pub use crate::atomic::Local;
    pub use crate::device_type::derived::*;
    pub use crate::dims::each_item;
    pub use crate::group::{RunsOnHost, needs_device};
    pub use crate::launch::{Argument, KernelHandle, Shared, launch, source};
    pub use crate::library::{DeviceIterator, Iterable, functions, methods};
    pub use crate::witness::*;

    pub mod external {
        pub use crate::external::{Argument, Declaration, Define, Kernel, Parameter};
    }
}
