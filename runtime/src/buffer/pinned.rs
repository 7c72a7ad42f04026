//! Host memory for transfers that do not block.

use std::any::type_name;
use std::fmt;
use std::sync::Arc;

use super::storage::is_shortage;
use super::{Buffer, Storage};
use crate::fault::Outcome;
use crate::sys::{Event, PinnedMemory, Region};
use crate::util::span;
use crate::{Device, Element, Error, Result};

/// Elements in the host's memory that a device reads and writes directly, at the full speed of its
/// link and while the host goes on.
///
/// It knows its transfers: its elements can only be had by waiting for those that are in the way,
/// and dropping it waits for all. It carries panics as a [`Buffer`] does.
///
/// ```
/// let device = typecl::Device::best()?;
/// let (mut numbers, mut buffer) = (device.pinned::<u32>(3)?, device.zeros(3)?);
/// numbers.as_mut_slice()?.copy_from_slice(&[1, 2, 3]);
/// buffer.write_pinned(&numbers)?;
/// buffer.fill_range(1.., 7)?;
/// buffer.read_pinned(&mut numbers)?;
/// assert_eq!(numbers.as_slice()?, [1, 7, 7]);
/// # Ok::<(), typecl::Error>(())
/// ```
pub struct Pinned<T> {
    memory: PinnedMemory<T>,
    /// Of the launch that wrote what was last read into it, and when the host can know it.
    outcome: Option<Arc<Outcome>>,
    checkpoint: Option<Event>,
    device: Device,
}

impl Device {
    /// Pinned host memory for `len` elements whose bits are all 0.
    ///
    /// # Errors
    ///
    /// If `T` is not laid out on the device as on the host, the size is over
    /// [`Limits::allocation_bytes`](crate::Limits::allocation_bytes), or memory runs out.
    pub fn pinned<T: Element>(&self, len: usize) -> Result<Pinned<T>> {
        expect_plain::<T>()?;
        Storage::check_size(self, len as u128 * size_of::<T>() as u128)?;
        let (memory, element) = (self.session()?.queue.allocate_pinned(len), type_name::<T>());
        Ok(Pinned {
            memory: memory.map_err(|error| match is_shortage(&error) {
                true => Error::HostOutOfMemory { len, element },
                false => error,
            })?,
            outcome: None,
            checkpoint: None,
            device: self.clone(),
        })
    }
}

/// Refuses a type that does not travel as its bytes.
pub(crate) fn expect_plain<T: Element>() -> Result<()> {
    let element = type_name::<T>();
    T::PLAIN.then_some(()).ok_or(Error::NotPlain { element })
}

impl<T> Pinned<T> {
    /// The number of elements.
    pub fn len(&self) -> usize {
        self.memory.len()
    }

    /// Whether there are no elements.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Waits for the transfer into it, and lends its elements.
    ///
    /// # Errors
    ///
    /// [`Error::Panic`] if the buffer that was last read into it carried one.
    pub fn as_slice(&self) -> Result<&[T]> {
        self.outcome.as_deref().map_or(Ok(()), Outcome::check)?;
        self.memory.as_slice()
    }

    /// Waits for all its transfers, and lends its elements.
    ///
    /// # Errors
    ///
    /// As [`as_slice`](Self::as_slice).
    pub fn as_mut_slice(&mut self) -> Result<&mut [T]> {
        self.outcome.as_deref().map_or(Ok(()), Outcome::check)?;
        self.memory.as_mut_slice()
    }

    /// Waits for all its transfers, and overwrites every element. This clears a panic that it
    /// carries.
    ///
    /// # Errors
    ///
    /// If the lengths differ.
    pub fn write(&mut self, data: &[T]) -> Result<()>
    where
        T: Clone,
    {
        let (expected, found) = (self.len(), data.len());
        if expected != found {
            return Err(Error::LengthMismatch { expected, found });
        }
        self.memory.as_mut_slice()?.clone_from_slice(data);
        self.outcome = None;
        Ok(())
    }

    /// Waits for all its transfers without blocking the thread. It works with any executor.
    ///
    /// # Errors
    ///
    /// As [`as_slice`](Self::as_slice).
    pub async fn ready(&self) -> Result<()> {
        for event in self
            .memory
            .transfers()
            .into_iter()
            .chain(self.checkpoint.clone())
        {
            event.done().await?;
        }
        self.as_slice().map(drop)
    }
}

impl<T: Element, const D: usize> Buffer<T, D> {
    /// Queues overwriting every element with those of `source`, and returns.
    ///
    /// # Errors
    ///
    /// If the lengths or the devices differ.
    pub fn write_pinned(&mut self, source: &Pinned<T>) -> Result<()> {
        self.expect_len(source.len())?;
        self.storage.expect_device(&source.device)?;
        let bytes = self.storage.bytes();
        let _span = span!("upload", bytes = bytes);
        self.storage.write_with(true, |queue, memory| {
            queue.start_write(&source.memory, Region::line(memory, 0, bytes))
        })?;
        self.storage.outcome.clone_from(&source.outcome);
        Ok(())
    }

    /// Queues copying every element to `destination`, and returns. A panic that the buffer carries
    /// goes with them.
    ///
    /// # Errors
    ///
    /// If the lengths or the devices differ.
    pub fn read_pinned(&self, destination: &mut Pinned<T>) -> Result<()> {
        let storage = &self.storage;
        self.expect_len(destination.len())?;
        storage.expect_device(&destination.device)?;
        let _span = span!("download", bytes = storage.bytes());
        let checkpoint = storage.outcome.as_deref().map(Outcome::checkpoint);
        let checkpoint = checkpoint.transpose()?.flatten();
        let region = Region::line(&storage.memory, 0, storage.bytes());
        storage.peek_with(|queue| queue.start_read(region, &mut destination.memory))?;
        destination.outcome.clone_from(&storage.outcome);
        destination.checkpoint = checkpoint;
        Ok(())
    }
}

impl<T> fmt::Debug for Pinned<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Pinned")
            .field("element", &type_name::<T>())
            .field("len", &self.len())
            .field("device", &self.device)
            .finish()
    }
}
