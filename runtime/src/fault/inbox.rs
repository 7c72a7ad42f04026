//! The panics that a thread's `finish` has yet to report.

use std::cell::RefCell;
use std::collections::VecDeque;
use std::sync::{Arc, Mutex};

use super::outcome::Fault;
use crate::Error;
use crate::util::lock;

/// How many panics are kept for `finish` after the last buffer that carried them is gone.
const MAX_ORPHANS: usize = 64;

thread_local! {
    /// By the key of the device.
    static INBOXES: RefCell<Vec<Arc<Inbox>>> = const { RefCell::new(Vec::new()) };
}

/// The panics of one thread's launches on one device, oldest first.
#[derive(Default)]
pub struct Inbox(Mutex<Faults>);

#[derive(Default)]
struct Faults {
    list: VecDeque<Arc<Fault>>,
    len_after_pruning: usize,
}

impl Inbox {
    /// The calling thread's, unless that thread is ending.
    pub fn current(device: usize) -> Option<Arc<Self>> {
        let inbox = INBOXES.try_with(|inboxes| {
            let mut inboxes = inboxes.borrow_mut();
            if inboxes.len() <= device {
                inboxes.resize_with(device + 1, Arc::default);
            }
            inboxes[device].clone()
        });
        inbox.ok()
    }

    pub(super) fn push(&self, fault: Arc<Fault>) {
        let mut faults = lock(&self.0);
        if faults.list.len() >= 2 * faults.len_after_pruning.max(MAX_ORPHANS) {
            // No read can report an orphan, so `finish` fails as long as one of them is kept.
            let mut orphans = 0;
            faults.list.retain(|fault| {
                if fault.is_reported() {
                    return false;
                }
                let is_orphan = Arc::strong_count(fault) == 1;
                orphans += usize::from(is_orphan);
                !is_orphan || orphans <= MAX_ORPHANS
            });
            faults.len_after_pruning = faults.list.len();
        }
        // Queues are settled in any order.
        let place = faults.list.partition_point(|it| it.serial < fault.serial);
        faults.list.insert(place, fault);
    }

    /// Takes the oldest panic that nothing has reported.
    pub fn report_next(&self) -> Option<Error> {
        let mut faults = lock(&self.0);
        let mut oldest_first = std::iter::from_fn(|| faults.list.pop_front());
        Some(oldest_first.find(|fault| !fault.is_reported())?.report())
    }
}
