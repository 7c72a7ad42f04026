//! Write a GPU kernel as a plain, safe Rust function, and run it on any OpenCL device.

#![warn(missing_docs)]

mod buffer;
mod device;
mod device_type;
mod dims;
mod error;
mod fault;
mod launch;
mod sys;
mod util;

pub use buffer::Buffer;
pub use device::{Device, DeviceKind, Limits};
pub use device_type::{DeviceType, Element};
pub use dims::{Dims, Extent, Grid, IntoGrid, ToDims};
pub use error::{Error, Result};
pub use fault::Panic;
pub use ocl;

/// What generated code calls. It changes in any release.
#[doc(hidden)]
pub mod __private {
    pub use crate::dims::each_item;
    pub use crate::launch::{Argument, KernelHandle, launch, source};
}
