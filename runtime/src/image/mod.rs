//! Images: pixels that a device converts, filters and caches in two or three dimensions.
//!
//! A type names the pixel [`Format`], the number of coordinates and the [`Kind`]. A kernel reads
//! and samples an `&`[`Image`] and writes an `&mut` [`OutputImage`]. A launch takes a
//! [`DeviceImage`] for either.

mod description;
pub(crate) mod device_code;
mod device_image;
mod error;
mod format;
#[cfg(feature = "hip")]
pub mod hip;
mod host;
mod kind;
#[cfg(feature = "image")]
mod picture;
mod sampler;
#[cfg(feature = "sycl")]
pub mod sycl;
mod transfer;

pub use description::{Description, ImageLimits, ToDescription};
pub use device_image::{DeviceImage, Refused};
pub use error::ImageError;
pub use format::{AnyFormat, Bgra, Channel, Format, R, Rg, Rgba, Snorm8, Snorm16, Unorm8, Unorm16};
pub use host::{Image, OutputImage, Texel};
pub use kind::{Buffered, Kind, Layered, Plain, Sampled};
#[cfg(feature = "image")]
pub use picture::PictureFormat;
pub use sampler::{
    Addressing, ClampToBorder, ClampToEdge, Filter, Inside, Linear, MirroredRepeat, Nearest,
    Normalized, Position, Repeat, Sampler, Scale, Unnormalized,
};

/// Transfers and kernels trust what the traits of this module say, so no other crate may implement them.
mod sealed {
    pub trait Sealed {}

    /// Seals a trait whose method takes it.
    pub struct Private;
}
