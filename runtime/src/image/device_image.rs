//! Making images on a device.

use std::fmt;
use std::marker::PhantomData;

use super::description::expect;
use super::rules::Untyped;
use super::{
    AnyFormat, Buffered, Description, Format, Image, ImageError, Kind, Plain, ToDescription,
};
use crate::buffer::Storage;
use crate::device::Context;
use crate::dims::Block;
use crate::sys::{ImageMemory, Memory, Queue};
use crate::{Buffer, Device, Dims, Error, Result};

/// Pixels of format `F` on a device, with `N` coordinates.
///
/// A launch takes it by `&` for a kernel's [`&Image`](Image), and by `&mut` for its
/// [`&mut OutputImage`](super::OutputImage). It carries panics as a [`Buffer`] does.
///
/// ```
/// use typecl::image::*;
///
/// let device = typecl::Device::best()?;
/// let mut grey = DeviceImage::<R<Unorm8>, 2>::from_pixels(&device, [2, 2], &[1, 2, 3, 4])?;
/// grey.fill_rect([0, 1], [2, 1], 1.0)?;
/// assert_eq!(grey.to_vec()?, [1, 2, 255, 255]);
/// # Ok::<(), typecl::Error>(())
/// ```
pub struct DeviceImage<F, const N: usize, K = Plain> {
    pub(crate) storage: Storage,
    pub(crate) dims: Dims<N>,
    /// What kernels take of a `Buffered` image, whose `storage` is its buffer.
    pub(crate) over_buffer: Option<OverBuffer>,
    marker: PhantomData<(F, K)>,
}

/// An image object over a buffer.
pub(crate) struct OverBuffer {
    pub image: Memory,
    context: &'static Context,
}

impl OverBuffer {
    fn new(buffer: &Storage, untyped: Untyped) -> Result<Self> {
        let session = buffer.device.session()?;
        Ok(Self {
            image: create(&session.queue, untyped, Some(&buffer.memory))?,
            context: session.context,
        })
    }
}

impl Drop for OverBuffer {
    fn drop(&mut self) {
        // PoCL 7 frees such an image while a queued kernel still needs it.
        let _ = self.context.drain();
    }
}

impl<F: Format, const N: usize, K: Kind<N>> DeviceImage<F, N, K> {
    /// An image whose channels are all 0.
    ///
    /// # Errors
    ///
    /// [`Error::Image`] if the device has no such image, or the description has pitches.
    pub fn zeros(device: &Device, shape: impl ToDescription<F, N, K>) -> Result<Self> {
        let description = shape.to_description()?;
        description.untyped().check_without_data()?;
        let mut image = Self::allocate(device, &description)?;
        image.fill(F::decode(F::Pixel::default()))?;
        Ok(image)
    }

    /// An image that holds a copy of `pixels`, row after row. With pitches, `pixels` reaches at
    /// least to the end of the last row.
    ///
    /// # Errors
    ///
    /// [`Error::Image`] if the device has no such image, and if `pixels` has the wrong length.
    pub fn from_pixels(
        device: &Device,
        shape: impl ToDescription<F, N, K>,
        pixels: &[F::Pixel],
    ) -> Result<Self> {
        let description = shape.to_description()?;
        let mut image = Self::allocate(device, &description)?;
        match description.untyped().pitches {
            [0, 0] => image.write(pixels)?,
            _ => image.write_rect(description.upload()?, pixels)?,
        }
        Ok(image)
    }

    /// A copy of an image of the host's.
    ///
    /// # Errors
    ///
    /// [`Error::Image`] if the device has no such image.
    pub fn from_image(device: &Device, image: &Image<F, N, K>) -> Result<Self> {
        Self::from_pixels(device, image.description(), image.pixels())
    }

    /// Waits for the launches so far, and copies it to the host.
    ///
    /// # Errors
    ///
    /// As [`to_vec`](Self::to_vec).
    pub fn to_image(&self) -> Result<Image<F, N, K>> {
        Image::from_pixels(self.dims, self.to_vec()?)
    }

    /// The device that holds it, with the queue that runs its transfers.
    pub fn device(&self) -> &Device {
        &self.storage.device
    }

    /// Sends its later transfers to the queue of `device`. Nothing is copied.
    ///
    /// # Errors
    ///
    /// If that is another device.
    pub fn set_queue(&mut self, device: &Device) -> Result<()> {
        self.storage.set_queue(device)
    }

    /// The extent of each coordinate.
    pub fn shape(&self) -> [usize; N] {
        self.dims.extents()
    }

    /// The shape, in a type that code which is generic over `N` can pass on.
    pub fn dims(&self) -> Dims<N> {
        self.dims
    }

    /// Its description, without pitches.
    pub fn description(&self) -> Description<F, N, K> {
        Description::of_image(self.dims)
    }

