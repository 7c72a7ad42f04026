//! One side of a transfer, checked to lie inside its memory.

use std::fmt;
use std::ops::Range;

use crate::error::axis_name;

/// One of the two sides of a transfer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Side {
    /// What is read.
    Source,
    /// What is written.
    Destination,
}

impl fmt::Display for Side {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(["source", "destination"][*self as usize])
    }
}

/// Why part of a buffer, an image or a slice cannot be reached. All numbers count elements.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum RegionError {
    /// The region sticks out of a shape, or out of the rows or slices that pitches give.
    #[error(
        "the region ends at {end} on axis {}, but the {side} ends at {limit} there",
        axis_name(*axis)
    )]
    PastAxis {
        /// The side that it is on.
        side: Side,
        /// The axis, from 0 for x.
        axis: usize,
        /// The region's origin plus its extent.
        end: u128,
        /// The extent of what it lies in.
        limit: usize,
    },

    /// The region's far corner is past the last element.
    #[error("the region needs {needed} elements of the {side}, which has {len}")]
    PastEnd {
        /// The side that it is on.
        side: Side,
        /// The elements up to the far corner.
        needed: u128,
        /// The elements that there are.
        len: usize,
    },

    /// A slice pitch holds no whole number of rows.
    #[error("the {side}'s slice pitch of {slice} is not a multiple of its row pitch of {row}")]
    SlicePitch {
        /// The side that it is on.
        side: Side,
        /// The slice pitch.
        slice: usize,
        /// The row pitch.
        row: usize,
    },

    /// A rect gives pitches for an image.
    #[error("the {side} is an image, which has no pitches: set them only for a slice or a buffer")]
    PitchedImage {
        /// The side that it is on.
        side: Side,
    },

    /// A range runs backwards, or past the end.
    #[error("the range {start}..{end} does not lie in 0..{len}")]
    Range {
        /// Its first element.
        start: u128,
        /// The element after its last.
        end: u128,
        /// The length of what it lies in.
        len: usize,
    },

    /// A copy within a buffer or an image would overwrite what it reads.
    #[error("the source and the destination of the copy overlap: copy through a second buffer")]
    Overlap,
}

/// What a block must lie in.
#[derive(Clone, Copy)]
pub enum Enclosure {
    Slice(usize),
    Buffer([usize; 3]),
    Image([usize; 3]),
}

/// A box of elements in flat memory. No offset in it is past the enclosure that it was made for.
#[derive(Clone, Copy, Debug)]
pub struct Block {
    extents: [usize; 3],
    origin: [usize; 3],
    /// Of rows and slices. Each is 0 if the block never steps along its axis.
    pitches: [usize; 2],
}

impl Block {
    /// Axes from `axes` on have an extent of 1 and an origin of 0.
    #[inline(always)]
    pub(super) fn new(
        side: Side,
        axes: usize,
        extents: [usize; 3],
        origin: [usize; 3],
        pitches: Option<[usize; 2]>,
        enclosure: Enclosure,
    ) -> Result<Self, RegionError> {
        let (shape, len) = match enclosure {
            Enclosure::Image(_) if pitches.is_some() => {
                return Err(RegionError::PitchedImage { side });
            }
            Enclosure::Buffer(shape) | Enclosure::Image(shape) => {
                (Some(shape), shape.iter().product())
            }
            Enclosure::Slice(len) => (None, len),
        };
        // The extents of the array around the block. Without a shape, only `len` ends the last axis.
        let (mut limits, bounded) = match shape {
            Some(shape) if pitches.is_none() => (shape, axes),
            _ => (extents, axes - 1),
        };
        if let Some([row, slice]) = pitches {
            if !slice.is_multiple_of(row) {
                return Err(RegionError::SlicePitch { side, slice, row });
            }
            limits = [row, slice.checked_div(row).unwrap_or(usize::MAX), 1];
        }
        let ends: [u128; 3] = std::array::from_fn(|at| origin[at] as u128 + extents[at] as u128);
        if let Some(axis) = (0..bounded).find(|&axis| ends[axis] > limits[axis] as u128) {
            let (end, limit) = (ends[axis], limits[axis]);
            return Err(RegionError::PastAxis {
                side,
                axis,
                end,
                limit,
            });
        }
        if extents.contains(&0) {
            return Ok(Self::packed(extents));
        }

        let pitches = [
            if ends[1] * ends[2] > 1 { limits[0] } else { 0 },
            if ends[2] > 1 {
                limits[0] * limits[1]
            } else {
                0
            },
        ];
        let steps = [1, 2].map(|axis| (ends[axis] - 1) * pitches[axis - 1] as u128);
        let needed = steps.into_iter().fold(ends[0], u128::saturating_add);
        if needed > len as u128 {
            return Err(RegionError::PastEnd { side, needed, len });
        }
        Ok(Self {
            extents,
            origin,
            pitches,
        })
    }

