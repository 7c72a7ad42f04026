//! Transfers of ordinary host memory through pinned memory.
//!
//! A GPU's link is several times as fast as one thread copies. So a transfer is cut into pieces,
//! and each of a few threads copies one piece to or from pinned memory while its last one travels.
//! A small upload gains too, since it need not wait for the queue.

use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{LazyLock, Mutex, OnceLock};
use std::thread;

use super::host_memory::stream;
use super::transfer::HostSide;
use super::{PinnedMemory, Queue, Region, crew};
use crate::Result;
use crate::util::lock;

const KIB: usize = 1 << 10;
const MIB: usize = 1 << 20;
const MIN_PIECE_BYTES: usize = 512 * KIB;
const MAX_PIECE_BYTES: usize = 2 * MIB;
/// Each takes `2 * MAX_PIECE_BYTES`.
const MAX_PAIRS: usize = 16;
/// From here on a transfer is bound by memory and not by the driver's calls, and fits no cache.
const LARGE_BYTES: usize = 32 * MIB;
/// The driver's own uploads of these sizes are faster.
const DRIVERS_BEST: Range<usize> = 96 * KIB..MIB;

/// The pinned memory of one device. It is made when it is first needed, and stays.
#[derive(Default)]
pub(super) struct Staging(Mutex<Shelf>);

#[derive(Default)]
struct Shelf {
    free: Vec<Pair>,
    /// How many there are, with those in use.
    count: usize,
}

/// What one worker stages in.
struct Pair {
    slots: [PinnedMemory<u8>; 2],
    /// The address of the queue that may still be reading them.
    queue: usize,
}

/// One transfer, whose workers take its pieces in turn.
struct Job<'a> {
    queue: &'a Queue,
    region: Region<'a>,
    host: HostSide,
    piece: [usize; 3],
    pieces: usize,
    next: AtomicUsize,
    /// Whether the host's copies go past its caches.
    streams: bool,
}

// SAFETY: each piece of the host's side goes to one worker, and pieces do not overlap.
unsafe impl Sync for Job<'_> {}

impl Queue {
    /// Runs a transfer, for whose host side the caller answers, unless the driver's own way is as
    /// fast or other transfers hold all the staging memory.
    pub(super) unsafe fn staged(&self, region: Region<'_>, host: HostSide) -> Option<Result<()>> {
        let (staging, bytes) = (self.siblings.staging.as_ref()?, region.bytes());
        if !host.is_destination && DRIVERS_BEST.contains(&bytes) {
            return None;
        }
        let (mut pair, job) = (staging.take(self)?, Job::new(self, region, host));
        let result = match job.helpers() {
            0 => job.work(&mut pair),
            helpers => job.share(&mut pair, helpers, staging),
        };
        lock(&staging.0).free.push(pair);
        Some(result)
    }
}

impl Staging {
    /// A pair for which `queue` need not wait on another queue.
    fn take(&self, queue: &Queue) -> Option<Pair> {
        let (mut shelf, address) = (lock(&self.0), queue.address());
        let is_idle = |pair: &Pair| pair.slots.iter().all(|it| it.is_idle() != Ok(false));
        let free = (shelf.free.iter()).rposition(|pair| pair.queue == address || is_idle(pair));
        let slots = match free {
            Some(index) => shelf.free.remove(index).slots,
            None if shelf.count == MAX_PAIRS => return None,
            None => {
                shelf.count += 1;
                drop(shelf);
                let slot = || queue.allocate_pinned(MAX_PIECE_BYTES).ok();
                let slots = slot().and_then(|first| Some([first, slot()?]));
                lock(&self.0).count -= usize::from(slots.is_none());
                slots?
            }
        };
        Some(Pair {
            slots,
            queue: address,
        })
    }
}

impl<'a> Job<'a> {
    fn new(queue: &'a Queue, region: Region<'a>, host: HostSide) -> Self {
        let bytes = region.bytes();
        // Part of a row, or whole rows, or whole slices.
        let mut room = (bytes / 16).clamp(MIN_PIECE_BYTES, MAX_PIECE_BYTES) / region.unit();
        let piece = region.extents.map(|extent| {
            let taken = extent.min(room).max(1);
            room /= extent;
            taken
        });
        let counts = (0..3).map(|axis| region.extents[axis].div_ceil(piece[axis]));
        Self {
            queue,
            region,
            host,
            piece,
            pieces: counts.product(),
            next: AtomicUsize::new(0),
            streams: bytes
                >= if host.is_destination {
                    LARGE_BYTES
                } else {
                    MIB
                },
        }
    }

