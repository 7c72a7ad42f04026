//! Moving the pixels of an image.

use super::{DeviceImage, Format, Kind};
use crate::buffer::with_capacity;
use crate::dims::{Block, Enclosure};
use crate::error::{RegionError, Side};
use crate::util::span;
use crate::{Buffer, DeviceType, Error, Rect, Result, ToDims};

/// Transfers. A [`Rect`] counts pixels, and may give pitches for a slice or a buffer.
///
/// A region that does not lie inside its image, buffer or slice is an [`Error::Region`], and nothing
/// changes then. A panic that the image carries fails each read and follows each copy, and stays
/// until one transfer replaces every pixel.
#[allow(clippy::missing_errors_doc)]
impl<F: Format, const N: usize, K: Kind<N>> DeviceImage<F, N, K> {
    /// Waits for the launches so far, and copies the pixels of all layers to a new `Vec`.
    pub fn to_vec(&self) -> Result<Vec<F::Pixel>> {
        let mut pixels = with_capacity(self.dims.len())?;
        let all = Self::typed(&self.storage.memory).region(&self.whole());
        (self.storage).read_with(|queue| queue.read_to_end(all, self.dims.len(), &mut pixels))?;
        Ok(pixels)
    }

    /// Waits for the launches so far, and copies the pixels to `out`, which has as many.
    pub fn read(&self, out: &mut [F::Pixel]) -> Result<()> {
        self.expect_len(out.len())?;
        self.read_rect(Rect::new(self.dims)?, out)
    }

    /// Overwrites the pixels with a copy of as many in `pixels`.
    pub fn write(&mut self, pixels: &[F::Pixel]) -> Result<()> {
        self.expect_len(pixels.len())?;
        self.write_rect(Rect::new(self.dims)?, pixels)
    }

    /// Queues setting every pixel to what a kernel's write of `texel` stores.
    pub fn fill(&mut self, texel: F::Texel) -> Result<()> {
        self.fill_block(&self.whole(), texel)
    }

    /// Waits for the launches so far, and copies a region to `out`, whose other pixels stay.
    pub fn read_rect(&self, rect: Rect<N>, out: &mut [F::Pixel]) -> Result<()> {
        let from = self.block(&rect, Side::Source)?;
        let to = rect.block(Side::Destination, Enclosure::Slice(out.len()))?;
        let image = Self::typed(&self.storage.memory);
        (self.storage).read_with(|queue| queue.read_image((image, &from), (out, &to)))
    }

    /// Overwrites a region with a copy of one in `pixels`.
    pub fn write_rect(&mut self, rect: Rect<N>, pixels: &[F::Pixel]) -> Result<()> {
        let from = rect.block(Side::Source, Enclosure::Slice(pixels.len()))?;
        let to = self.block(&rect, Side::Destination)?;
        self.storage
            .write_with(self.is_whole(&to), |queue, memory| {
                queue.write_image((pixels, &from), (Self::typed(memory), &to))
            })
    }

    /// As [`fill`](Self::fill), for a region.
    pub fn fill_rect(
        &mut self,
        origin: impl ToDims<N>,
        region: impl ToDims<N>,
        texel: F::Texel,
    ) -> Result<()> {
        self.fill_block(&self.region(origin, region, Side::Destination)?, texel)
    }

    /// Queues overwriting a region with one of `source`, which may be of another kind.
    pub fn copy_rect<L: Kind<N>>(
        &mut self,
        rect: Rect<N>,
        source: &DeviceImage<F, N, L>,
    ) -> Result<()> {
        let from = source.block(&rect, Side::Source)?;
        let to = self.block(&rect, Side::Destination)?;
        let (source, is_whole) = (&source.storage, self.is_whole(&to));
        let pixels = DeviceImage::<F, N, L>::typed(&source.memory);
        if K::TYPE == L::TYPE {
            return self.storage.copy_with(source, is_whole, |queue, memory| {
                queue.copy_image((pixels, &from), (memory, &to))
            });
        }
        // OpenCL copies between kinds only one layer at a time.
        let scratch = self.storage.scratch(from.len(), size_of::<F::Pixel>())?;
        self.storage.copy_with(source, is_whole, |queue, memory| {
            queue.copy_image_to_buffer((pixels, &from), (&scratch.memory, 0))?;
            queue.copy_buffer_to_image((&scratch.memory, 0), (Self::typed(memory), &to))
        })
    }

    /// Queues overwriting a region with another, with which it shares no pixel.
    pub fn copy_rect_within(&mut self, rect: Rect<N>) -> Result<()> {
        let from = self.block(&rect, Side::Source)?;
        let to = self.block(&rect, Side::Destination)?;
        if from.overlaps(&to) {
            return Err(RegionError::Overlap.into());
        }
        // Within one image, NVIDIA's driver reads from the destination's slices.
        let scratch = self.storage.scratch(from.len(), size_of::<F::Pixel>())?;
        let _span = span!("copy");
        self.storage.write_with(false, |queue, memory| {
            let image = Self::typed(memory);
            queue.copy_image_to_buffer((image, &from), (&scratch.memory, 0))?;
            queue.copy_buffer_to_image((&scratch.memory, 0), (image, &to))
        })
    }

