//! Images: pixels that a device converts, filters and caches in two or three dimensions.
//!
//! A type names the pixel [`Format`], the number of coordinates and the [`Kind`]. A kernel reads
//! and samples an `&`[`Image`] and writes an `&mut` [`OutputImage`]. A launch takes a
//! [`DeviceImage`] for either.
//!
//! ```
//! use typecl::image::*;
//! use typecl::prelude::*;
//!
//! #[kernel]
//! fn stretch(id: Id<2>, src: &Image<Rgba<Unorm8>, 2>, dst: &mut OutputImage<Rgba<Unorm8>, 2>) {
//!     let at = (Vec2::from(id.coordinates()).cast::<f32>() + 0.5) / Vec2::from(dst.shape()).cast::<f32>();
//!     dst.write(id, src.sample(Sampler(Linear, ClampToEdge, Normalized), at));
//! }
//!
//! fn main() -> typecl::Result<()> {
//!     let device = Device::best()?;
//!     let src = DeviceImage::from_pixels(&device, [2, 1], &[[0, 0, 0, 255], [200, 100, 0, 255]])?;
//!     let mut dst = DeviceImage::zeros(&device, [4, 1])?;
//!     stretch::launch(&device, [4, 1], &src, &mut dst)?;
//!     assert_eq!(dst.to_vec()?[1], [50, 25, 0, 255]);
//!     Ok(())
//! }
//! ```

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
mod rules;
mod sampler;
#[cfg(feature = "sycl")]
pub mod sycl;
mod transfer;

pub use description::{Description, ToDescription};
pub use device_image::{DeviceImage, Refused};
pub use error::ImageError;
pub use format::{AnyFormat, Bgra, Channel, Format, R, Rg, Rgba, Snorm8, Snorm16, Unorm8, Unorm16};
pub use host::{Image, OutputImage, Texel};
pub use kind::{Buffered, Kind, Layered, Plain, Sampled};
#[cfg(feature = "image")]
pub use picture::PictureFormat;
pub use rules::ImageLimits;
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
