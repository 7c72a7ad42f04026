//! A device's memory: how much is in use, and that of dropped buffers, which new ones reuse.

use std::collections::VecDeque;
use std::sync::Mutex;

use crate::device::Session;
use crate::sys::{Event, Memory};
use crate::util::lock;

const MAX_KEPT_BUFFERS: usize = 256;
/// The share of the device's memory that dropped buffers may hold.
const MAX_KEPT_SHARE: u64 = 16;
/// From this size on, a buffer may take memory that is up to an eighth larger.
const MIN_LOOSE_BYTES: usize = 1 << 20;

pub(crate) struct Pool {
    /// Drivers let allocations add up to more, and then swap or crash.
    limit: u64,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    /// Oldest first.
    kept: VecDeque<Kept>,
    kept_bytes: u64,
    used_bytes: u64,
}

/// The memory of a dropped buffer.
pub(super) struct Kept {
    pub memory: Memory,
    pub bytes: usize,
    /// This queue can reuse it at once, since it runs its commands in order.
    pub home: &'static Session,
    /// The ends of its commands on other queues.
    pub away: Vec<Event>,
}

impl Pool {
    pub fn new(limit: u64) -> Self {
        let state = Mutex::default();
        Self { limit, state }
    }

    /// Memory of at least `bytes` with any contents, which then counts as used.
    pub(super) fn reuse(&self, session: &Session, bytes: usize) -> Option<Kept> {
        let slack = if bytes < MIN_LOOSE_BYTES {
            0
        } else {
            bytes / 8
        };
        let mut state = lock(&self.state);
        let index = state.kept.iter().rposition(|kept| {
            (bytes..=bytes + slack).contains(&kept.bytes)
                && std::ptr::eq(kept.home, session)
                && kept.away.iter().all(|end| end.is_done() == Ok(true))
        })?;
        let kept = state.kept.remove(index)?;
        state.kept_bytes -= kept.bytes as u64;
        state.used_bytes += kept.bytes as u64;
        Some(kept)
    }

    /// Counts `bytes` more as used, if the device has them.
    pub(super) fn reserve(&self, bytes: usize) -> bool {
        let mut state = lock(&self.state);
        let Some(room) = self.limit.checked_sub(state.used_bytes + bytes as u64) else {
            return false;
        };
        state.shrink_to(room);
        state.used_bytes += bytes as u64;
        true
    }

    /// Counts `bytes` as free, and may keep their memory.
    pub(super) fn give_back(&self, bytes: usize, kept: Option<Kept>) {
        let (mut state, most) = (lock(&self.state), self.limit / MAX_KEPT_SHARE);
        state.used_bytes -= bytes as u64;
        if let Some(kept) = kept.filter(|_| bytes as u64 <= most) {
            state.kept_bytes += bytes as u64;
            state.kept.push_back(kept);
            state.shrink_to(most);
        }
    }

    pub fn used_bytes(&self) -> u64 {
        lock(&self.state).used_bytes
    }

    pub fn clear(&self) {
        let mut state = lock(&self.state);
        state.kept.clear();
        state.kept_bytes = 0;
    }
}

impl State {
    fn shrink_to(&mut self, bytes: u64) {
        while (self.kept_bytes > bytes || self.kept.len() > MAX_KEPT_BUFFERS)
            && let Some(oldest) = self.kept.pop_front()
        {
            self.kept_bytes -= oldest.bytes as u64;
        }
    }
}
