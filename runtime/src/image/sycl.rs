//! Converts a [`Description`] to and from the `_pi_image_desc` of SYCL's plugin interface.
//!
//! Only descriptions are converted. Nothing links to SYCL or runs on it.

use std::ffi::c_void;

use ocl::ffi::cl_image_desc;

use super::{Description, Format, Kind};
use crate::Result;

/// `_pi_image_desc`, whose fields and type codes are those of `cl_image_desc`. It has no format.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(C)]
pub struct PiImageDesc {
    /// The kind, as a `cl_mem_object_type`.
    pub image_type: u32,
    /// In pixels.
    pub image_width: usize,
    /// In rows, for a 2-D or 3-D image.
    pub image_height: usize,
    /// In slices, for a 3-D image.
    pub image_depth: usize,
    /// In layers, for an array.
    pub image_array_size: usize,
    /// The bytes from one row of the host's data to the next, or 0.
    pub image_row_pitch: usize,
    /// The same for slices or layers.
    pub image_slice_pitch: usize,
    /// Always 0.
    pub num_mip_levels: u32,
    /// Always 0.
    pub num_samples: u32,
    /// SYCL's handle of the buffer under the image, or null.
    pub buffer: *mut c_void,
}

macro_rules! convert {
    ($from:expr => $to:ident) => {
        convert!($from => $to: image_type image_width image_height image_depth image_array_size
            image_row_pitch image_slice_pitch num_mip_levels num_samples buffer)
    };
    ($from:expr => $to:ident: $($field:ident)*) => { $to { $($field: $from.$field),* } };
}

impl<F: Format, const N: usize, K: Kind<N>> Description<F, N, K> {
    /// The same as a `_pi_image_desc`. Its `buffer` is null: for a `Buffered` image, set SYCL's own.
    pub fn to_sycl(&self) -> PiImageDesc {
        let raw = self.to_ocl().0.to_raw();
        convert!(raw => PiImageDesc)
    }

    /// What `desc` describes, for pixels of format `F`. A buffer is not kept.
    ///
    /// # Errors
    ///
    /// If its kind is not this type's, it has mip levels or samples, or a field breaks one of
    /// OpenCL's rules.
    pub fn from_sycl(desc: &PiImageDesc) -> Result<Self> {
        Self::from_raw(&convert!(desc => cl_image_desc))
    }
}