    /// Queues overwriting a region with one of a buffer.
    pub fn copy_from_buffer(&mut self, rect: Rect<N>, source: &Buffer<F::Pixel, N>) -> Result<()> {
        let from = source.block(&rect, Side::Source)?;
        let to = self.block(&rect, Side::Destination)?;
        let (source, size) = (&source.storage, size_of::<F::Pixel>());
        // OpenCL takes no pitches here.
        let scratch = (!from.is_contiguous()).then(|| self.storage.scratch(from.len(), size));
        let (scratch, is_whole) = (scratch.transpose()?, self.is_whole(&to));
        self.storage.copy_with(source, is_whole, |queue, memory| {
            let image = (Self::typed(memory), &to);
            let Some(scratch) = &scratch else {
                return queue.copy_buffer_to_image((&source.memory, from.span().start), image);
            };
            let packed = Block::packed(to.extents());
            queue.copy_block((&source.memory, &from), (&scratch.memory, &packed), size)?;
            queue.copy_buffer_to_image((&scratch.memory, 0), image)
        })
    }

    /// Queues overwriting a region of a buffer with one of the image.
    pub fn copy_to_buffer(&self, rect: Rect<N>, buffer: &mut Buffer<F::Pixel, N>) -> Result<()> {
        let from = self.block(&rect, Side::Source)?;
        let to = buffer.block(&rect, Side::Destination)?;
        let (source, size, is_whole) = (
            &self.storage,
            size_of::<F::Pixel>(),
            to.len() == buffer.len(),
        );
        let pixels = Self::typed(&source.memory);
        let scratch = (!to.is_contiguous()).then(|| buffer.storage.scratch(from.len(), size));
        let scratch = scratch.transpose()?;
        buffer.storage.copy_with(source, is_whole, |queue, memory| {
            let Some(scratch) = &scratch else {
                return queue.copy_image_to_buffer((pixels, &from), (memory, to.span().start));
            };
            let packed = Block::packed(to.extents());
            queue.copy_image_to_buffer((pixels, &from), (&scratch.memory, 0))?;
            queue.copy_block((&scratch.memory, &packed), (memory, &to), size)
        })
    }

    /// Waits for the launches so far, and lends the rows of a region to `visit`, slice after slice.
    /// A device that shares the host's memory need not copy them.
    pub fn map<T>(
        &self,
        origin: impl ToDims<N>,
        region: impl ToDims<N>,
        visit: impl FnOnce(&[&[F::Pixel]]) -> T,
    ) -> Result<T> {
        let block = self.region(origin, region, Side::Source)?;
        let image = Self::typed(&self.storage.memory);
        self.storage
            .read_with(|queue| queue.map_image(image, &block, visit))
    }

    /// The same, for changing the pixels too.
    pub fn map_mut<T>(
        &mut self,
        origin: impl ToDims<N>,
        region: impl ToDims<N>,
        visit: impl FnOnce(&mut [&mut [F::Pixel]]) -> T,
    ) -> Result<T> {
        let block = self.region(origin, region, Side::Destination)?;
        self.storage
            .modify_with(|queue, memory| queue.map_image_mut(Self::typed(memory), &block, visit))
    }

    fn fill_block(&mut self, block: &Block, texel: F::Texel) -> Result<()> {
        // Drivers differ in how they round and saturate, but not for what a pixel can hold.
        let (pixel, mut bits) = (F::encode(texel), Vec::with_capacity(4));
        F::widen(F::decode(pixel)).flatten(&mut bits);
        let color = std::array::from_fn(|channel| bits[channel] as u32);
        self.storage
            .write_with(self.is_whole(block), |queue, memory| {
                queue.fill_image((Self::typed(memory), block), pixel, color)
            })
    }

    #[inline]
    fn block(&self, rect: &Rect<N>, side: Side) -> Result<Block> {
        Ok(rect.block(side, Enclosure::Image(self.dims.xyz(1)))?)
    }

    fn region(&self, origin: impl ToDims<N>, region: impl ToDims<N>, side: Side) -> Result<Block> {
        let rect = Rect::new(region)?.with_src_origin(&origin)?;
        self.block(&rect.with_dst_origin(origin)?, side)
    }

    fn whole(&self) -> Block {
        Block::packed(self.dims.xyz(1))
    }

    #[inline]
    fn is_whole(&self, block: &Block) -> bool {
        block.len() * size_of::<F::Pixel>() == self.storage.bytes()
    }

    fn expect_len(&self, found: usize) -> Result<()> {
        match self.dims.len() {
            expected if expected == found => Ok(()),
            expected => Err(Error::LengthMismatch { expected, found }),
        }
    }
}
