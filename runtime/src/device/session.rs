//! One queue of an opened device.

use std::sync::atomic::Ordering::{AcqRel, Relaxed};
use std::sync::atomic::{AtomicU64, AtomicUsize};
use std::sync::{Arc, Mutex, OnceLock};

use crate::buffer::Pool;
use crate::fault::{Ledger, Needs, Outcome, Slots};
use crate::image::AnyFormat;
use crate::util::lock;
use crate::{Result, sys};

/// A driver keeps a record of each queued command, so their number is bounded.
const MAX_QUEUED_COMMANDS: usize = 1024;

/// A queue, and what the host knows of its commands. It stays for the life of the process, and
/// serves again when no handle has it.
pub(crate) struct Session {
    pub queue: sys::Queue,
    pub ledger: Ledger,
    pub stopwatch: sys::Stopwatch,
    pub context: &'static Context,
    role: Role,
    /// The handles that have it in place of the device's first.
    pub(super) handles: AtomicUsize,
    /// The launches so far, while they are being timed.
    pub(super) launches: Mutex<Option<Vec<(&'static str, sys::Event)>>>,
    /// Since the queue was last empty.
    queued_commands: AtomicUsize,
    /// Allocated since the queue was last empty. Dropped buffers live on until it is.
    new_bytes: AtomicU64,
}

pub(super) struct Backlog {
    commands: usize,
    bytes: u64,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Role {
    /// Every handle that was found, and not made from another, has it.
    First,
    Extra,
    Timed,
    /// The user's, from ocl.
    Adopted,
}

/// What the queues of an opened device share.
pub(crate) struct Context {
    pub pool: Pool,
    /// For each kind of image, once it is asked for.
    pub image_formats: [OnceLock<Vec<AnyFormat>>; 6],
    sessions: Mutex<Vec<&'static Session>>,
    max_new_bytes: u64,
}

impl Context {
    /// Waits for every queue.
    pub fn drain(&self) -> Result<()> {
        let sessions = lock(&self.sessions).clone();
        sessions.into_iter().try_for_each(Session::drain)
    }

    /// Gives the memory of all dropped buffers back to the driver.
    pub fn release_memory(&self) -> Result<()> {
        self.pool.clear();
        self.drain()
    }
}

impl Session {
    pub(super) fn first(queue: sys::Queue, memory_bytes: u64) -> Result<&'static Self> {
        let ledger = Ledger::new(&queue)?;
        let context = Box::leak(Box::new(Context {
            pool: Pool::new(memory_bytes),
            image_formats: Default::default(),
            sessions: Mutex::default(),
            max_new_bytes: memory_bytes / 8,
        }));
        let session = Self::leak(queue, ledger, context, Role::First);
        lock(&session.context.sessions).push(session);
        Ok(session)
    }

    /// Another queue of the device, with one handle counted.
    pub(super) fn sibling(&self, role: Role) -> Result<&'static Self> {
        let mut sessions = lock(&self.context.sessions);
        let is_spare = |it: &Self| it.role == role && it.handles.load(Relaxed) == 0;
        let session = match sessions.iter().copied().find(|it| is_spare(it)) {
            Some(spare) => spare,
            None => {
                let queue = self.queue.sibling(role == Role::Timed)?;
                let ledger = Ledger::new(&queue)?;
                *sessions.push_mut(Self::leak(queue, ledger, self.context, role))
            }
        };
        session.handles.fetch_add(1, AcqRel);
        Ok(session)
    }

    /// The session of a queue of the same context, with one handle counted, unless it is `self`.
    pub(super) fn adopt(&self, queue: sys::Queue) -> Result<Option<&'static Self>> {
        let is_it = |it: &Self| it.queue.as_ocl().as_ptr() == queue.as_ocl().as_ptr();
        if is_it(self) {
            return Ok(None);
        }
        let mut sessions = lock(&self.context.sessions);
        let session = match sessions.iter().copied().find(|it| is_it(it)) {
            Some(known) => known,
            None => {
                let ledger = Ledger::new(&queue)?;
                *sessions.push_mut(Self::leak(queue, ledger, self.context, Role::Adopted))
            }
        };
        session.handles.fetch_add(1, AcqRel);
        Ok(Some(session))
    }

    fn leak(
        queue: sys::Queue,
        ledger: Ledger,
        context: &'static Context,
        role: Role,
    ) -> &'static Self {
        Box::leak(Box::new(Self {
            queue,
            ledger,
            context,
            stopwatch: sys::Stopwatch::default(),
            role,
            handles: AtomicUsize::new(0),
            launches: Mutex::default(),
            queued_commands: AtomicUsize::new(0),
            new_bytes: AtomicU64::new(0),
        }))
    }

    /// As [`Ledger::enter`], for its own ledger.
    #[inline]
    pub fn enter<'a>(
        &'static self,
        needs: Needs,
        upstream: impl Iterator<Item = &'a Arc<Outcome>> + Clone,
        enqueue: impl FnOnce(Slots<'_>) -> Result<()>,
    ) -> Result<Option<Arc<Outcome>>> {
        self.ledger.enter(self, needs, upstream, enqueue)
    }

    /// Keeps the event of a launch, if it has one and a profile wants it.
    #[inline]
    pub fn note_launch(&self, kernel: &'static str, event: Option<sys::Event>) {
        if let Some(event) = event
            && let Some(launches) = &mut *lock(&self.launches)
        {
            launches.push((kernel, event));
        }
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
        if self.new_bytes.load(Relaxed) > self.context.max_new_bytes {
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
        let backlog = self.backlog();
        command(&self.queue).inspect(|_| self.clear(backlog))
    }

    /// What counts towards the bounds now.
    #[inline]
    pub(super) fn backlog(&self) -> Backlog {
        Backlog {
            commands: self.queued_commands.load(Relaxed),
            bytes: self.new_bytes.load(Relaxed),
        }
    }

    /// Comes when all of a backlog has run. What was queued meanwhile goes on counting.
    #[inline]
    pub(super) fn clear(&self, Backlog { commands, bytes }: Backlog) {
        if commands > 0 {
            let rest = |now: usize| Some(now.saturating_sub(commands));
            let _ = self.queued_commands.fetch_update(Relaxed, Relaxed, rest);
        }
        if bytes > 0 {
            let rest = |now: u64| Some(now.saturating_sub(bytes));
            let _ = self.new_bytes.fetch_update(Relaxed, Relaxed, rest);
        }
    }
}
