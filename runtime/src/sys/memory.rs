//! Memory objects and copies. Drivers check each range against the memory object.

use std::ops::Range;
use std::ptr::{null, null_mut};
use std::sync::atomic::{AtomicU64, Ordering::SeqCst};

use ocl::ffi;

use super::{Queue, Region, check, create};
use crate::Result;
use crate::dims::Block;

/// A buffer object. The driver frees it when it is dropped and no queued command uses it.
pub struct Memory(pub(super) ffi::cl_mem);

// SAFETY: every OpenCL call on a memory object is thread-safe.
unsafe impl Send for Memory {}
// SAFETY: as for `Send`.
unsafe impl Sync for Memory {}

static RELEASES: AtomicU64 = AtomicU64::new(0);

impl Memory {
    /// How many have been dropped. While that stays the same, an address means one object.
    #[inline]
    pub(super) fn releases() -> u64 {
        RELEASES.load(SeqCst)
    }

    /// Another owner of the same object.
    pub fn share(&self) -> Self {
        // SAFETY: `self` keeps the object alive.
        unsafe { ffi::clRetainMemObject(self.0) };
        Self(self.0)
    }

    /// A buffer object for some of its bytes, whose start has the device's alignment.
    pub fn part(&self, bytes: Range<usize>) -> Result<Self> {
        let (region, kind) = (
            [bytes.start, bytes.len()],
            ffi::CL_BUFFER_CREATE_TYPE_REGION,
        );
        // SAFETY: a `cl_buffer_region` is an origin and a size.
        let part = create("clCreateSubBuffer", |code| unsafe {
            ffi::clCreateSubBuffer(self.0, 0, kind, region.as_ptr().cast(), code)
        });
        part.map(Self)
    }
}

impl Drop for Memory {
    fn drop(&mut self) {
        RELEASES.fetch_add(1, SeqCst);
        // SAFETY: this owns one reference.
        unsafe { ffi::clReleaseMemObject(self.0) };
    }
}

impl Queue {
    /// Memory with any contents. OpenCL has no empty buffers, so it has at least one byte.
    pub fn allocate(&self, bytes: usize) -> Result<Memory> {
        let (context, flags) = (self.context.as_ptr(), ffi::CL_MEM_READ_WRITE);
        // SAFETY: no host memory is involved.
        let memory = create("clCreateBuffer", |code| unsafe {
            ffi::clCreateBuffer(context, flags, bytes.max(1), null_mut(), code)
        });
        memory.map(Memory)
    }

    /// Memory that holds `bytes`, made without waiting for the queue.
    pub fn allocate_copy(&self, bytes: &[u8]) -> Result<Memory> {
        let (context, flags) = (self.context.as_ptr(), ffi::CL_MEM_COPY_HOST_PTR);
        let data = bytes.as_ptr().cast_mut().cast();
        // SAFETY: the driver only reads the slice, and before it returns.
        let memory = create("clCreateBuffer", |code| unsafe {
            ffi::clCreateBuffer(context, flags, bytes.len(), data, code)
        });
        memory.map(Memory)
    }

    /// Queues a copy of the bytes of `from` that begin at `start` into `bytes` of `to`.
    pub fn copy(
        &self,
        from: &Memory,
        start: usize,
        to: &Memory,
        bytes: Range<usize>,
    ) -> Result<()> {
        let queue = self.queue.as_ptr();
        // SAFETY: no host memory is involved.
        check("clEnqueueCopyBuffer", unsafe {
            ffi::clEnqueueCopyBuffer(
                queue,
                from.0,
                to.0,
                start,
                bytes.start,
                bytes.len(),
                0,
                null(),
                null_mut(),
            )
        })
    }

    /// Queues a copy between blocks of the same extents, whose elements are `size` bytes.
    #[inline]
    pub fn copy_block(
        &self,
        (source, from): (&Memory, &Block),
        (destination, to): (&Memory, &Block),
        size: usize,
    ) -> Result<()> {
        if size == 0 || from.len() == 0 {
            return Ok(());
        } else if from.is_contiguous() && to.is_contiguous() {
            let (start, span) = (from.span().start * size, to.span());
            return self.copy(
                source,
                start,
                destination,
                span.start * size..span.end * size,
            );
        }
        let ([from_row, from_slice], [to_row, to_slice]) =
            (from.byte_pitches(size), to.byte_pitches(size));
        let (from, to) = (
            Region::rect(source, from, size),
            Region::rect(destination, to, size),
        );
        // SAFETY: no host memory is involved, and each array has three entries.
        check("clEnqueueCopyBufferRect", unsafe {
            ffi::clEnqueueCopyBufferRect(
                self.queue.as_ptr(),
                source.0,
                destination.0,
                from.origin.as_ptr(),
                to.origin.as_ptr(),
                from.extents.as_ptr(),
                from_row,
                from_slice,
                to_row,
                to_slice,
                0,
                null(),
                null_mut(),
            )
        })
    }
}
