//! Events: order between queues, waiting, and device times.

use std::ops::Range;
use std::ptr::{null, null_mut};

use ocl::ffi::{self, cl_event, cl_int};

use super::{Queue, ask, check};
use crate::Result;

/// The end of a queued command, and the address of its queue, which stays.
pub struct Event(pub(super) cl_event, usize);

// SAFETY: every OpenCL call on an event is thread-safe.
unsafe impl Send for Event {}
// SAFETY: as for `Send`.
unsafe impl Sync for Event {}

impl Clone for Event {
    fn clone(&self) -> Self {
        // SAFETY: `self` keeps the event alive.
        unsafe { ffi::clRetainEvent(self.0) };
        Self(self.0, self.1)
    }
}

impl Drop for Event {
    fn drop(&mut self) {
        // SAFETY: this owns one reference.
        unsafe { ffi::clReleaseEvent(self.0) };
    }
}

/// A command that failed has a negative status.
pub(super) fn has_ended(status: cl_int) -> Result<bool> {
    check("a queued command", status.min(0)).map(|()| status == ffi::CL_COMPLETE)
}

impl Event {
    pub fn wait(&self) -> Result<()> {
        // SAFETY: the list holds one event.
        check("clWaitForEvents", unsafe {
            ffi::clWaitForEvents(1, &self.0)
        })
    }

    pub fn is_done(&self) -> Result<bool> {
        let (mut status, name) = (0, ffi::CL_EVENT_COMMAND_EXECUTION_STATUS);
        let (size, place) = (size_of::<cl_int>(), (&raw mut status).cast());
        // SAFETY: the answer is one `cl_int`.
        check("clGetEventInfo", unsafe {
            ffi::clGetEventInfo(self.0, name, size, place, null_mut())
        })?;
        has_ended(status)
    }

    /// Waits for a command of a timed queue, and gives its start and end in nanoseconds.
    pub fn times(&self) -> Result<Range<u64>> {
        self.wait()?;
        let time = |name| ask!(clGetEventProfilingInfo(self.0, name));
        let start = time(ffi::CL_PROFILING_COMMAND_START)?.number();
        Ok(start..time(ffi::CL_PROFILING_COMMAND_END)?.number())
    }
}

impl Queue {
    /// Has `enqueue` queue a command and store its event, and sends the queue to the device. Only
    /// then may another queue wait for the event.
    pub(super) fn with_event(
        &self,
        enqueue: impl FnOnce(*mut cl_event) -> Result<()>,
    ) -> Result<Event> {
        let mut event = null_mut();
        enqueue(&mut event)?;
        let event = Event(event, self.address());
        let flushed = self.flush();
        if flushed.is_err() {
            // The caller gets no event, so the command must be done with the host's memory.
            let _ = event.wait();
        }
        flushed.map(|()| event)
    }

    /// Has `enqueue` queue a command, whose event only a timed queue asks for.
    #[inline]
    pub(super) fn timed(
        &self,
        call: &'static str,
        enqueue: impl FnOnce(*mut cl_event) -> cl_int,
    ) -> Result<Option<Event>> {
        if !self.is_timed {
            return check(call, enqueue(null_mut())).map(|()| None);
        }
        let mut event = null_mut();
        check(call, enqueue(&mut event)).map(|()| Some(Event(event, self.address())))
    }

    /// The end of every command so far.
    pub fn marker(&self) -> Result<Event> {
        self.with_event(|event| {
            // SAFETY: the list is empty.
            check("clEnqueueMarkerWithWaitList", unsafe {
                ffi::clEnqueueMarkerWithWaitList(self.queue.as_ptr(), 0, null(), event)
            })
        })
    }

    /// Holds later commands back until `event`. The host does not wait.
    pub fn wait_for(&self, event: &Event) -> Result<()> {
        if event.1 == self.address() || event.is_done()? {
            return Ok(());
        }
        // SAFETY: the list holds one event.
        check("clEnqueueBarrierWithWaitList", unsafe {
            ffi::clEnqueueBarrierWithWaitList(self.queue.as_ptr(), 1, &event.0, null_mut())
        })
    }
}
