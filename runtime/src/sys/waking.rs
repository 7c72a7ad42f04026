//! Wakes tasks when events end.
//!
//! OpenCL leaves a blocking call inside a callback undefined, and a waker may poll its task or drop
//! it. So wakers run on a thread of their own.

use std::ffi::c_void;
use std::panic::catch_unwind;
use std::sync::atomic::{AtomicI32, Ordering};
use std::sync::mpsc::{self, Sender};
use std::sync::{Arc, Mutex};
use std::task::{Poll, Waker};
use std::thread;

use ocl::ffi::{self, cl_event, cl_int};

use super::event::has_ended;
use super::{Event, check};
use crate::util::lock;
use crate::{Error, Result};

/// What the driver's callback tells a waiting task.
struct Signal {
    status: AtomicI32,
    waker: Mutex<Option<Waker>>,
    waking: Sender<Arc<Signal>>,
}

/// The way to the thread that wakes, which starts on first use and stays.
fn waking() -> Result<Sender<Arc<Signal>>> {
    static WAKING: Mutex<Option<Sender<Arc<Signal>>>> = Mutex::new(None);
    let mut waking = lock(&WAKING);
    if let Some(sender) = &*waking {
        return Ok(sender.clone());
    }
    let (sender, signals) = mpsc::channel::<Arc<Signal>>();
    let wake = move || {
        for waker in signals.iter().filter_map(|it| lock(&it.waker).take()) {
            // Other tasks still need this thread.
            let _ = catch_unwind(|| waker.wake());
        }
    };
    let started = thread::Builder::new()
        .name("typecl waker".into())
        .spawn(wake);
    started.map_err(|error| Error::Internal {
        reason: format!("the thread that wakes tasks did not start: {error}"),
    })?;
    Ok(waking.insert(sender).clone())
}

extern "C" fn signal(_: cl_event, status: cl_int, signal: *mut c_void) {
    // SAFETY: `Event::done` gave up one reference for this one call.
    let signal = unsafe { Arc::from_raw(signal.cast_const().cast::<Signal>()) };
    signal.status.store(status, Ordering::Release);
    let _ = signal.waking.clone().send(signal);
}

impl Event {
    /// Waits without blocking the thread.
    pub async fn done(self) -> Result<()> {
        // Oclgrind never calls back for an event that has ended.
        if self.is_done()? {
            return Ok(());
        }
        let shared = Arc::new(Signal {
            status: AtomicI32::new(ffi::CL_QUEUED),
            waker: Mutex::new(None),
            waking: waking()?,
        });
        self.call_back(shared.clone())?;
        std::future::poll_fn(|context| {
            // The old waker's drop may run any code, so it comes after the lock's.
            let _old = lock(&shared.waker).replace(context.waker().clone());
            match has_ended(shared.status.load(Ordering::Acquire)) {
                Ok(false) => Poll::Pending,
                ended => Poll::Ready(ended.map(drop)),
            }
        })
        .await
    }

    fn call_back(&self, shared: Arc<Signal>) -> Result<()> {
        let data = Arc::into_raw(shared);
        // SAFETY: the driver calls `signal` once with this reference, or else refuses the call.
        unsafe {
            let when = ffi::CL_COMPLETE;
            let code = ffi::clSetEventCallback(self.0, when, Some(signal), data.cast_mut().cast());
            check("clSetEventCallback", code).inspect_err(|_| drop(Arc::from_raw(data)))
        }
    }
}
