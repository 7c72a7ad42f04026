//! Memory objects and transfers. Drivers check each range against the memory object; the host's
//! side always comes from a slice.

use std::mem::MaybeUninit;
use std::ops::Range;
use std::ptr::{null, null_mut};

use ocl::ffi;

use super::{Queue, check, create};
use crate::{Element, Result};

/// A buffer object. The driver frees it when it is dropped and no queued command uses it.
pub struct Memory(pub(super) ffi::cl_mem);

// SAFETY: every OpenCL call on a memory object is thread-safe.
unsafe impl Send for Memory {}
// SAFETY: as for `Send`.
unsafe impl Sync for Memory {}

impl Drop for Memory {
    fn drop(&mut self) {
        // SAFETY: this is the one owner.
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

    /// Copies `data` to the elements of `memory` from `start` on, and waits until `data` is free.
    pub fn write<T: Element>(&self, memory: &Memory, start: usize, data: &[T]) -> Result<()> {
        assert!(T::PLAIN);
        let (queue, bytes, data) = (self.queue.as_ptr(), size_of_val(data), data.as_ptr().cast());
        if bytes == 0 {
            return Ok(());
        }
        // SAFETY: the call blocks, and reads just the slice.
        check("clEnqueueWriteBuffer", unsafe {
            ffi::clEnqueueWriteBuffer(
                queue,
                memory.0,
                ffi::CL_TRUE,
                start * size_of::<T>(),
                bytes,
                data,
                0,
                null(),
                null_mut(),
            )
        })
    }

    /// Waits for the queue, and fills `out` with the elements of `memory` from `start` on.
    pub fn read<T: Element>(&self, memory: &Memory, start: usize, out: &mut [T]) -> Result<()> {
        // SAFETY: the layouts are equal, and `read_uninit` stores only valid values.
        let out = unsafe { &mut *(std::ptr::from_mut(out) as *mut [MaybeUninit<T>]) };
        self.read_uninit(memory, start, out)
    }

    /// Waits for the queue, and appends these elements of `memory` to `out`, which has room.
    pub fn read_to_end<T: Element>(
        &self,
        memory: &Memory,
        elements: Range<usize>,
        out: &mut Vec<T>,
    ) -> Result<()> {
        let room = &mut out.spare_capacity_mut()[..elements.len()];
        self.read_uninit(memory, elements.start, room)?;
        // SAFETY: the read has initialized these elements.
        unsafe { out.set_len(out.len() + elements.len()) };
        Ok(())
    }

    pub(super) fn read_uninit<T: Element>(
        &self,
        memory: &Memory,
        start: usize,
        out: &mut [MaybeUninit<T>],
    ) -> Result<()> {
        assert!(T::PLAIN);
        let (start, bytes) = (start * size_of::<T>(), size_of_val(out));
        if bytes == 0 {
            return self.finish();
        }
        let (queue, out) = (self.queue.as_ptr(), out.as_mut_ptr().cast());
        // SAFETY: the call blocks and writes just the slice, and any bits are a plain value.
        check("clEnqueueReadBuffer", unsafe {
            ffi::clEnqueueReadBuffer(
                queue,
                memory.0,
                ffi::CL_TRUE,
                start,
                bytes,
                out,
                0,
                null(),
                null_mut(),
            )
        })
    }

    /// Queues a fill of `bytes` with `pattern`, whose length is a power of two up to 128.
    pub fn fill(&self, memory: &Memory, bytes: Range<usize>, pattern: &[u8]) -> Result<()> {
        // Drivers read the pattern as one vector of its size.
        #[repr(align(128))]
        struct Aligned([u8; 128]);

        if bytes.is_empty() {
            return Ok(());
        }
        let (mut aligned, size) = (Aligned([0; 128]), pattern.len());
        aligned.0[..size].copy_from_slice(pattern);
        let (queue, pattern) = (self.queue.as_ptr(), aligned.0.as_ptr().cast());
        // SAFETY: the driver copies `size` bytes of the pattern before it returns.
        check("clEnqueueFillBuffer", unsafe {
            ffi::clEnqueueFillBuffer(
                queue,
                memory.0,
                pattern,
                size,
                bytes.start,
                bytes.len(),
                0,
                null(),
                null_mut(),
            )
        })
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
}
