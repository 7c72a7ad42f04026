//! Watches and spoils what typecl asks of the driver. This binary defines these OpenCL functions
//! itself, so that the linker prefers them, and they pass each call on to the loader.

#![allow(unsafe_code)]

use std::ffi::{c_char, c_void};
use std::ptr::null_mut;
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};

use typecl::ocl::ffi;
use typecl_tests::intercept;

type Pointer = *mut c_void;

pub static SOURCE_BUILDS: AtomicUsize = AtomicUsize::new(0);
pub static HOLDS_BUILDS: Mutex<()> = Mutex::new(());
pub static SPOILS_BUILDS: AtomicBool = AtomicBool::new(false);
/// Whether the next build loads a compiler, which `exit` must not destroy while [`IS_COMPILING`].
pub static LOADS_COMPILER: AtomicBool = AtomicBool::new(false);
pub static IS_COMPILING: AtomicBool = AtomicBool::new(false);
pub static REFUSES_BINARIES: AtomicBool = AtomicBool::new(false);
pub static IS_NEWER: AtomicBool = AtomicBool::new(false);
/// Whether the disk is full while typecl saves a binary. The driver's own files need room.
pub static FILLS_DISK: AtomicBool = AtomicBool::new(false);
pub static DIES_OF_IT: AtomicBool = AtomicBool::new(false);

intercept!(
    clCreateProgramWithSource(
        context: Pointer, count: u32, sources: *const *const c_char, lengths: Pointer, code: Pointer
    ) -> Pointer,
    |next| {
        SOURCE_BUILDS.fetch_add(1, SeqCst);
        drop(HOLDS_BUILDS.lock());
        if LOADS_COMPILER.swap(false, SeqCst) {
            atexit(destroy_compiler);
            IS_COMPILING.store(true, SeqCst);
            std::thread::sleep(std::time::Duration::from_millis(500));
            IS_COMPILING.store(false, SeqCst);
        }
        if SPOILS_BUILDS.load(SeqCst) {
            return next(context, 1, &c"#error spoilt".as_ptr(), null_mut(), code);
        }
        next(context, count, sources, lengths, code)
    }
);

intercept!(
    clCreateProgramWithBinary(
        context: Pointer, count: u32, devices: Pointer, lengths: Pointer, binaries: Pointer,
        codes: Pointer, code: *mut i32
    ) -> Pointer,
    |next| {
        if REFUSES_BINARIES.load(SeqCst) {
            *code = ffi::CL_INVALID_BINARY;
            return null_mut();
        }
        next(context, count, devices, lengths, binaries, codes, code)
    }
);

intercept!(
    clGetDeviceInfo(device: Pointer, name: u32, capacity: usize, value: *mut u8, size: Pointer) -> i32,
    |next| {
        let code = next(device, name, capacity, value, size);
        if name == ffi::CL_DRIVER_VERSION && capacity > 0 && IS_NEWER.load(SeqCst) {
            *value = b'x';
        }
        code
    }
);

intercept!(
    clGetProgramInfo(program: Pointer, name: u32, capacity: usize, value: Pointer, size: Pointer) -> i32,
    |next| {
        let code = next(program, name, capacity, value, size);
        if name == ffi::CL_PROGRAM_BINARIES && FILLS_DISK.load(SeqCst) {
            // Only now, since a driver may have a handler of its own.
            on_full_disk(DIES_OF_IT.load(SeqCst));
            limit(RLIMIT_FSIZE, 100);
        }
        code
    }
);

intercept!(
    clGetKernelWorkGroupInfo(
        kernel: Pointer, device: Pointer, name: u32, capacity: usize, value: Pointer, size: Pointer
    ) -> i32,
    |next| {
        if FILLS_DISK.load(SeqCst) {
            limit(RLIMIT_FSIZE, u64::MAX);
        }
        next(kernel, device, name, capacity, value, size)
    }
);

// SAFETY: these are the signatures on 64-bit Linux.
unsafe extern "C" {
    safe fn getrlimit(resource: i32, limits: &mut [u64; 2]) -> i32;
    safe fn setrlimit(resource: i32, limits: &[u64; 2]) -> i32;
    safe fn atexit(handler: extern "C" fn()) -> i32;
    fn signal(signal: i32, handler: usize) -> usize;
}

extern "C" fn destroy_compiler() {
    assert!(!IS_COMPILING.load(SeqCst), "the exit did not wait");
}

const RLIMIT_FSIZE: i32 = 1;
const RLIMIT_CORE: i32 = 4;
pub const SIGXFSZ: i32 = 25;

fn limit(resource: i32, most: u64) {
    let mut limits = [0; 2];
    assert_eq!(getrlimit(resource, &mut limits), 0);
    assert_eq!(setrlimit(resource, &[most.min(limits[1]), limits[1]]), 0);
}

/// Says whether a write to the full disk kills the process, or only fails.
fn on_full_disk(dies: bool) {
    const SIG_DFL: usize = 0;
    const SIG_IGN: usize = 1;
    limit(RLIMIT_CORE, 0);
    // SAFETY: neither handler runs any code.
    unsafe { signal(SIGXFSZ, if dies { SIG_DFL } else { SIG_IGN }) };
}
