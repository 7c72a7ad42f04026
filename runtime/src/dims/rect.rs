//! A box of elements, and its place on both sides of a transfer.

use ocl::enums::BufferCmdDataShape;

use super::block::{Block, Enclosure, RegionError, Side};
use super::{Dims, ToDims};
use crate::buffer::device_size;
use crate::{Element, Result};

/// What a transfer moves: a region of `D` dimensions, with an origin and pitches in the source and
/// in the destination. Everything counts elements.
///
/// Origins start as 0. Without pitches, a buffer or an image has those of its shape, and a slice
/// holds just the region's rows, one after another.
///
/// ```
/// use typecl::prelude::*;
///
/// let mut grid: Buffer<u8, 2> = Device::best()?.zeros([4, 3])?;
/// grid.write_rect(Rect::new([2, 2])?.with_dst_origin([1, 1])?, &[1, 2, 3, 4])?;
/// assert_eq!(grid.to_vec()?, [0, 0, 0, 0, 0, 1, 2, 0, 0, 3, 4, 0]);
/// # Ok::<(), typecl::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Rect<const D: usize> {
    region: Dims<D>,
    /// By [`Side`], as are the pitches.
    origins: [[usize; 3]; 2],
    pitches: [Option<[usize; 2]>; 2],
}

impl<const D: usize> Rect<D> {
    /// A transfer of a region with these extents.
    ///
    /// # Errors
    ///
    /// As [`Dims::new`].
    pub fn new(region: impl ToDims<D>) -> Result<Self> {
        Ok(Self {
            region: region.to_dims()?,
            origins: [[0; 3]; 2],
            pitches: [None; 2],
        })
    }

    /// Sets where the region starts in the source.
    ///
    /// # Errors
    ///
    /// As [`Dims::new`].
    pub fn with_src_origin(mut self, origin: impl ToDims<D>) -> Result<Self> {
        self.origins[Side::Source as usize] = origin.to_dims()?.xyz(0);
        Ok(self)
    }

    /// Sets where the region starts in the destination.
    ///
    /// # Errors
    ///
    /// As [`Dims::new`].
    pub fn with_dst_origin(mut self, origin: impl ToDims<D>) -> Result<Self> {
        self.origins[Side::Destination as usize] = origin.to_dims()?.xyz(0);
        Ok(self)
    }

    /// The extents of the region.
    pub fn region(self) -> Dims<D> {
        self.region
    }

    /// The transfer in the other direction.
    #[must_use]
    pub fn reversed(mut self) -> Self {
        self.origins.reverse();
        self.pitches.reverse();
        self
    }

    /// The shape for ocl's reads and copies of `T`. On writes ocl calls the buffer `src`, so
    /// convert the [`reversed`](Self::reversed) rect for those. A side without pitches is taken to
    /// hold just the region's rows.
    ///
    /// # Errors
    ///
    /// If the region does not fit the pitches, or its bytes do not fit a `usize`.
    pub fn to_ocl<T: Element>(self) -> Result<BufferCmdDataShape> {
        let size = device_size::<T>();
        let memory = Enclosure::Slice(isize::MAX as usize / size.max(1));
        let src = self.block(Side::Source, memory)?;
        let dst = self.block(Side::Destination, memory)?;
        let ([src_row, src_slice], [dst_row, dst_slice]) =
            (src.byte_pitches(size), dst.byte_pitches(size));
        Ok(BufferCmdDataShape::Rect {
            src_origin: src.origin(),
            dst_origin: dst.origin(),
            region: src.extents(),
            src_row_pitch_bytes: src_row,
            src_slc_pitch_bytes: src_slice,
            dst_row_pitch_bytes: dst_row,
            dst_slc_pitch_bytes: dst_slice,
        })
    }

    /// The region on one side, if it lies inside `enclosure`.
    #[inline(always)]
    pub(crate) fn block(&self, side: Side, enclosure: Enclosure) -> Result<Block, RegionError> {
        let (origin, pitches) = (self.origins[side as usize], self.pitches[side as usize]);
        Block::new(side, D, self.region.xyz(1), origin, pitches, enclosure)
    }

    pub(crate) fn with_pitches(mut self, side: Side, pitches: [usize; 2]) -> Self {
        self.pitches[side as usize] = Some(pitches);
        self
    }
}

impl Rect<2> {
    /// Sets the distance from one row of the source to the next.
    #[must_use]
    pub fn with_src_pitch(self, row: usize) -> Self {
        self.with_pitches(Side::Source, [row, 0])
    }

    /// Sets the distance from one row of the destination to the next.
    #[must_use]
    pub fn with_dst_pitch(self, row: usize) -> Self {
        self.with_pitches(Side::Destination, [row, 0])
    }
}

impl Rect<3> {
    /// Sets the distances between the source's rows and slices. `slice` is a multiple of `row`.
    #[must_use]
    pub fn with_src_pitches(self, row: usize, slice: usize) -> Self {
        self.with_pitches(Side::Source, [row, slice])
    }

    /// Sets the distances between the destination's rows and slices. `slice` is a multiple of `row`.
    #[must_use]
    pub fn with_dst_pitches(self, row: usize, slice: usize) -> Self {
        self.with_pitches(Side::Destination, [row, slice])
    }
}