    /// The caller overwrites it, since it may hold anything.
    fn allocate(device: &Device, description: &Description<F, N, K>) -> Result<Self> {
        let (dims, untyped) = (description.dims(), description.untyped());
        untyped.check_device(device)?;
        if K::TYPE == <Buffered as Kind<1>>::TYPE {
            let storage = Storage::new(device, untyped.bytes())?;
            let image = OverBuffer::new(&storage, untyped)?;
            return Ok(Self::new(storage, dims, Some(image)));
        }
        let allocate = |queue: &Queue| create(queue, untyped, None);
        let touch = |queue: &Queue, memory: &Memory| {
            let corner = (Self::typed(memory), &Block::packed([1; 3]));
            queue.fill_image(corner, F::Pixel::default(), [0; 4])
        };
        Ok(Self::new(
            Storage::allocate_with(device, untyped.bytes(), allocate, touch)?,
            dims,
            None,
        ))
    }

    /// An image that another library made.
    pub(crate) fn adopt(device: &Device, image: Memory) -> Result<Self> {
        let (descriptor, codes) = image.describe_image()?;
        let format = AnyFormat::all().find(|format| format.codes() == codes);
        let format = format.map_or(format!("{:#x}<{:#x}>", codes[0], codes[1]), |format| {
            format.to_string()
        });
        expect("format", F::ANY.to_string(), format)?;
        let description = Description::<F, N, K>::from_raw(&descriptor)?;
        let (dims, untyped) = (description.dims(), description.untyped());
        untyped.check_device(device)?;
        let is_buffered = K::TYPE == <Buffered as Kind<1>>::TYPE;
        let context = device.session()?.context;
        let (memory, over_buffer) = match is_buffered {
            false => (image, None),
            true => (
                image.image_buffer()?.ok_or(Error::Unshareable {
                    object: "image",
                    reason: "the driver no longer gives the buffer under it; keep a handle to that",
                })?,
                Some(OverBuffer { image, context }),
            ),
        };
        let storage = Storage::adopt(device, memory, untyped.bytes() as usize)?;
        Ok(Self::new(storage, dims, over_buffer))
    }

    fn new(storage: Storage, dims: Dims<N>, over_buffer: Option<OverBuffer>) -> Self {
        Self {
            storage,
            dims,
            over_buffer,
            marker: PhantomData,
        }
    }

    pub(super) fn typed(memory: &Memory) -> ImageMemory<'_, F::Pixel> {
        ImageMemory::new(memory, K::TYPE)
    }
}

fn create(queue: &Queue, mut untyped: Untyped, buffer: Option<&Memory>) -> Result<Memory> {
    untyped.pitches = [0; 2];
    queue.allocate_image(untyped.format.codes(), &untyped.descriptor(), buffer)
}

impl<F: Format> DeviceImage<F, 1, Buffered> {
    /// An image of the first `width` elements of `buffer`, without a copy. The image owns the
    /// buffer until [`into_buffer`](Self::into_buffer), so the two are never in use at once.
    /// They carry one panic, which an image of part of the buffer cannot clear.
    ///
    /// # Errors
    ///
    /// If the buffer is too short, or the device has no such image. The error holds the buffer.
    pub fn over_buffer(
        buffer: Buffer<F::Pixel>,
        width: impl ToDescription<F, 1, Buffered>,
    ) -> Result<Self, Refused<F::Pixel>> {
        let made = width.to_description().and_then(|description| {
            let ([width], len) = (description.shape(), buffer.len());
            let untyped = description.untyped();
            untyped.check_without_data()?;
            if width > len {
                return Err(ImageError::BufferTooSmall { width, len }.into());
            }
            untyped.check_device(buffer.device())?;
            Ok((
                description.dims(),
                OverBuffer::new(&buffer.storage, untyped)?,
            ))
        });
        match made {
            Ok((dims, image)) => Ok(Self::new(buffer.storage, dims, Some(image))),
            Err(error) => Err(Refused(Box::new((error, buffer)))),
        }
    }

    /// The buffer under it, with all that was written to the image. Nothing is copied. Like
    /// dropping the image, this waits for the queue.
    pub fn into_buffer(self) -> Buffer<F::Pixel> {
        let dims = Dims::new(self.storage.bytes() / size_of::<F::Pixel>());
        Buffer::from_storage(self.storage, dims.expect("the buffer had this length"))
    }
}

impl<F: Format, const N: usize, K: Kind<N>> fmt::Debug for DeviceImage<F, N, K> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("DeviceImage")
            .field("kind", &K::TYPE)
            .field("format", &F::ANY)
            .field("shape", &self.shape())
            .field("device", self.device())
            .finish()
    }
}

/// Why [`DeviceImage::over_buffer`] failed, and the buffer that it was given.
pub struct Refused<T>(Box<(Error, Buffer<T>)>);

impl<T> Refused<T> {
    /// The cause.
    pub fn error(&self) -> &Error {
        &self.0.0
    }

    /// The buffer, as it was.
    pub fn into_buffer(self) -> Buffer<T> {
        self.0.1
    }
}

impl<T> From<Refused<T>> for Error {
    fn from(refused: Refused<T>) -> Self {
        refused.0.0
    }
}

impl<T> fmt::Display for Refused<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self.error(), f)
    }
}

impl<T> fmt::Debug for Refused<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl<T> std::error::Error for Refused<T> {}
