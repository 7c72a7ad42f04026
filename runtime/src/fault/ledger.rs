//! The launches of one device whose outcomes the host has not seen.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, LazyLock, Mutex};

use typecl_codegen::compile::reports::{CLEAR, GATES, NO_RECORD, RECORD_WORDS};
use typecl_codegen::ir::Kernel;

use super::outcome::{Fault, Watch};
use super::printer::{self, Printer};
use super::{Inbox, Outcome, Panic, WORD};
use crate::Result;
use crate::sys::{Memory, Queue};
use crate::util::lock;

/// How many launches the ledger lists, and so the most records that it hands out.
const CAPACITY: usize = 256;
/// An extra record that stays clear, for launches that cannot write theirs.
const UNUSED_RECORD: u32 = CAPACITY as u32;

/// What a launch needs from the ledger.
#[derive(Clone, Copy)]
pub(crate) struct Needs {
    pub kernel: &'static Kernel,
    /// The index of the device.
    pub device: usize,
    pub can_fault: bool,
    /// Whether it could hang on what a panic left behind, and so looks at the records upstream.
    pub gated: bool,
    pub prints: bool,
}

impl Needs {
    /// A copy only passes on the panics of what it reads and of what it leaves as it is.
    pub fn of_copy(device: usize) -> Self {
        static NO_KERNEL: LazyLock<Kernel> = LazyLock::new(Kernel::default);
        Self {
            kernel: &NO_KERNEL,
            device,
            can_fault: false,
            gated: false,
            prints: false,
        }
    }
}

/// What the ledger gives a launch to pass to its kernel.
#[derive(Clone, Copy)]
pub(crate) struct Slots<'a> {
    pub table: &'a Memory,
    pub record: u32,
    pub gates: [u32; GATES],
    pub output: Option<&'a Memory>,
}

pub(crate) struct Ledger {
    table: Memory,
    /// Held while a listed launch is queued, so that the list has the queue's order.
    book: Mutex<Book>,
    /// Changes only under the lock.
    has_output: AtomicBool,
}

#[derive(Default)]
struct Book {
    pending: Vec<Pending>,
    /// How many records are handed out. The others are clear.
    records: usize,
    printer: Printer,
    faults: u64,
}

/// A launch with an open outcome.
struct Pending {
    kernel: &'static Kernel,
    outcome: Arc<Outcome>,
    upstream: Vec<Arc<Outcome>>,
    record: Option<usize>,
    prints: bool,
    inbox: Option<Arc<Inbox>>,
}

impl Ledger {
    pub fn new(queue: &Queue) -> Result<Self> {
        Ok(Self {
            table: queue.allocate_copy(&vec![0; (CAPACITY + 1) * RECORD_WORDS * WORD])?,
            book: Mutex::default(),
            has_output: AtomicBool::new(false),
        })
    }

    /// Has `enqueue` queue a launch, unless it would be garbage that could hang or print.
    /// Returns the outcome for the buffers that it writes, or `None` if they are sound.
    pub fn enter<'a>(
        &self,
        queue: &Queue,
        needs: Needs,
        upstream: impl Iterator<Item = &'a Arc<Outcome>> + Clone,
        enqueue: impl FnOnce(Slots<'_>) -> Result<()>,
    ) -> Result<Option<Arc<Outcome>>> {
        let mut slots = Slots {
            table: &self.table,
            record: UNUSED_RECORD,
            gates: [NO_RECORD; GATES],
            output: None,
        };
        // A proven launch with at most one doubtful source just passes that source's outcome on.
        if !needs.can_fault && !needs.prints {
            let mut doubtful = upstream.clone().filter(|outcome| !outcome.is_sound());
            let first = doubtful.next();
            let is_only = |first| !needs.gated && doubtful.all(|other| Arc::ptr_eq(first, other));
            if first.is_none_or(is_only) {
                return enqueue(slots).map(|()| first.cloned());
            }
        }

        let book = &mut *lock(&self.book);
        let open = upstream.clone().filter(|outcome| outcome.is_open());
        let watch_upstream = || {
            open.clone()
                .fold(Watch::default(), |all, one| all.union(one.watch))
        };
        if book.pending.len() == CAPACITY
            || needs.prints && self.has_output()
            || needs.gated && watch_upstream().records().is_none()
        {
            self.settle_book(queue, book)?;
        }
        if let Some(faulty) = Outcome::first_faulty(upstream) {
            return Ok(Some(faulty.clone()));
        }

        let mut watch = watch_upstream();
        if needs.gated {
            let records = watch.records().unwrap_or_default();
            slots.gates[..records.len()].copy_from_slice(records);
            // The kernel marks its own record if one of those holds a panic.
            watch = Watch::default();
        }
        let record = (needs.can_fault || needs.gated).then_some(book.records);
        if let Some(record) = record {
            slots.record = record as u32;
            watch = watch.with(slots.record);
        }
        if needs.prints {
            slots.output = Some(book.printer.memory(queue)?);
        }
        enqueue(slots)?;

        let outcome = Outcome::open(watch);
        book.records += usize::from(record.is_some());
        self.has_output.fetch_or(needs.prints, Ordering::Relaxed);
        book.pending.push(Pending {
            kernel: needs.kernel,
            outcome: outcome.clone(),
            upstream: open.cloned().collect(),
            record,
            prints: needs.prints,
            inbox: Inbox::current(needs.device),
        });
        Ok(Some(outcome))
    }

    /// Whether a listed launch may have printed.
    pub fn has_output(&self) -> bool {
        self.has_output.load(Ordering::Relaxed)
    }

    /// Learns the outcome of every listed launch, and writes out what they printed.
    pub fn settle(&self, queue: &Queue) -> Result<()> {
        self.settle_book(queue, &mut lock(&self.book))
    }

    fn settle_book(&self, queue: &Queue, book: &mut Book) -> Result<()> {
        // All that can fail comes first, so that a failure leaves every outcome open.
        let mut table = vec![0u32; book.records * RECORD_WORDS];
        if !table.is_empty() {
            queue.read(&self.table, 0, &mut table)?;
        }
        let output = self
            .has_output()
            .then(|| book.printer.take(queue))
            .transpose()?;
        let (records, _) = table.as_chunks::<RECORD_WORDS>();
        if records.iter().any(|record| record[0] != CLEAR) {
            queue.fill(&self.table, 0..table.len() * WORD, &CLEAR.to_ne_bytes())?;
        }

        for launch in book.pending.drain(..) {
            // What a launch does with garbage is not worth telling.
            if let Some(faulty) = Outcome::first_faulty(launch.upstream.iter()) {
                launch.outcome.settle(faulty.fault().cloned());
                continue;
            }
            if let Some(output) = output.as_ref().filter(|_| launch.prints) {
                printer::write_out(launch.kernel, output);
            }
            let panic = launch
                .record
                .and_then(|record| Panic::decode(launch.kernel, &records[record]));
            let fault = panic.map(|panic| Fault::new(book.faults, panic));
            if let Some(fault) = &fault {
                book.faults += 1;
                launch.inbox.inspect(|inbox| inbox.push(fault.clone()));
            }
            launch.outcome.settle(fault);
        }
        book.records = 0;
        self.has_output.store(false, Ordering::Relaxed);
        Ok(())
    }
}
