//! Transfers of ordinary host memory through pinned memory.
//!
//! A GPU's link is several times as fast as one thread copies. So a transfer is cut into pieces,
//! and each of a few threads copies one piece to or from pinned memory while its last one travels.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{LazyLock, Mutex};
use std::thread;

use super::transfer::HostSide;
use super::{PinnedMemory, Queue, Region};
use crate::Result;
use crate::util::lock;

const MAX_PIECE_BYTES: usize = 4 << 20;
const MIN_PIECE_BYTES: usize = 256 << 10;
/// Staging takes at most `2 * MAX_PIECE_BYTES` for each of these.
const MAX_WORKERS: usize = 8;
/// Less than this does not pay for starting a thread.
const BYTES_PER_WORKER: usize = 2 << 20;
/// Below this, the driver's own staging is as fast.
const MIN_BYTES: usize = 512 << 10;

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
    next: AtomicUsize,
}

// SAFETY: each piece of the host's side goes to one worker, and pieces do not overlap.
unsafe impl Sync for Job<'_> {}

impl Queue {
    /// Runs a transfer, for whose host side the caller answers, unless the driver's own way is as
    /// fast or other transfers hold all the staging memory.
    pub(super) unsafe fn staged(&self, region: Region<'_>, host: HostSide) -> Option<Result<()>> {
        static CORES: LazyLock<usize> =
            LazyLock::new(|| thread::available_parallelism().map_or(1, usize::from));
        let (staging, bytes) = (self.siblings.staging.as_ref()?, region.bytes());
        if bytes < MIN_BYTES {
            return None;
        }
        let workers = (bytes / BYTES_PER_WORKER).clamp(1, MAX_WORKERS.min(*CORES));
        let mut pairs = Vec::from_iter((0..workers).map_while(|_| staging.take(self)));
        let piece_bytes = (bytes / 4).checked_div(pairs.len())?;
        let job = Job::new(
            self,
            region,
            host,
            piece_bytes.clamp(MIN_PIECE_BYTES, MAX_PIECE_BYTES),
        );
        let (own, others) = pairs.split_first_mut()?;
        let result = thread::scope(|scope| {
            // The workers that did start do the share of one that did not.
            let threads = Vec::from_iter(others.iter_mut().filter_map(|pair| {
                let builder = thread::Builder::new().name("typecl staging".into());
                builder.spawn_scoped(scope, || job.work(pair)).ok()
            }));
            let own = job.work(own);
            let others = threads.into_iter().map(|thread| thread.join());
            others
                .map(|result| result.expect("a worker does not panic"))
                .fold(own, Result::and)
        });
        lock(&staging.0).free.append(&mut pairs);
        Some(result)
    }
}

impl Staging {
    /// A pair for which `queue` need not wait on another queue.
    fn take(&self, queue: &Queue) -> Option<Pair> {
        let (mut shelf, address) = (lock(&self.0), queue.queue.as_ptr().addr());
        let is_idle = |pair: &Pair| pair.slots.iter().all(|it| it.is_idle() != Ok(false));
        let free = (shelf.free.iter()).rposition(|pair| pair.queue == address || is_idle(pair));
        let slots = match free {
            Some(index) => shelf.free.remove(index).slots,
            None if shelf.count == MAX_WORKERS => return None,
            None => {
                let slot = || queue.allocate_pinned(MAX_PIECE_BYTES).ok();
                let slots = [slot()?, slot()?];
                shelf.count += 1;
                slots
            }
        };
        Some(Pair {
            slots,
            queue: address,
        })
    }
}

impl<'a> Job<'a> {
    fn new(queue: &'a Queue, region: Region<'a>, host: HostSide, piece_bytes: usize) -> Self {
        // Part of a row, or whole rows, or whole slices.
        let mut room = piece_bytes / region.unit();
        let piece = region.extents.map(|extent| {
            let taken = extent.min(room).max(1);
            room /= extent;
            taken
        });
        Self {
            queue,
            region,
            host,
            piece,
            next: AtomicUsize::new(0),
        }
    }

    fn next_piece(&self) -> Option<Region<'a>> {
        let (mut index, mut piece) = (self.next.fetch_add(1, Ordering::Relaxed), self.region);
        for axis in 0..3 {
            let (whole, step) = (self.region.extents[axis], self.piece[axis]);
            let start = index % whole.div_ceil(step) * step;
            piece.origin[axis] += start;
            piece.extents[axis] = step.min(whole - start);
            index /= whole.div_ceil(step);
        }
        (index == 0).then_some(piece)
    }

    /// The start of each of a piece's rows in the host's memory, and the bytes of one.
    fn rows(&self, piece: &Region<'_>) -> (impl Iterator<Item = *mut u8>, usize) {
        let [x, y, z] = std::array::from_fn(|axis| piece.origin[axis] - self.region.origin[axis]);
        let ([width, height, depth], [row, slice]) = (piece.extents, self.host.pitches);
        let start = self.host.start.wrapping_add(x * piece.unit());
        let starts = (z..z + depth).flat_map(move |z| {
            (y..y + height).map(move |y| start.wrapping_add(y * row + z * slice))
        });
        (starts, width * piece.unit())
    }

    fn work(&self, pair: &mut Pair) -> Result<()> {
        let slots = &mut pair.slots;
        if !self.host.is_destination {
            while let Some(piece) = self.next_piece() {
                let (rows, bytes) = self.rows(&piece);
                for (from, to) in rows.zip(slots[0].as_mut_slice()?.chunks_exact_mut(bytes)) {
                    // SAFETY: the row lies in the host's side.
                    unsafe { from.copy_to_nonoverlapping(to.as_mut_ptr(), bytes) };
                }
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
            let (rows, bytes) = self.rows(&piece);
            for (to, from) in rows.zip(slots[0].as_mut_slice()?.chunks_exact(bytes)) {
                // SAFETY: the row lies in the host's side, and in no other piece.
                unsafe { to.copy_from_nonoverlapping(from.as_ptr(), bytes) };
            }
            slots.swap(0, 1);
        }
        Ok(())
    }
}
