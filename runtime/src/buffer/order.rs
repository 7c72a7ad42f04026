//! The order of the commands of several queues on one memory.
//!
//! While only its home queue uses a memory, that queue's own order is enough, and nothing is
//! recorded. Once another does, each command on it leaves a mark, and first waits for the marks
//! that it conflicts with. `&` and `&mut` already order the calls that conflict on the host.

use std::ptr;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, MutexGuard};

use crate::Result;
use crate::device::Session;
use crate::sys::Event;
use crate::util::lock;

/// After this many commands in a row on its home queue, a memory does without marks again.
const HOMECOMING: usize = 64;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Access {
    Read,
    Write,
}

pub(crate) struct Order {
    home: &'static Session,
    /// Changes only under the lock.
    is_marked: AtomicBool,
    marks: Mutex<Marks>,
}

#[derive(Default)]
struct Marks {
    /// The last write, and since then the last read of each queue.
    list: Vec<Mark>,
    commands_at_home: usize,
}

struct Mark {
    session: &'static Session,
    access: Access,
    end: Event,
}

impl Order {
    pub fn new(home: &'static Session) -> Self {
        Self {
            home,
            is_marked: AtomicBool::new(false),
            marks: Mutex::default(),
        }
    }

    pub fn home(&self) -> &'static Session {
        self.home
    }

    /// The ends of its commands on other queues than its home.
    pub fn away(&self) -> Vec<Event> {
        let marks = lock(&self.marks);
        let away = marks
            .list
            .iter()
            .filter(|it| !ptr::eq(it.session, self.home));
        away.map(|mark| mark.end.clone()).collect()
    }

    #[inline]
    fn is_only_on(&self, session: &Session) -> bool {
        ptr::eq(self.home, session) && !self.is_marked.load(Ordering::SeqCst)
    }

    /// The first mark stands for all that the home queue has done. A thread that queues a read
    /// there meanwhile is either ahead of that mark, or sees the flag afterwards.
    fn marks(&self) -> Result<MutexGuard<'_, Marks>> {
        let mut marks = lock(&self.marks);
        if !self.is_marked.swap(true, Ordering::SeqCst) {
            let end = self.home.queue.marker();
            let end = end.inspect_err(|_| self.is_marked.store(false, Ordering::SeqCst))?;
            marks.list.push(Mark {
                session: self.home,
                access: Access::Write,
                end,
            });
        }
        Ok(marks)
    }

    #[cold]
    fn wait(&self, session: &Session, access: Access) -> Result<()> {
        let mut marks = self.marks()?;
        let is_home = ptr::eq(self.home, session);
        marks.commands_at_home = if is_home {
            marks.commands_at_home + 1
        } else {
            0
        };
        let comes_home = marks.commands_at_home >= HOMECOMING;
        for mark in marks.list.iter().filter(|it| !ptr::eq(it.session, session)) {
            if comes_home || access == Access::Write || mark.access == Access::Write {
                session.queue.wait_for(&mark.end)?;
            }
        }
        if comes_home {
            *marks = Marks::default();
            self.is_marked.store(false, Ordering::SeqCst);
        }
        Ok(())
    }

    fn mark(&self, mark: Mark) -> Result<()> {
        let list = &mut self.marks()?.list;
        list.retain(|old| {
            mark.access == Access::Read
                && (old.access == Access::Write || !ptr::eq(old.session, mark.session))
        });
        list.push(mark);
        Ok(())
    }
}

/// Commands that a queue gets while this lives are in order with all others on some memories.
pub(crate) struct Turn<'a, I: Iterator<Item = (&'a Order, Access)> + Clone> {
    session: &'static Session,
    uses: I,
}

impl<'a, I: Iterator<Item = (&'a Order, Access)> + Clone> Turn<'a, I> {
    #[inline]
    pub fn begin(session: &'static Session, uses: I) -> Result<Self> {
        let turn = Self { session, uses };
        (turn.marked()).try_for_each(|(order, access)| order.wait(session, access))?;
        Ok(turn)
    }

    #[inline]
    fn marked(&self) -> impl Iterator<Item = (&'a Order, Access)> + use<'a, I> {
        let session = self.session;
        (self.uses.clone()).filter(move |(order, _)| !order.is_only_on(session))
    }

    #[cold]
    fn leave_marks(&self) -> Result<()> {
        let (session, end) = (self.session, self.session.queue.marker()?);
        self.marked().try_for_each(|(order, access)| {
            let end = end.clone();
            order.mark(Mark {
                session,
                access,
                end,
            })
        })
    }
}

impl<'a, I: Iterator<Item = (&'a Order, Access)> + Clone> Drop for Turn<'a, I> {
    #[inline(always)]
    fn drop(&mut self) {
        // A command that has ended needs no mark.
        if self.marked().next().is_some() && self.leave_marks().is_err() {
            let _ = self.session.queue.finish();
        }
    }
}
