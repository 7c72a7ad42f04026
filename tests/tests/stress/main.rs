//! Tests that take all of a device, and so run one at a time.

#[allow(dead_code)]
#[path = "../host/kernels.rs"]
mod kernels;
mod memory;
mod threads;

use std::sync::{Mutex, PoisonError};

use typecl_tests::Child;

/// Runs `test` in a process of its own, with a CPU driver's memory cut to 1 GiB.
fn alone(test: impl FnOnce() -> typecl::Result<()>) {
    static DEVICE: Mutex<()> = Mutex::new(());
    let mut child = Child::new(|| test().unwrap());
    let _alone = DEVICE.lock().unwrap_or_else(PoisonError::into_inner);
    let output = child
        .env("POCL_MEMORY_LIMIT", "1")
        .env("CL_CONFIG_CPU_FORCE_GLOBAL_MEM_SIZE", "1GB")
        .env("CL_CONFIG_CPU_FORCE_MAX_MEM_ALLOC_SIZE", "256MB")
        .env("TYPECL_STAGING", "on")
        .run();
    // The harness would capture `eprint!`.
    let _ = std::io::Write::write_all(&mut std::io::stderr(), output.stderr.as_bytes());
}
