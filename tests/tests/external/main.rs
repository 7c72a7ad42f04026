//! Code that people already have: kernels in OpenCL C, and ocl's queues, buffers and images.

// Each kernel here stays inside the buffers that its test gives it.
#![allow(unsafe_code, clippy::undocumented_unsafe_blocks)]

mod files;
mod launches;
mod ocl_objects;
mod signatures;

use typecl::error::ExternError;
use typecl::{Error, Result};

#[track_caller]
fn refusal(result: Result<()>) -> ExternError {
    match result {
        Err(Error::Extern { error, .. }) => *error,
        other => panic!("{other:?}"),
    }
}
