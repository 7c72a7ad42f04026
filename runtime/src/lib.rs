//! Write a GPU kernel as a plain, safe Rust function, and run it on any OpenCL device.

#![warn(missing_docs)]

mod device_type;

pub use device_type::{DeviceType, Element};
pub use ocl;
