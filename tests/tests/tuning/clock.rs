//! Counts launches, and gives them times of a test's choice, so that no test depends on speed.

#![allow(unsafe_code)]

use std::cell::Cell;
use std::collections::BTreeMap;
use std::ffi::c_void;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::sync::{Mutex, OnceLock};

use typecl::ocl::ffi;
use typecl_tests::intercept;

type Pointer = *mut c_void;

/// The nanoseconds of a launch with the process's first kernel and group, and of any other.
pub static TIMES: OnceLock<[u64; 2]> = OnceLock::new();
pub static REFUSES_OTHERS: AtomicBool = AtomicBool::new(false);

static FIRST: OnceLock<(usize, usize)> = OnceLock::new();
static EVENTS: Mutex<BTreeMap<usize, u64>> = Mutex::new(BTreeMap::new());

thread_local! {
    pub static LAUNCHES: Cell<usize> = const { Cell::new(0) };
    pub static TIMED: Cell<usize> = const { Cell::new(0) };
    pub static ARGUMENTS_SET: Cell<usize> = const { Cell::new(0) };
}

intercept!(
    clEnqueueNDRangeKernel(
        queue: Pointer, kernel: Pointer, axes: u32, offset: Pointer, global: Pointer, group: *const usize,
        waits: u32, list: Pointer, event: *mut Pointer
    ) -> i32,
    |next| {
        let this = (kernel.addr(), *group);
        let is_other = *FIRST.get_or_init(|| this) != this;
        if is_other && REFUSES_OTHERS.load(SeqCst) {
            return ffi::CL_OUT_OF_RESOURCES;
        }
        let code = next(queue, kernel, axes, offset, global, group, waits, list, event);
        LAUNCHES.set(LAUNCHES.get() + 1);
        if let Some(times) = TIMES.get().filter(|_| !event.is_null()) {
            TIMED.set(TIMED.get() + 1);
            EVENTS.lock().unwrap().insert((*event).addr(), times[usize::from(is_other)]);
        }
        code
    }
);

intercept!(
    clGetEventProfilingInfo(event: Pointer, name: u32, capacity: usize, value: *mut u64, size: Pointer) -> i32,
    |next| {
        let code = next(event, name, capacity, value, size);
        if let Some(&time) = EVENTS.lock().unwrap().get(&event.addr()).filter(|_| capacity > 0) {
            *value = if name == ffi::CL_PROFILING_COMMAND_END { time } else { 0 };
        }
        code
    }
);

intercept!(
    clSetKernelArg(kernel: Pointer, index: u32, size: usize, value: Pointer) -> i32,
    |next| {
        ARGUMENTS_SET.set(ARGUMENTS_SET.get() + 1);
        next(kernel, index, size, value)
    }
);
