//! Parts of a buffer that a launch takes in place of a whole one.

use std::ops::{Bound, Range, RangeBounds};

use ocl::enums::BufferCmdDataShape;

use super::Buffer;
use crate::error::RegionError;
use crate::{Dims, Result};

/// A range of a buffer's last axis, for a kernel's `&` parameter. Nothing is copied.
///
/// ```
/// # use typecl::prelude::*;
/// let device = Device::best()?;
/// let rows = device.upload(&[1u8, 2, 3, 4, 5, 6])?.reshape([2, 3])?;
/// assert_eq!(rows.view(1..)?.shape(), [2, 2]);
/// # Ok::<(), typecl::Error>(())
/// ```
#[derive(Debug)]
pub struct View<'a, T, const D: usize = 1> {
    pub(crate) buffer: &'a Buffer<T, D>,
    pub(crate) offset: usize,
    pub(crate) dims: Dims<D>,
}

/// A [`View`] that a kernel's `&mut` parameter takes too. The whole buffer carries its panics.
#[derive(Debug)]
pub struct ViewMut<'a, T, const D: usize = 1> {
    pub(crate) buffer: &'a mut Buffer<T, D>,
    pub(crate) offset: usize,
    pub(crate) dims: Dims<D>,
}

impl<T, const D: usize> Buffer<T, D> {
    /// This range of the last axis: elements in 1 dimension, rows in 2 and slices in 3.
    ///
    /// # Errors
    ///
    /// If the range runs backwards, or past the axis.
    pub fn view(&self, range: impl RangeBounds<usize>) -> Result<View<'_, T, D>> {
        let mut shape = self.shape();
        let range = resolve(range, shape[D - 1])?;
        shape[D - 1] = range.len();
        Ok(View {
            buffer: self,
            offset: range.start * shape[..D - 1].iter().product::<usize>(),
            dims: self.dims.shrunk(shape),
        })
    }

    /// The same, for writing.
    ///
    /// # Errors
    ///
    /// As [`view`](Self::view).
    pub fn view_mut(&mut self, range: impl RangeBounds<usize>) -> Result<ViewMut<'_, T, D>> {
        let View { offset, dims, .. } = self.view(range)?;
        Ok(ViewMut {
            buffer: self,
            offset,
            dims,
        })
    }
}

macro_rules! accessors {
    ($($view:ident)*) => {$(
        impl<T, const D: usize> $view<'_, T, D> {
            /// How many of the buffer's elements come before it.
            pub fn offset(&self) -> usize {
                self.offset
            }

            /// The number of elements.
            pub fn len(&self) -> usize {
                self.dims.len()
            }

            /// Whether there are no elements.
            pub fn is_empty(&self) -> bool {
                self.dims.is_empty()
            }

            /// The extent of each axis.
            pub fn shape(&self) -> [usize; D] {
                self.dims.extents()
            }

            /// The linear shape that starts where it does.
            pub fn to_ocl(&self) -> BufferCmdDataShape {
                BufferCmdDataShape::Lin { offset: self.offset }
            }
        }
    )*};
}

accessors!(View ViewMut);

/// `range`, if it lies in `0..len`.
pub(super) fn resolve(range: impl RangeBounds<usize>, len: usize) -> Result<Range<usize>> {
    let start = match range.start_bound() {
        Bound::Included(&start) => start as u128,
        Bound::Excluded(&start) => start as u128 + 1,
        Bound::Unbounded => 0,
    };
    let end = match range.end_bound() {
        Bound::Included(&end) => end as u128 + 1,
        Bound::Excluded(&end) => end as u128,
        Bound::Unbounded => len as u128,
    };
    check(start, end, len)
}

pub(super) fn check(start: u128, end: u128, len: usize) -> Result<Range<usize>> {
    if start <= end && end <= len as u128 {
        Ok(start as usize..end as usize)
    } else {
        Err(RegionError::Range { start, end, len }.into())
    }
}
