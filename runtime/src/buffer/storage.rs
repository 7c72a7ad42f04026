//! The part of a buffer that does not depend on its type.

use std::any::type_name;
use std::sync::Arc;

use crate::device::Session;
use crate::fault::Outcome;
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
        let limit = device.limits().allocation_bytes;
        if bytes > limit.into() {
            return Err(Error::AllocationTooLarge {
                bytes,
                limit,
                device: device.name(),
            });
        }
        let (session, bytes) = (device.session()?, bytes as usize);
        Ok(Self {
            memory: session.allocate(bytes)?,
            outcome: None,
            bytes,
            session,
            device: device.clone(),
        })
    }

    /// Repeats `pattern`, whose length divides the size.
    pub fn fill(&mut self, pattern: &[u8]) -> Result<()> {
        self.session.make_room()?;
        let mut periods = (0..=MAX_PATTERN_BYTES.ilog2()).map(|power| 1 << power);
        let period = periods.find(|&period| {
            pattern.len().is_multiple_of(period)
                && pattern.chunks(period).all(|part| pattern.starts_with(part))
        });
        match period {
            _ if self.bytes == 0 => {}
            Some(period) => {
                self.session
                    .queue
                    .fill(&self.memory, 0..self.bytes, &pattern[..period])?
            }
            None => self.fill_by_doubling(pattern)?,
        }
        self.outcome = None;
        Ok(())
    }

    fn fill_by_doubling(&self, pattern: &[u8]) -> Result<()> {
        let queue = &self.session.queue;
        let seed = pattern.repeat(self.bytes.min(SEED_BYTES).div_ceil(pattern.len()));
        let mut done = seed.len();
        queue.copy(&queue.allocate_copy(&seed)?, &self.memory, 0..done)?;
        while done < self.bytes {
            let end = self.bytes.min(2 * done);
            queue.copy(&self.memory, &self.memory, done..end)?;
            done = end;
        }
        Ok(())
    }

    /// Overwrites all bytes with those of plain elements.
    pub fn write<T: Element>(&mut self, data: &[T]) -> Result<()> {
        self.session.make_room()?;
        self.session.queue.write(&self.memory, data)?;
        self.outcome = None;
        Ok(())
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

    fn read_with(&self, read: impl FnOnce(&sys::Queue) -> Result<()>) -> Result<()> {
        let (Session { queue, ledger, .. }, outcome) = (self.session, self.outcome.as_deref());
        if outcome.is_some_and(Outcome::is_open) || ledger.has_output() {
            ledger.settle(queue)?;
        }
        outcome.map_or(Ok(()), Outcome::report)?;
        self.session.wait_with(read)
    }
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
