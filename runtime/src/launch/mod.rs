//! What generated stubs call.

mod argument;

use std::any::TypeId;

pub use argument::Argument;
use typecl_codegen::ir;

use crate::{Device, Error, IntoGrid, Result};

/// One instantiation of a `#[kernel]` function.
#[derive(Clone, Copy)]
pub struct KernelHandle {
    /// Sets it apart from all others.
    pub id: TypeId,
    /// Makes its IR.
    pub lower: fn() -> Result<ir::Kernel, typecl_codegen::Error>,
}

/// Queues `kernel` over `grid`.
pub fn launch<const N: usize>(
    kernel: KernelHandle,
    _device: &Device,
    grid: impl IntoGrid<N>,
    _arguments: &mut [Argument<'_>],
) -> Result<()> {
    grid.into_grid()?;
    source(kernel).map(drop)
}

/// The OpenCL C of the general, fully checked variant of `kernel`.
pub fn source(kernel: KernelHandle) -> Result<String> {
    (kernel.lower)()?;
    Err(Error::Internal {
        reason: "there is no printer".into(),
    })
}
