//! What is known of a launch's panics.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock};

use typecl_codegen::compile::reports::GATES;

use super::Panic;
use crate::device::Session;
use crate::sys::Event;
use crate::{Error, Result};

/// Whether a launch, or one that it depends on, panicked.
pub(crate) struct Outcome {
    /// The queue whose ledger lists the launch.
    pub(super) session: &'static Session,
    /// While it is open: the records of which one would tell of a panic.
    pub(super) watch: Watch,
    /// Unset until the launch is settled.
    fault: OnceLock<Option<Arc<Fault>>>,
}

impl Outcome {
    pub(super) fn open(session: &'static Session, watch: Watch) -> Arc<Self> {
        let fault = OnceLock::new();
        Arc::new(Self {
            session,
            watch,
            fault,
        })
    }

    pub(super) fn settle(&self, fault: Option<Arc<Fault>>) {
        self.fault.get_or_init(|| fault);
    }

    pub fn is_open(&self) -> bool {
        self.fault.get().is_none()
    }

    #[inline]
    pub fn is_sound(&self) -> bool {
        matches!(self.fault.get(), Some(None))
    }

    /// Waits until it is known.
    pub fn resolve(&self) -> Result<()> {
        match self.is_open() {
            true => self.session.ledger.resolve(&self.session.queue, self),
            false => Ok(()),
        }
    }

    /// Sends for it without waiting. After the event, `resolve` does not block.
    pub fn checkpoint(&self) -> Result<Option<Event>> {
        match self.is_open() {
            true => self.session.ledger.checkpoint(&self.session.queue),
            false => Ok(None),
        }
    }

    /// Waits until it is known, and gives its panic, which then counts as reported.
    pub fn check(&self) -> Result<()> {
        self.resolve()?;
        self.fault().map_or(Ok(()), |fault| Err(fault.report()))
    }

    pub(super) fn fault(&self) -> Option<&Arc<Fault>> {
        self.fault.get()?.as_ref()
    }

    /// If one of the outcomes is known to be faulty, the one whose panic came first. That may be
    /// an open one of another queue, so it waits for those.
    #[inline]
    pub fn inherited<'a>(
        outcomes: impl Iterator<Item = &'a Arc<Self>> + Clone,
    ) -> Result<Option<&'a Arc<Self>>> {
        let Some(known) = Self::first_faulty(outcomes.clone()) else {
            return Ok(None);
        };
        let mut others = (outcomes.clone()).filter(|it| !std::ptr::eq(it.session, known.session));
        others.try_for_each(|other| other.resolve())?;
        Ok(Self::first_faulty(outcomes))
    }

    /// Of the outcomes that are known to be faulty, the one whose panic came first.
    pub(super) fn first_faulty<'a>(
        outcomes: impl Iterator<Item = &'a Arc<Self>>,
    ) -> Option<&'a Arc<Self>> {
        let faulty = outcomes.filter_map(|outcome| Some((outcome.fault()?.serial, outcome)));
        let (_, first) = faulty.min_by_key(|&(serial, _)| serial)?;
        Some(first)
    }
}

/// A launch's own panic, which the outcomes of its dependents share.
pub(super) struct Fault {
    /// The place of its launch among all that were listed.
    pub serial: u64,
    panic: Panic,
    reported: AtomicBool,
}

impl Fault {
    pub fn new(serial: u64, panic: Panic) -> Arc<Self> {
        let reported = AtomicBool::new(false);
        Arc::new(Self {
            serial,
            panic,
            reported,
        })
    }

    pub fn report(&self) -> Error {
        self.reported.store(true, Ordering::Relaxed);
        Error::Panic(self.panic.clone())
    }

    pub fn is_reported(&self) -> bool {
        self.reported.load(Ordering::Relaxed)
    }
}

/// A set of records in the fault table, as long as a gated kernel can look at them all.
#[derive(Clone, Copy, Default)]
pub(super) struct Watch {
    records: [u32; GATES],
    /// Past `GATES`, it only tells that there are too many.
    len: usize,
}

impl Watch {
    pub fn records(&self) -> Option<&[u32]> {
        self.records.get(..self.len)
    }

    pub fn with(mut self, record: u32) -> Self {
        if self
            .records()
            .is_some_and(|records| !records.contains(&record))
        {
            if let Some(place) = self.records.get_mut(self.len) {
                *place = record;
            }
            self.len += 1;
        }
        self
    }

    pub fn union(self, other: Self) -> Self {
        match other.records() {
            Some(records) => records.iter().copied().fold(self, Self::with),
            None => other,
        }
    }
}
