//! All of the crate's `unsafe` blocks.
//!
//! Calls go to `ocl::ffi`, because ocl's wrappers panic on status codes that they do not know, wait
//! ten seconds for a missing driver and lose some build failures. Functions here check every size
//! that they pass on. They trust the rest of the crate in two things: [`Queue::launch`], and the
//! use of an [`ImageMemory`].

#![allow(unsafe_code)]

mod binary;
mod conjure;
mod crew;
mod device;
mod event;
mod external;
mod fill;
mod host_memory;
mod image;
mod interop;
mod kernel;
mod map;
mod memory;
mod pinned;
mod staging;
mod stopwatch;
mod transfer;
mod waking;

use std::ffi::c_void;
use std::ptr::null_mut;

pub use conjure::{conjure, duplicate};
pub use device::{DeviceId, ForeignQueue, Queue, devices, platforms};
pub use event::Event;
pub use external::{ExternalKernel, ExternalValue, ParameterInfo, RawBytes};
pub use image::ImageMemory;
pub use kernel::{Kernel, Value};
pub use memory::Memory;
use ocl::ffi::{CL_SUCCESS, cl_int};
pub use pinned::PinnedMemory;
pub use stopwatch::Stopwatch;
pub use transfer::Region;

use crate::util::native_integer;
use crate::{Error, Result};

// SAFETY: these are the signatures in C99's maths library, which `std` links to. Both take any value.
unsafe extern "C" {
    pub safe fn erf(x: f64) -> f64;
    pub safe fn erfc(x: f64) -> f64;
}

// SAFETY: this is the signature in POSIX, whose `uid_t` has 32 bits wherever OpenCL runs.
#[cfg(unix)]
unsafe extern "C" {
    pub safe fn geteuid() -> u32;
}

// SAFETY: this is the signature in C's standard library.
unsafe extern "C" {
    #[link_name = "atexit"]
    pub safe fn at_exit(handler: extern "C" fn()) -> std::ffi::c_int;
}

#[inline]
fn check(call: &'static str, code: cl_int) -> Result<()> {
    match code {
        CL_SUCCESS => Ok(()),
        _ => Err(Error::Driver { call, code }),
    }
}

/// Runs a `clCreate*` call, which gets the place for its status.
fn create(call: &'static str, run: impl FnOnce(&mut cl_int) -> *mut c_void) -> Result<*mut c_void> {
    let mut code = CL_SUCCESS;
    let object = run(&mut code);
    check(call, code).map(|()| object)
}

/// Makes a `clGet*Info` call about objects that are alive, without its last three arguments.
macro_rules! ask {
    ($call:ident($($argument:expr),*)) => {
        // SAFETY: `query` passes room for `capacity` bytes.
        $crate::sys::Info::query(stringify!($call), &|capacity, value, size| unsafe {
            ocl::ffi::$call($($argument,)* capacity, value, size)
        })
    };
}
use ask;

/// The answer of a `clGet*Info` call.
pub struct Info(Vec<u8>);

impl Info {
    /// `run` gets a capacity, room of that many bytes or null, and the place for the size.
    fn query(
        call: &'static str,
        run: &dyn Fn(usize, *mut c_void, *mut usize) -> cl_int,
    ) -> Result<Self> {
        let mut size = 0;
        check(call, run(0, null_mut(), &mut size))?;
        // Drivers store whole integers through the pointer, so it must be aligned for them.
        let mut words = vec![0u64; size.div_ceil(8).max(1)];
        check(call, run(size, words.as_mut_ptr().cast(), null_mut()))?;
        let bytes = words.into_iter().flat_map(u64::to_ne_bytes);
        Ok(Self(bytes.take(size).collect()))
    }

    pub fn text(&self) -> String {
        let text = String::from_utf8_lossy(&self.0);
        text.trim_end_matches('\0').trim().to_owned()
    }

    /// A `cl_uint`, `cl_ulong` or `size_t`.
    pub fn number(&self) -> u64 {
        native_integer(&self.0)
    }

    /// An array of `size_t`.
    pub fn sizes(&self) -> impl Iterator<Item = usize> {
        let (sizes, _) = self.0.as_chunks();
        sizes.iter().copied().map(usize::from_ne_bytes)
    }
}
