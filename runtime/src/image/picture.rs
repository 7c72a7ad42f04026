//! To and from the pictures of the `image` crate.

use ::image::{DynamicImage, ImageBuffer, Luma, LumaA, Pixel};

use super::{Format, Image, ImageError, R, Rg, Rgba, Unorm8, Unorm16};
use crate::{Error, Result};

/// A [`Format`] that the `image` crate has too. [`R`] is grey, and [`Rg`] is grey with alpha.
#[diagnostic::on_unimplemented(
    message = "the `image` crate has no pictures of format `{Self}`",
    label = "expected `R`, `Rg` or `Rgba` of `Unorm8`, `Unorm16` or `f32`"
)]
pub trait PictureFormat: Format {
    /// The `image` crate's type for a pixel.
    type Color: Pixel;

    #[doc(hidden)]
    fn pixels(picture: &DynamicImage) -> Vec<Self::Pixel>;

    #[doc(hidden)]
    fn samples(pixels: Vec<Self::Pixel>) -> Vec<<Self::Color as Pixel>::Subpixel>;
}

macro_rules! formats {
    ($($channel:ty, $sample:ty: $grey:ident $grey_alpha:ident $rgba:ident;)*) => {$(
        impl PictureFormat for R<$channel> {
            type Color = Luma<$sample>;

            fn pixels(picture: &DynamicImage) -> Vec<$sample> {
                picture.$grey().into_raw()
            }

            fn samples(pixels: Vec<$sample>) -> Vec<$sample> {
                pixels
            }
        }

        formats!(Rg<$channel>, LumaA<$sample>, $sample, $grey_alpha);
        formats!(Rgba<$channel>, ::image::Rgba<$sample>, $sample, $rgba);
    )*};
    ($format:ty, $color:ty, $sample:ty, $convert:ident) => {
        impl PictureFormat for $format {
            type Color = $color;

            fn pixels(picture: &DynamicImage) -> Vec<Self::Pixel> {
                picture.$convert().pixels().map(|pixel| pixel.0).collect()
            }

            fn samples(pixels: Vec<Self::Pixel>) -> Vec<$sample> {
                pixels.into_flattened()
            }
        }
    };
}

formats! {
    Unorm8, u8: to_luma8 to_luma_alpha8 to_rgba8;
    Unorm16, u16: to_luma16 to_luma_alpha16 to_rgba16;
    f32, f32: to_luma32f to_luma_alpha32f to_rgba32f;
}

/// The `image` crate's picture for a format.
type Picture<C> = ImageBuffer<C, Vec<<C as Pixel>::Subpixel>>;

impl<F: PictureFormat> Image<F, 2> {
    /// A copy of `picture`, converted to the format as the `image` crate does it.
    ///
    /// # Errors
    ///
    /// If the picture has no pixels.
    pub fn from_picture(picture: &DynamicImage) -> Result<Self> {
        Self::from_pixels([picture.width(), picture.height()], F::pixels(picture))
    }

    /// The same pixels as a picture, without a copy.
    ///
    /// # Errors
    ///
    /// If an extent is over `u32::MAX`.
    pub fn into_picture(self) -> Result<Picture<F::Color>> {
        let shape = self.shape();
        let [width, height] = shape.map(|extent| u32::try_from(extent).ok());
        let samples = F::samples(self.into_pixels());
        let picture = width
            .zip(height)
            .and_then(|(w, h)| ImageBuffer::from_raw(w, h, samples));
        picture.ok_or_else(|| {
            let (target, what) = ("the `image` crate", format!("a shape of {shape:?}"));
            Error::from(ImageError::Inexpressible { target, what })
        })
    }
}
