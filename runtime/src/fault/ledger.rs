//! The launches of one queue whose outcomes the host has not seen.

use std::collections::VecDeque;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::sync::{Arc, LazyLock, Mutex};

use typecl_codegen::compile::reports::{CLEAR, GATES, NO_RECORD, RECORD_WORDS};
use typecl_codegen::ir::Kernel;

use super::outcome::{Fault, Watch};
use super::printer::{self, Printer};
use super::{Inbox, Outcome, Panic, WORD};
use crate::Result;
use crate::device::Session;
use crate::dims::Block;
use crate::sys::{Event, Memory, PinnedMemory, Queue, Region};
use crate::util::lock;

/// How many launches the ledger lists, and so the most records that it hands out.
const CAPACITY: usize = 1024;
/// Reading more than these whole takes longer than reading the first word of each.
const FEW_RECORDS: usize = 32;
/// An extra record that stays clear, for launches that cannot write theirs.
const UNUSED_RECORD: u32 = CAPACITY as u32;

/// What a launch needs from the ledger.
#[derive(Clone, Copy)]
pub(crate) struct Needs {
    pub kernel: &'static Kernel,
    /// The key of the device.
    pub device: usize,
    pub can_fault: bool,
    /// Whether it could hang on what a panic left behind, and so looks at the records upstream.
    pub gated: bool,
    pub prints: bool,
}

impl Needs {
    /// A copy only passes on the panics of what it reads and of what it leaves as it is.
    #[inline]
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
    pending: VecDeque<Pending>,
    /// How many records are handed out. The others are clear.
    records: usize,
    printer: Printer,
    /// Oldest first. Between them they hold the first `records_sent` records.
    checkpoints: VecDeque<Checkpoint>,
    records_sent: usize,
    spare_copies: Vec<PinnedMemory<u32>>,
}

/// A copy of some records that is on its way to the host.
struct Checkpoint {
    copy: PinnedMemory<u32>,
    first_record: usize,
    /// The serial of the last launch ahead of it.
    last_launch: u64,
    end: Event,
}

/// A launch with an open outcome.
struct Pending {
    serial: u64,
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

