//! An opened device.

use std::sync::OnceLock;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicU64, AtomicUsize};

use super::Limits;
use crate::fault::Ledger;
use crate::image::AnyFormat;
use crate::{Result, sys};

/// A driver keeps a record of each queued command, so their number is bounded.
const MAX_QUEUED_COMMANDS: usize = 1024;

/// A device's queue, and all that depends on its context.
pub(crate) struct Session {
    pub queue: sys::Queue,
    pub ledger: Ledger,
    /// For each kind of image, once it is asked for.
    pub image_formats: [OnceLock<Vec<AnyFormat>>; 6],
    /// Since the queue was last empty.
    queued_commands: AtomicUsize,
    /// Allocated since the queue was last empty. Dropped buffers live on until it is.
    new_bytes: AtomicU64,
    max_new_bytes: u64,
}

impl Session {
    pub(super) fn new(id: sys::DeviceId, limits: &Limits) -> Result<Self> {
        let queue = sys::Queue::new(id)?;
        Ok(Self {
            ledger: Ledger::new(&queue)?,
            queue,
            image_formats: Default::default(),
            queued_commands: AtomicUsize::new(0),
            new_bytes: AtomicU64::new(0),
            max_new_bytes: limits.memory_bytes / 8,
        })
    }

    /// Comes ahead of each command that does not block, and waits if the host is far ahead.
    #[inline]
    pub fn make_room(&self) -> Result<()> {
        if self.queued_commands.fetch_add(1, Relaxed) >= MAX_QUEUED_COMMANDS {
            self.drain()?;
        }
        Ok(())
    }

    /// Comes ahead of each allocation.
    pub fn make_room_for(&self, bytes: usize) -> Result<()> {
        if self.new_bytes.load(Relaxed) > self.max_new_bytes {
            self.drain()?;
        }
        self.new_bytes.fetch_add(bytes as u64, Relaxed);
        Ok(())
    }

    /// Waits for all that is queued.
    fn drain(&self) -> Result<()> {
        self.wait_with(sys::Queue::finish)
    }

    /// Also learns how each launch ended, and writes out what kernels printed.
    pub fn finish(&self) -> Result<()> {
        self.ledger.settle(&self.queue)?;
        self.drain()
    }

    /// Runs a command that blocks until the queue is empty.
    pub fn wait_with<R>(&self, command: impl FnOnce(&sys::Queue) -> Result<R>) -> Result<R> {
        // What other threads queue meanwhile, up to the bounds, goes on counting.
        let (commands, bytes) = (
            self.queued_commands.load(Relaxed),
            self.new_bytes.load(Relaxed),
        );
        let result = command(&self.queue)?;
        let _ = self
            .queued_commands
            .fetch_update(Relaxed, Relaxed, |now| Some(now.saturating_sub(commands)));
        let _ = self
            .new_bytes
            .fetch_update(Relaxed, Relaxed, |now| Some(now.saturating_sub(bytes)));
        Ok(result)
    }
}
