//! Threads that lend a hand with one call. Starting a thread takes as long as copying a megabyte,
//! so they stay for a while.

use std::collections::VecDeque;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Arc, Condvar, Mutex, PoisonError};
use std::thread::{self, Thread};
use std::time::{Duration, Instant};

use crate::util::lock;

const MAX_HELPERS: usize = 16;
/// A helper ends after this long without work.
const PATIENCE: Duration = Duration::from_secs(2);
/// Helpers finish at about the same time as their caller, and waking it would take longer.
const SPIN: Duration = Duration::from_micros(300);

struct Crew {
    /// One for each helper that a call still wants.
    wanted: VecDeque<Arc<Call>>,
    helpers: usize,
    /// The helpers that are in no call.
    idle: usize,
}

struct Call {
    /// Valid while the call is wanted or has a helper.
    work: *const (dyn Fn() + Sync),
    helpers: AtomicUsize,
    has_panicked: AtomicBool,
    caller: Thread,
}

// SAFETY: `work` is a shared reference to something that is `Sync`.
unsafe impl Send for Call {}
// SAFETY: as for `Send`.
unsafe impl Sync for Call {}

static CREW: Mutex<Crew> = Mutex::new(Crew {
    wanted: VecDeque::new(),
    helpers: 0,
    idle: 0,
});
static WANTED: Condvar = Condvar::new();

/// Runs `work` on this thread, and on up to `helpers` others that get to it before that returns.
pub fn together(helpers: usize, work: &(dyn Fn() + Sync)) {
    /// Also when `work` panics.
    struct Dismiss<'a>(&'a Arc<Call>);
    impl Drop for Dismiss<'_> {
        fn drop(&mut self) {
            lock(&CREW).wanted.retain(|it| !Arc::ptr_eq(it, self.0));
            let start = Instant::now();
            while self.0.helpers.load(Ordering::Acquire) > 0 {
                match start.elapsed() < SPIN {
                    true => thread::yield_now(),
                    false => thread::park(),
                }
            }
        }
    }

    let call = Arc::new(Call {
        // SAFETY: only the lifetime changes, and `Dismiss` ends every use before this returns.
        work: unsafe { std::mem::transmute::<&(dyn Fn() + Sync), *const (dyn Fn() + Sync)>(work) },
        helpers: AtomicUsize::new(0),
        has_panicked: AtomicBool::new(false),
        caller: thread::current(),
    });
    let dismiss = Dismiss(&call);
    let mut crew = lock(&CREW);
    (crew.wanted).extend(std::iter::repeat_n(&call, helpers).cloned());
    while crew.idle < crew.wanted.len() && crew.helpers < MAX_HELPERS {
        let builder = thread::Builder::new().name("typecl staging".into());
        if builder.spawn(help).is_err() {
            break;
        }
        crew.helpers += 1;
        crew.idle += 1;
    }
    drop(crew);
    (0..helpers).for_each(|_| WANTED.notify_one());
    work();
    drop(dismiss);
    assert!(
        !call.has_panicked.load(Ordering::Relaxed),
        "a helper panicked"
    );
}

fn help() {
    let mut crew = lock(&CREW);
    loop {
        let woken = WANTED.wait_timeout_while(crew, PATIENCE, |it| it.wanted.is_empty());
        crew = woken.unwrap_or_else(PoisonError::into_inner).0;
        crew.idle -= 1;
        let Some(call) = crew.wanted.pop_front() else {
            return crew.helpers -= 1;
        };
        // Under the lock, so that the caller sees the call either as wanted or as helped.
        call.helpers.fetch_add(1, Ordering::Relaxed);
        drop(crew);
        // SAFETY: the call has this helper.
        if catch_unwind(AssertUnwindSafe(unsafe { &*call.work })).is_err() {
            call.has_panicked.store(true, Ordering::Relaxed);
        }
        crew = lock(&CREW);
        crew.idle += 1;
        if call.helpers.fetch_sub(1, Ordering::Release) == 1 {
            call.caller.unpark();
        }
    }
}

#[test]
fn helpers_share_the_work_and_end_before_their_call() {
    for helpers in [1, 3, 2] {
        let (all, ended) = (std::sync::Barrier::new(helpers + 1), AtomicUsize::new(0));
        let caller = thread::current().id();
        together(helpers, &|| {
            all.wait();
            if thread::current().id() != caller {
                thread::sleep(10 * SPIN);
            }
            ended.fetch_add(1, Ordering::Relaxed);
        });
        assert_eq!(ended.into_inner(), helpers + 1);
    }
}
