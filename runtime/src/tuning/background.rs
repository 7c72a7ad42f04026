//! The one thread that builds for the tuner. It ends when it has nothing to do.
//!
//! A driver's compiler crashes if `exit` destroys its globals under it, so an exit waits for the
//! build in progress.

use std::collections::VecDeque;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::sync::{Condvar, Mutex};
use std::thread;
use std::time::Duration;

use crate::sys;
use crate::util::lock;

/// No exit waits longer, whatever the driver does.
const PATIENCE: Duration = Duration::from_secs(30);

type Job = Box<dyn FnOnce() + Send>;

struct State {
    jobs: VecDeque<Job>,
    /// The process in which the thread runs. A fork has no copy of it.
    runs_in: Option<u32>,
}

static STATE: Mutex<State> = Mutex::new(State {
    jobs: VecDeque::new(),
    runs_in: None,
});
static ENDED: Condvar = Condvar::new();
static IS_EXITING: AtomicBool = AtomicBool::new(false);

/// Has `job` run some time, unless the process ends first.
pub fn submit(job: impl FnOnce() + Send + 'static) {
    let mut state = lock(&STATE);
    if is_exiting() {
        return;
    }
    state.jobs.push_back(Box::new(job));
    if state.runs_in.is_none() {
        // Handlers run newest first, and the driver may have added some since the last time.
        sys::at_exit(stop);
        let thread = thread::Builder::new().name("typecl tuner".into());
        state.runs_in = thread.spawn(work).ok().map(|_| std::process::id());
    }
}

pub fn is_busy() -> bool {
    lock(&STATE).runs_in.is_some()
}

pub fn is_exiting() -> bool {
    IS_EXITING.load(SeqCst)
}

/// Lets an exit from this thread wait in time. A thread's locals go ahead of every exit handler,
/// even of those that a driver adds in the middle of a build.
pub(crate) fn guard_exit() {
    struct Guard {
        is_main: bool,
    }
    impl Drop for Guard {
        fn drop(&mut self) {
            if self.is_main {
                stop();
            } else if is_busy() {
                // Perhaps only the thread ends.
                sys::at_exit(stop);
            }
        }
    }
    thread_local! {
        static GUARD: Guard = Guard { is_main: thread::current().name() == Some("main") };
    }
    // Windows has ended the other threads by then.
    if cfg!(unix) {
        let _ = GUARD.try_with(|_| ());
    }
}

fn work() {
    loop {
        let mut state = lock(&STATE);
        let Some(job) = state.jobs.pop_front().filter(|_| !is_exiting()) else {
            state.runs_in = None;
            return ENDED.notify_all();
        };
        drop(state);
        let _ = catch_unwind(AssertUnwindSafe(job));
    }
}

extern "C" fn stop() {
    IS_EXITING.store(true, SeqCst);
    let runs = |state: &mut State| state.runs_in == Some(std::process::id());
    drop(ENDED.wait_timeout_while(lock(&STATE), PATIENCE, runs));
}
