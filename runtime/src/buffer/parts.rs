//! Transfers of part of a buffer. A linear one is a block of one row.

use std::ops::RangeBounds;

use super::packing::{Packing, device_size};
use super::view::resolve;
use super::{Buffer, with_capacity};
use crate::dims::{Block, Enclosure};
use crate::error::{RegionError, Side};
use crate::util::span;
use crate::{Element, Rect, Result, ToDims};

/// Parts of a buffer. Offsets and ranges count elements in the order of memory, whatever the shape.
///
/// A part that does not lie inside its buffer or slice is an [`Error::Region`](crate::Error::Region),
/// and nothing changes then. A panic that the buffer carries fails each read and follows each copy,
/// and stays until one transfer replaces every element.
#[allow(clippy::missing_errors_doc)]
impl<T: Element, const D: usize> Buffer<T, D> {
    /// Waits for the launches so far, and fills `out` with the elements from `offset` on.
    pub fn read_at(&self, offset: usize, out: &mut [T]) -> Result<()> {
        let from = self.line_at(offset, out.len())?;
        self.read_block(&from, out, &Block::line(0..from.len()))
    }

    /// Overwrites the elements from `offset` on with a copy of `data`.
    pub fn write_at(&mut self, offset: usize, data: &[T]) -> Result<()> {
        let to = self.line_at(offset, data.len())?;
        self.write_block(data, &Block::line(0..data.len()), &to)
    }

    /// Queues overwriting the elements from `offset` on with `range` of `source`.
    pub fn copy_at<const E: usize>(
        &mut self,
        offset: usize,
        source: &Buffer<T, E>,
        range: impl RangeBounds<usize>,
    ) -> Result<()> {
        let from = Block::line(resolve(range, source.len())?);
        self.copy_block(source, &from, &self.line_at(offset, from.len())?)
    }

    /// Queues overwriting the elements from `offset` on with `range`, which must not overlap them.
    pub fn copy_within(&mut self, range: impl RangeBounds<usize>, offset: usize) -> Result<()> {
        let from = Block::line(resolve(range, self.len())?);
        self.copy_block_within(&from, &self.line_at(offset, from.len())?)
    }

    /// Queues setting each element of `range` to `value`.
    pub fn fill_range(&mut self, range: impl RangeBounds<usize>, value: T) -> Result<()> {
        self.fill_block(&Block::line(resolve(range, self.len())?), value)
    }

    /// Waits for the launches so far, and copies a region to `out`, whose other elements stay.
    pub fn read_rect(&self, rect: Rect<D>, out: &mut [T]) -> Result<()> {
        let from = self.block(&rect, Side::Source)?;
        let to = rect.block(Side::Destination, Enclosure::Slice(out.len()))?;
        self.read_block(&from, out, &to)
    }

    /// Overwrites a region with a copy of one in `data`.
    pub fn write_rect(&mut self, rect: Rect<D>, data: &[T]) -> Result<()> {
        let from = rect.block(Side::Source, Enclosure::Slice(data.len()))?;
        self.write_block(data, &from, &self.block(&rect, Side::Destination)?)
    }

    /// Queues overwriting a region with one of `source`.
    pub fn copy_rect(&mut self, rect: Rect<D>, source: &Self) -> Result<()> {
        let from = source.block(&rect, Side::Source)?;
        self.copy_block(source, &from, &self.block(&rect, Side::Destination)?)
    }

    /// Queues overwriting a region with another, with which it shares no element.
    pub fn copy_rect_within(&mut self, rect: Rect<D>) -> Result<()> {
        let from = self.block(&rect, Side::Source)?;
        self.copy_block_within(&from, &self.block(&rect, Side::Destination)?)
    }

    /// Queues setting each element of a region to `value`.
    pub fn fill_rect(
        &mut self,
        origin: impl ToDims<D>,
        region: impl ToDims<D>,
        value: T,
    ) -> Result<()> {
        let rect = Rect::new(region)?.with_dst_origin(origin)?;
        self.fill_block(&self.block(&rect, Side::Destination)?, value)
    }

