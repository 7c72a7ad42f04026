//! Images as a kernel sees them, and as `on_host` takes them.

use std::fmt;
use std::marker::PhantomData;

use super::sealed::Private;
use super::{
    Addressing, Description, Filter, Format, Kind, Plain, Position, Sampled, Sampler, Scale,
};
use crate::array::Coordinates;
use crate::{Array, DeviceType, Dims, Result, ToDims};

/// Pixels of format `F` with `N` coordinates, which a kernel reads and samples.
///
/// A kernel's `&Image` takes a [`&DeviceImage`](super::DeviceImage) in a launch, and an `Image` in
/// `on_host`.
///
/// ```
/// use typecl::image::*;
///
/// let ramp = Image::<R<Unorm8>, 1>::from_pixels(2, vec![0, 255])?;
/// assert_eq!(ramp.read([1]), 1.0);
/// assert_eq!(ramp.sample(Sampler(Linear, ClampToEdge, Normalized), [0.5]), 0.5);
/// # Ok::<(), typecl::Error>(())
/// ```
#[derive(Clone, PartialEq)]
pub struct Image<F: Format, const N: usize, K: Kind<N> = Plain>(OutputImage<F, N, K>);

/// An [`Image`] that a kernel writes. OpenCL lets no kernel both read and write one image.
///
/// A kernel's `&mut OutputImage` takes a [`&mut DeviceImage`](super::DeviceImage) in a launch, and
/// [`Image::as_output`] in `on_host`.
#[derive(Clone, PartialEq)]
pub struct OutputImage<F: Format, const N: usize, K: Kind<N> = Plain> {
    pixels: Array<F::Pixel, N>,
    dims: Dims<N>,
    kind: PhantomData<K>,
}

/// `T` itself, which is the [`Format::Texel`] of the image that is written.
#[diagnostic::on_unimplemented(
    message = "the image's texels are `{T}`, not `{Self}`",
    label = "expected `{T}`",
    note = "normalised and float channels are written as `f32`, and integer ones as `u32` or `i32`"
)]
pub trait Texel<T>: DeviceType {
    #[doc(hidden)]
    fn into_texel(self, _: Private) -> T;
}

#[diagnostic::do_not_recommend]
impl<T: DeviceType> Texel<T> for T {
    #[inline]
    fn into_texel(self, _: Private) -> T {
        self
    }
}

/// What only the host can call.
impl<F: Format, const N: usize, K: Kind<N>> Image<F, N, K> {
    /// Gives `pixels` a shape.
    ///
    /// # Errors
    ///
    /// As [`Description::new`], and if the number of pixels differs.
    pub fn from_pixels(shape: impl ToDims<N>, pixels: Vec<F::Pixel>) -> Result<Self> {
        let dims = Description::<F, N, K>::new(shape)?.dims();
        Ok(Self(OutputImage {
            pixels: Array::from_vec(dims, pixels)?,
            dims,
            kind: PhantomData,
        }))
    }

    /// An image whose channels are all 0.
    ///
    /// # Errors
    ///
    /// As [`Description::new`], and if the host's memory runs out.
    pub fn zeros(shape: impl ToDims<N>) -> Result<Self> {
        Self::from_pixels(
            &shape,
            Array::filled(&shape, F::Pixel::default())?.into_vec(),
        )
    }

    /// The pixels, row after row.
    pub fn pixels(&self) -> &[F::Pixel] {
        self.0.pixels.as_slice()
    }

    /// The same, owned.
    pub fn into_pixels(self) -> Vec<F::Pixel> {
        self.0.pixels.into_vec()
    }

    /// Its description, without pitches.
    pub fn description(&self) -> Description<F, N, K> {
        Description::of_image(self.0.dims)
    }

    /// What `on_host` takes for an image that the kernel writes.
    pub fn as_output(&mut self) -> &mut OutputImage<F, N, K> {
        &mut self.0
    }
}

impl<F: Format, const N: usize, K: Kind<N>> Image<F, N, K> {
    /// The extent of each coordinate.
    #[inline]
    pub fn shape(&self) -> [usize; N] {
        self.0.shape()
    }

    /// The texel at `position`.
    ///
    /// # Panics
    ///
    /// If a coordinate is outside the image.
    #[inline]
    #[track_caller]
    pub fn read(&self, position: impl Coordinates<N>) -> F::Texel {
        F::decode(self.0.pixels[position])
    }

    /// The texel that `sampler` finds at `position`. The first pixel covers 0 to 1 on each axis
    /// before normalising, so its centre is at 0.5. A layer is never normalised: the nearest is taken.
    ///
    /// # Panics
    ///
    /// If the sampler's addressing is [`Inside`](super::Inside), and the position is not.
    #[inline]
    #[track_caller]
    pub fn sample<I: Filter<F::Value>, A: Addressing<S>, S: Scale>(
        &self,
        sampler: Sampler<I, A, S>,
        position: impl Position<N>,
    ) -> F::Texel
    where
        K: Sampled,
    {
        let texel = |at: [usize; N]| F::widen(self.read(at));
        F::narrow(sampler.sample(
            self.shape(),
            K::IS_LAYERED,
            position.to_array(Private),
            texel,
        ))
    }
}

impl<F: Format, const N: usize, K: Kind<N>> OutputImage<F, N, K> {
    /// The extent of each coordinate.
    #[inline]
    pub fn shape(&self) -> [usize; N] {
        self.dims.extents()
    }

    /// Stores the nearest pixel to `texel` that the format has.
    ///
    /// # Panics
    ///
    /// If a coordinate is outside the image.
    #[inline]
    #[track_caller]
    pub fn write(&mut self, position: impl Coordinates<N>, texel: impl Texel<F::Texel>) {
        self.pixels[position] = F::encode(texel.into_texel(Private));
    }
}

macro_rules! both {
    ($($image:ident)*) => {$(
        impl<F: Format, const N: usize, K: Kind<N>> fmt::Debug for $image<F, N, K> {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.debug_struct(stringify!($image))
                    .field("kind", &K::TYPE)
                    .field("format", &F::ANY)
                    .field("shape", &self.shape())
                    .finish_non_exhaustive()
            }
        }
    )*};
}

both!(Image OutputImage);