    /// All of an array with these extents, whose product fits an `isize`.
    #[inline]
    pub fn packed(extents: [usize; 3]) -> Self {
        let [width, height, depth] = extents;
        Self {
            extents,
            origin: [0; 3],
            pitches: [
                if height * depth > 1 { width } else { 0 },
                if depth > 1 { width * height } else { 0 },
            ],
        }
    }

    /// Part of a line.
    #[inline]
    pub fn line(range: Range<usize>) -> Self {
        Self {
            origin: [range.start, 0, 0],
            ..Self::packed([range.len(), 1, 1])
        }
    }

    /// The part of it that starts at its origin and has at most these extents.
    pub fn corner(self, extents: [usize; 3]) -> Self {
        let extents = std::array::from_fn(|axis| extents[axis].min(self.extents[axis]));
        Self { extents, ..self }
    }

    #[inline]
    pub fn extents(&self) -> [usize; 3] {
        self.extents
    }

    #[inline]
    pub fn origin(&self) -> [usize; 3] {
        self.origin
    }

    #[inline]
    pub fn len(&self) -> usize {
        self.extents.iter().product()
    }

    /// The row and slice pitches for elements of `size` bytes. OpenCL too takes 0 for a default.
    #[inline]
    pub fn byte_pitches(&self, size: usize) -> [usize; 2] {
        self.pitches.map(|pitch| pitch * size)
    }

    /// From the first element to the last, gaps included.
    #[inline]
    pub fn span(&self) -> Range<usize> {
        if self.len() == 0 {
            return 0..0;
        }
        let [width, height, depth] = self.extents;
        self.row_start(0, 0)..self.row_start(height - 1, depth - 1) + width
    }

    #[inline]
    pub fn is_contiguous(&self) -> bool {
        self.span().len() == self.len()
    }

    /// Its runs of neighbouring elements, in order.
    pub fn rows(&self) -> impl Iterator<Item = Range<usize>> {
        let [width, height, depth] = self.extents;
        let count = if width == 0 { 0 } else { height * depth };
        let starts = (0..count).map(move |row| self.row_start(row % height, row / height));
        starts.map(move |start| start..start + width)
    }

    /// Whether two blocks of one memory share an element.
    pub fn overlaps(&self, other: &Self) -> bool {
        let meet = |a: &Range<usize>, b: &Range<usize>| a.start < b.end && b.start < a.end;
        if !meet(&self.span(), &other.span()) {
            return false;
        } else if self.pitches == other.pitches {
            let on = |it: &Self, axis: usize| it.origin[axis]..it.origin[axis] + it.extents[axis];
            return (0..3).all(|axis| meet(&on(self, axis), &on(other, axis)));
        }
        let mut others = other.rows().peekable();
        self.rows().any(|row| {
            while others.next_if(|other| other.end <= row.start).is_some() {}
            others.peek().is_some_and(|other| meet(&row, other))
        })
    }

    #[inline]
    fn row_start(&self, y: usize, z: usize) -> usize {
        let ([x0, y0, z0], [row, slice]) = (self.origin, self.pitches);
        x0 + (y0 + y) * row + (z0 + z) * slice
    }
}