    #[inline]
    pub(crate) fn block(&self, rect: &Rect<D>, side: Side) -> Result<Block> {
        Ok(rect.block(side, Enclosure::Buffer(self.dims.xyz(1)))?)
    }

    fn line_at(&self, offset: usize, len: usize) -> Result<Block> {
        let (start, end) = (offset as u128, offset as u128 + len as u128);
        Ok(Block::line(super::view::check(start, end, self.len())?))
    }

    fn read_block(&self, from: &Block, out: &mut [T], to: &Block) -> Result<()> {
        let (storage, size) = (&self.storage, device_size::<T>());
        let source = (&storage.memory, from);
        if T::PLAIN {
            return storage.read_with(|queue| queue.read_block(source, (out, to), size));
        }
        let (mut bytes, packed) = (
            with_capacity(from.len() * size)?,
            Block::packed(from.extents()),
        );
        bytes.resize(from.len() * size, 0u8);
        storage.read_with(|queue| queue.read_block(source, (&mut bytes, &packed), size))?;
        let elements = Packing::new().unpack(&bytes, from.len());
        for (element, place) in elements.zip(to.rows().flatten()) {
            out[place] = element?;
        }
        Ok(())
    }

    fn write_block(&mut self, data: &[T], from: &Block, to: &Block) -> Result<()> {
        let (is_whole, size) = (to.len() == self.len(), device_size::<T>());
        self.storage.write_with(is_whole, |queue, memory| {
            if T::PLAIN {
                return queue.write_block((data, from), (memory, to), size);
            }
            let (packing, mut bytes) = (Packing::new(), with_capacity(from.len() * size)?);
            from.rows()
                .for_each(|row| bytes.extend(packing.pack(&data[row])));
            queue.write_block((&bytes, &Block::packed(from.extents())), (memory, to), size)
        })
    }

    fn copy_block<const E: usize>(
        &mut self,
        source: &Buffer<T, E>,
        from: &Block,
        to: &Block,
    ) -> Result<()> {
        let (source, is_whole) = (&source.storage, to.len() == self.len());
        self.storage.copy_with(source, is_whole, |queue, memory| {
            queue.copy_block((&source.memory, from), (memory, to), device_size::<T>())
        })
    }

    fn copy_block_within(&mut self, from: &Block, to: &Block) -> Result<()> {
        if from.overlaps(to) {
            return Err(RegionError::Overlap.into());
        }
        let size = device_size::<T>();
        let (a, b) = (from.span(), to.span());
        let is_apart = a.end <= b.start || b.end <= a.start;
        // OpenCL refuses unequal pitches in one buffer, and drivers only estimate overlap.
        let is_simple = from.is_contiguous() && to.is_contiguous()
            || is_apart && from.byte_pitches(size) == to.byte_pitches(size);
        let scratch = (!is_simple).then(|| self.storage.scratch(from.len(), size));
        let (scratch, _span) = (scratch.transpose()?, span!("copy"));
        self.storage.write_with(false, |queue, memory| {
            let Some(scratch) = &scratch else {
                return queue.copy_block((memory, from), (memory, to), size);
            };
            let between = (&scratch.memory, &Block::packed(from.extents()));
            queue.copy_block((memory, from), between, size)?;
            queue.copy_block(between, (memory, to), size)
        })
    }

    fn fill_block(&mut self, to: &Block, value: T) -> Result<()> {
        let pattern = Packing::new().pack(&[value]);
        let (span, size) = (to.span(), pattern.len());
        if to.is_contiguous() {
            return self
                .storage
                .fill_bytes(span.start * size..span.end * size, &pattern);
        }
        // OpenCL fills only whole ranges.
        let mut scratch = self.storage.scratch(to.len(), size)?;
        scratch.fill(&pattern)?;
        let from = (&scratch.memory, &Block::packed(to.extents()));
        (self.storage).write_with(false, |queue, memory| {
            queue.copy_block(from, (memory, to), size)
        })
    }
}
