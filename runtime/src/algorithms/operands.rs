//! What the algorithms read and write.

use crate::{Buffer, Device, Dims, Element, Error, Result, View, ViewMut};

/// Elements that an algorithm reads: a [`Buffer`] with one axis, or a view of one.
pub trait Input<T> {
    /// A range of its buffer that holds just its elements.
    fn as_view(&self) -> View<'_, T>;
}

/// Elements that an algorithm writes: a [`Buffer`] with one axis, or a [`ViewMut`] of one.
pub trait Output<T>: Input<T> {
    /// A range of its buffer that holds just its elements.
    fn as_view_mut(&mut self) -> ViewMut<'_, T>;
}

impl<T> Input<T> for Buffer<T> {
    fn as_view(&self) -> View<'_, T> {
        View {
            buffer: self,
            offset: 0,
            dims: self.dims,
        }
    }
}

impl<T> Output<T> for Buffer<T> {
    fn as_view_mut(&mut self) -> ViewMut<'_, T> {
        ViewMut {
            offset: 0,
            dims: self.dims,
            buffer: self,
        }
    }
}

impl<T> Input<T> for View<'_, T> {
    fn as_view(&self) -> View<'_, T> {
        View { ..*self }
    }
}

impl<T> Input<T> for ViewMut<'_, T> {
    fn as_view(&self) -> View<'_, T> {
        View {
            buffer: self.buffer,
            offset: self.offset,
            dims: self.dims,
        }
    }
}

impl<T> Output<T> for ViewMut<'_, T> {
    fn as_view_mut(&mut self) -> ViewMut<'_, T> {
        ViewMut {
            buffer: self.buffer,
            ..*self
        }
    }
}

impl<T> View<'_, T> {
    /// Its first `len` elements, of which it has at least so many.
    pub(super) fn first(&self, len: usize) -> Result<Self> {
        self.buffer.view(self.offset..self.offset + len)
    }
}

/// A buffer that may hold anything, for a kernel that writes all of it.
pub(super) fn scratch<T: Element>(device: &Device, len: usize) -> Result<Buffer<T>> {
    Buffer::allocate(device, Dims::new(len)?)
}

pub(super) fn expect_len(expected: usize, found: usize) -> Result<()> {
    match expected == found {
        true => Ok(()),
        false => Err(Error::LengthMismatch { expected, found }),
    }
}

/// Waits for the queue, and reads the last element. There is one.
pub(super) fn read_last<T: Element + Copy>(buffer: &Buffer<T>, any: T) -> Result<T> {
    let mut last = [any];
    buffer.read_at(buffer.len() - 1, &mut last)?;
    Ok(last[0])
}