    fn helpers(&self) -> usize {
        static CORES: LazyLock<usize> =
            LazyLock::new(|| thread::available_parallelism().map_or(1, usize::from));
        let bytes = self.region.bytes();
        let most = if bytes < LARGE_BYTES { 4 } else { 8 };
        // One worker that downloads has two pieces under way.
        let share = MIN_PIECE_BYTES << usize::from(self.host.is_destination);
        (bytes / share).min(most).min(*CORES).saturating_sub(1)
    }

    fn share(&self, own: &mut Pair, helpers: usize, staging: &Staging) -> Result<()> {
        // Drivers spin as they wait, so only one thread should wait for earlier kernels.
        if self.host.is_destination || self.region.bytes() >= LARGE_BYTES {
            self.queue.finish()?;
        }
        let (caller, own, failure) = (thread::current().id(), Mutex::new(own), OnceLock::new());
        crew::together(helpers, &|| {
            let result = if thread::current().id() == caller {
                self.work(&mut lock(&own))
            } else if self.next.load(Ordering::Relaxed) < self.pieces
                && let Some(mut pair) = staging.take(self.queue)
            {
                let result = self.work(&mut pair);
                lock(&staging.0).free.push(pair);
                result
            } else {
                Ok(())
            };
            let _ = result.map_err(|error| failure.set(error));
        });
        failure.into_inner().map_or(Ok(()), Err)
    }

    fn next_piece(&self) -> Option<Region<'a>> {
        let (mut index, mut piece) = (self.next.fetch_add(1, Ordering::Relaxed), self.region);
        if index >= self.pieces {
            return None;
        }
        for axis in 0..3 {
            let (whole, step) = (self.region.extents[axis], self.piece[axis]);
            let start = index % whole.div_ceil(step) * step;
            piece.origin[axis] += start;
            piece.extents[axis] = step.min(whole - start);
            index /= whole.div_ceil(step);
        }
        Some(piece)
    }

    /// Copies a piece from the host's side to `slot`, or the other way.
    fn copy(&self, piece: &Region<'_>, slot: &mut [u8]) {
        let [x, y, z] = std::array::from_fn(|axis| piece.origin[axis] - self.region.origin[axis]);
        let ([width, height, _], [row, slice]) = (piece.extents, self.host.pitches);
        let start = x * piece.unit() + y * row + z * slice;
        // Rows without gaps are one run.
        let (bytes, runs) = match width * piece.unit() {
            line if line == row => (line * height, 1),
            line => (line, height),
        };
        for (at, staged) in slot[..piece.bytes()].chunks_exact_mut(bytes).enumerate() {
            let offset = start + at % runs * row + at / runs * slice;
            let (host, staged) = (self.host.start.wrapping_add(offset), staged.as_mut_ptr());
            let (from, to) = match self.host.is_destination {
                true => (staged, host),
                false => (host, staged),
            };
            // SAFETY: the run lies in the host's side, and in no other piece.
            unsafe {
                match self.streams {
                    true => stream(from, to, bytes),
                    false => to.copy_from_nonoverlapping(from, bytes),
                }
            }
        }
    }

    fn work(&self, pair: &mut Pair) -> Result<()> {
        let slots = &mut pair.slots;
        if !self.host.is_destination {
            while let Some(piece) = self.next_piece() {
                self.copy(&piece, slots[0].as_mut_slice()?);
                self.queue.start_write(&slots[0], piece)?;
                slots.swap(0, 1);
            }
            return Ok(());
        }
        let start = |slot: &mut _| {
            let piece = self.next_piece();
            let started = piece.map(|piece| self.queue.start_read(piece, slot).map(|()| piece));
            started.transpose()
        };
        let mut current = start(&mut slots[0])?;
        while let Some(piece) = current {
            current = start(&mut slots[1])?;
            self.copy(&piece, slots[0].as_mut_slice()?);
            slots.swap(0, 1);
        }
        Ok(())
    }
}
