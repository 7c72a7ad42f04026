//! The part of a buffer or an image that does not depend on its type.

use std::any::type_name;
use std::ops::Range;
use std::sync::Arc;

use crate::device::Session;
use crate::fault::{Needs, Outcome};
use crate::{Device, Element, Error, Result, sys};

/// The longest pattern that OpenCL fills with.
const MAX_PATTERN_BYTES: usize = 128;
/// How much of a longer pattern's repeats the host makes, before the device goes on doubling them.
const SEED_BYTES: usize = 64 * 1024;

/// Bytes on a device.
pub(crate) struct Storage {
    pub memory: sys::Memory,
    /// Of the launch that last wrote it, unless the bytes are known to be sound.
    pub outcome: Option<Arc<Outcome>>,
    bytes: usize,
    session: &'static Session,
    pub device: Device,
}

impl Storage {
    pub fn new(device: &Device, bytes: u128) -> Result<Self> {
        Self::allocate_with(device, bytes, |queue| queue.allocate(bytes as usize))
    }

    /// `allocate` is called only if the device allows that many bytes.
    pub fn allocate_with(
        device: &Device,
        bytes: u128,
        allocate: impl FnOnce(&sys::Queue) -> Result<sys::Memory>,
    ) -> Result<Self> {
        let limit = device.limits().allocation_bytes;
        if bytes > limit.into() {
            return Err(Error::AllocationTooLarge {
                bytes,
                limit,
                device: device.name(),
            });
        }
        let (session, bytes) = (device.session()?, bytes as usize);
        session.make_room_for(bytes)?;
        Ok(Self {
            memory: allocate(&session.queue)?,
            outcome: None,
            bytes,
            session,
            device: device.clone(),
        })
    }

    pub fn bytes(&self) -> usize {
        self.bytes
    }

    /// Room for `len` elements of `size` bytes on the same device.
    pub fn scratch(&self, len: usize, size: usize) -> Result<Self> {
        Self::new(&self.device, len as u128 * size as u128)
    }

    /// The queue, for one more command that may not block.
    pub fn queue(&self) -> Result<&'static sys::Queue> {
        self.session.make_room().map(|()| &self.session.queue)
    }

    /// Has `write` replace bytes with sound ones. If that is all of them, it clears a panic.
    pub fn write_with(
        &mut self,
        is_whole: bool,
        write: impl FnOnce(&sys::Queue, &sys::Memory) -> Result<()>,
    ) -> Result<()> {
        write(self.queue()?, &self.memory)?;
        if is_whole {
            self.outcome = None;
        }
        Ok(())
    }

    /// Has `copy` replace bytes with those of `source`, whose panic goes with them.
    pub fn copy_with(
        &mut self,
        source: &Self,
        is_whole: bool,
        copy: impl FnOnce(&sys::Queue, &sys::Memory) -> Result<()>,
    ) -> Result<()> {
        source.expect_device(&self.device)?;
        let queue = self.queue()?;
        let kept = self.outcome.iter().filter(|_| !is_whole);
        let upstream = kept.chain(&source.outcome);
        let needs = Needs::of_copy(self.device.index());
        let ledger = &self.session.ledger;
        self.outcome = ledger.enter(queue, needs, upstream, |_| copy(queue, &self.memory))?;
        Ok(())
    }

    pub fn expect_device(&self, device: &Device) -> Result<()> {
        if self.device == *device {
            return Ok(());
        }
        Err(Error::ForeignBuffer {
            owner: format!("{:?}", self.device),
            device: format!("{device:?}"),
        })
    }

    /// Repeats `pattern`, whose length divides the size.
    pub fn fill(&mut self, pattern: &[u8]) -> Result<()> {
        self.fill_bytes(0..self.bytes, pattern)
    }

    /// Repeats `pattern` over `bytes`, whose ends are multiples of its length.
    pub fn fill_bytes(&mut self, bytes: Range<usize>, pattern: &[u8]) -> Result<()> {
        let mut periods = (0..=MAX_PATTERN_BYTES.ilog2()).map(|power| 1 << power);
        let period = periods.find(|&period| {
            pattern.len().is_multiple_of(period)
                && pattern.chunks(period).all(|part| pattern.starts_with(part))
        });
        self.write_with(bytes.len() == self.bytes, |queue, memory| match period {
            _ if bytes.is_empty() => Ok(()),
            Some(period) => queue.fill(memory, bytes, &pattern[..period]),
            None => fill_by_doubling(queue, memory, bytes, pattern),
        })
    }

    /// Overwrites all bytes with those of plain elements.
    pub fn write<T: Element>(&mut self, data: &[T]) -> Result<()> {
        self.write_with(true, |queue, memory| queue.write(memory, 0, data))
    }

    /// Copies all bytes to plain elements.
    pub fn read<T: Element>(&self, out: &mut [T]) -> Result<()> {
        self.read_with(|queue| queue.read(&self.memory, 0, out))
    }

    /// All bytes, as `len` plain elements.
    pub fn to_vec<T: Element>(&self, len: usize) -> Result<Vec<T>> {
        let mut out = with_capacity(len)?;
        self.read_with(|queue| queue.read_to_end(&self.memory, 0..len, &mut out))?;
        Ok(out)
    }

    pub fn to_bytes(&self) -> Result<Vec<u8>> {
        self.to_vec(self.bytes)
    }

    /// Runs `read`, which waits for the queue, unless the bytes carry a panic.
    pub fn read_with<R>(&self, read: impl FnOnce(&sys::Queue) -> Result<R>) -> Result<R> {
        let (Session { queue, ledger, .. }, outcome) = (self.session, self.outcome.as_deref());
        if outcome.is_some_and(Outcome::is_open) || ledger.has_output() {
            ledger.settle(queue)?;
        }
        outcome.map_or(Ok(()), Outcome::report)?;
        self.session.wait_with(read)
    }
}

fn fill_by_doubling(
    queue: &sys::Queue,
    memory: &sys::Memory,
    bytes: Range<usize>,
    pattern: &[u8],
) -> Result<()> {
    let seed = pattern.repeat(bytes.len().min(SEED_BYTES).div_ceil(pattern.len()));
    let mut done = bytes.start + seed.len();
    queue.copy(&queue.allocate_copy(&seed)?, 0, memory, bytes.start..done)?;
    while done < bytes.end {
        let end = bytes.end.min(2 * done - bytes.start);
        queue.copy(memory, bytes.start, memory, done..end)?;
        done = end;
    }
    Ok(())
}

/// `Vec::with_capacity`, with an error where that aborts.
pub fn with_capacity<T>(len: usize) -> Result<Vec<T>> {
    let mut vec = Vec::new();
    match vec.try_reserve_exact(len) {
        Ok(()) => Ok(vec),
        Err(_) => Err(Error::HostOutOfMemory {
            len,
            element: type_name::<T>(),
        }),
    }
}