    /// For a launch that neither panics nor prints, and looks at no record.
    #[inline]
    pub fn unlisted(&self) -> Slots<'_> {
        Slots {
            table: &self.table,
            record: UNUSED_RECORD,
            gates: [NO_RECORD; GATES],
            output: None,
        }
    }

    /// Has `enqueue` queue a launch, unless it would be garbage that could hang or print.
    /// Returns the outcome for the buffers that it writes, or `None` if they are sound.
    pub fn enter<'a>(
        &self,
        session: &'static Session,
        needs: Needs,
        upstream: impl Iterator<Item = &'a Arc<Outcome>> + Clone,
        enqueue: impl FnOnce(Slots<'_>) -> Result<()>,
    ) -> Result<Option<Arc<Outcome>>> {
        let mut slots = self.unlisted();
        // A proven launch with at most one doubtful source just passes that source's outcome on.
        if !needs.can_fault && !needs.prints {
            let mut doubtful = upstream.clone().filter(|outcome| !outcome.is_sound());
            let first = doubtful.next();
            let is_only = |first| !needs.gated && doubtful.all(|other| Arc::ptr_eq(first, other));
            if first.is_none_or(is_only) {
                return enqueue(slots).map(|()| first.cloned());
            }
        }

        // Neither a kernel nor this ledger can see the records of another queue.
        let mut foreign = (upstream.clone()).filter(|it| !std::ptr::eq(it.session, session));
        foreign.try_for_each(|outcome| outcome.resolve())?;
        if let Some(faulty) = Outcome::inherited(upstream.clone())? {
            return Ok(Some(faulty.clone()));
        }

        let (queue, book) = (&session.queue, &mut *lock(&self.book));
        let open = upstream.clone().filter(|outcome| outcome.is_open());
        let watch_upstream = || {
            open.clone()
                .fold(Watch::default(), |all, one| all.union(one.watch))
        };
        if book.pending.len().max(book.records) == CAPACITY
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

        static LAUNCHES: AtomicU64 = AtomicU64::new(0);
        let outcome = Outcome::open(session, watch);
        book.records += usize::from(record.is_some());
        self.has_output.fetch_or(needs.prints, Ordering::Relaxed);
        book.pending.push_back(Pending {
            serial: LAUNCHES.fetch_add(1, Ordering::Relaxed),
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
    #[inline]
    pub fn has_output(&self) -> bool {
        self.has_output.load(Ordering::Relaxed)
    }

    /// Learns the outcome of every listed launch, and writes out what they printed.
    pub fn settle(&self, queue: &Queue) -> Result<()> {
        self.settle_book(queue, &mut lock(&self.book))
    }

    /// Queues a read of the records of the launches so far, and gives the end of the last such read.
    pub fn checkpoint(&self, queue: &Queue) -> Result<Option<Event>> {
        let book = &mut *lock(&self.book);
        book.catch_up(|checkpoint| checkpoint.end.is_done())?;
        let Some(last_launch) = book.pending.back().map(|launch| launch.serial) else {
            return Ok(None);
        };
        if (book.checkpoints.back()).is_none_or(|it| it.last_launch < last_launch) {
            let [start, words] = [book.records_sent, book.records - book.records_sent]
                .map(|records| records * RECORD_WORDS);
            let len = words.max(RECORD_WORDS).next_power_of_two();
            let mut copy = match book.spare_copies.iter().position(|it| it.len() == len) {
                Some(index) => book.spare_copies.swap_remove(index),
                None => queue.allocate_pinned(len)?,
            };
            queue.start_read(
                Region::line(&self.table, start * WORD, words * WORD),
                &mut copy,
            )?;
            book.checkpoints.push_back(Checkpoint {
                copy,
                first_record: book.records_sent,
                last_launch,
                end: queue.marker()?,
            });
            book.records_sent = book.records;
        }
        Ok(book.checkpoints.back().map(|it| it.end.clone()))
    }

    /// Learns the outcomes that checkpoints have brought.
    pub fn catch_up(&self) -> Result<()> {
        lock(&self.book).catch_up(|checkpoint| checkpoint.end.is_done())
    }

    /// Learns the outcome of a listed launch, and waits for later ones only if no checkpoint has it.
    pub(super) fn resolve(&self, queue: &Queue, outcome: &Outcome) -> Result<()> {
        let book = &mut *lock(&self.book);
        book.catch_up(|_| Ok(outcome.is_open()))?;
        match outcome.is_open() {
            true => self.settle_book(queue, book),
            false => Ok(()),
        }
    }

    /// The first `records` records. It may be empty if they are all clear.
    fn fetch(&self, queue: &Queue, records: usize) -> Result<Vec<u32>> {
        if records > FEW_RECORDS {
            let (mut states, size) = ([CLEAR; CAPACITY], [1, records, 1]);
            let column = Block::packed([RECORD_WORDS, records, 1]).corner(size);
            let to = (&mut states[..], &Block::packed(size));
            queue.read_block((&self.table, &column), to, WORD)?;
            if states == [CLEAR; CAPACITY] {
                return Ok(Vec::new());
            }
        }
        let mut table = vec![0; records * RECORD_WORDS];
        if records > 0 {
            queue.read(&self.table, 0, &mut table)?;
        }
        Ok(table)
    }

    fn settle_book(&self, queue: &Queue, book: &mut Book) -> Result<()> {
        // All that can fail comes first, so that a failure leaves every outcome open.
        let table = self.fetch(queue, book.records)?;
        let output = self
            .has_output()
            .then(|| book.printer.take(queue))
            .transpose()?;
        let (records, _) = table.as_chunks::<RECORD_WORDS>();
        if records.iter().any(|record| record[0] != CLEAR) {
            queue.fill(&self.table, 0..table.len() * WORD, &CLEAR.to_ne_bytes())?;
        }

        for launch in book.pending.drain(..) {
            let record = launch
                .record
                .and_then(|record| Some(&records.get(record)?[..]));
            launch.settle(record, output.as_deref());
        }
        (book.spare_copies).extend(book.checkpoints.drain(..).map(|it| it.copy));
        (book.records, book.records_sent) = (0, 0);
        self.has_output.store(false, Ordering::Relaxed);
        Ok(())
    }
}

impl Book {
    /// Waits for each checkpoint in turn while it is `wanted`, and settles its launches. It stops
    /// at one that prints, whose output only a full settling fetches.
    fn catch_up(&mut self, wanted: impl Fn(&Checkpoint) -> Result<bool>) -> Result<()> {
        while let Some(checkpoint) = self.checkpoints.front()
            && wanted(checkpoint)?
        {
            let (records, _) = checkpoint.copy.as_slice()?.as_chunks::<RECORD_WORDS>();
            let is_covered = |launch: &Pending| launch.serial <= checkpoint.last_launch;
            while let Some(launch) = self.pending.pop_front_if(|it| is_covered(it) && !it.prints) {
                let record = (launch.record).map(|it| &records[it - checkpoint.first_record][..]);
                launch.settle(record, None);
            }
            if self.pending.front().is_some_and(is_covered) {
                break;
            }
            (self.spare_copies).extend(self.checkpoints.pop_front().map(|it| it.copy));
        }
        Ok(())
    }
}

impl Pending {
    fn settle(self, record: Option<&[u32]>, output: Option<&[u32]>) {
        // What a launch does with garbage is not worth telling.
        if let Some(faulty) = Outcome::first_faulty(self.upstream.iter()) {
            return self.outcome.settle(faulty.fault().cloned());
        }
        if let Some(output) = output.filter(|_| self.prints) {
            printer::write_out(self.kernel, output);
        }
        let panic = record.and_then(|record| Panic::decode(self.kernel, record));
        let fault = panic.map(|panic| Fault::new(self.serial, panic));
        if let (Some(fault), Some(inbox)) = (&fault, self.inbox) {
            inbox.push(fault.clone());
        }
        self.outcome.settle(fault);
    }
}
