//! A work item's panic, as the host sees it.

use std::fmt;

use typecl_codegen::compile::reports;
use typecl_codegen::ir::{Kernel, Position};

/// A panic on the device. Of the work items that failed in a launch, it tells of one.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Panic {
    kernel: &'static str,
    position: Position,
    message: String,
    id: Vec<usize>,
}

impl Panic {
    /// The panic in the record of a finished launch of `kernel`, if it has one of its own.
    pub(super) fn decode(kernel: &'static Kernel, record: &[u32]) -> Option<Self> {
        let fault = reports::decode_fault(kernel, record)?;
        Some(Self {
            kernel: &kernel.name,
            position: fault.position,
            message: fault.message,
            id: fault.id,
        })
    }

    /// The name of the kernel that was launched.
    pub fn kernel(&self) -> &str {
        self.kernel
    }

    /// The source file of the code that panicked, as `file!()` gives it.
    pub fn file(&self) -> &str {
        self.position.file
    }

    /// Its line, from 1.
    pub fn line(&self) -> u32 {
        self.position.line
    }

    /// Its column, from 1.
    pub fn column(&self) -> u32 {
        self.position.column
    }

    /// What Rust says of the same panic on the host.
    pub fn message(&self) -> &str {
        &self.message
    }

    /// The work item's id, with one entry for each axis of the grid.
    pub fn id(&self) -> &[usize] {
        &self.id
    }
}

impl fmt::Display for Panic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self {
            kernel,
            position,
            message,
            id,
        } = self;
        write!(
            f,
            "work item {id:?} of kernel `{kernel}` panicked at {position}: {message}"
        )
    }
}

impl std::error::Error for Panic {}
