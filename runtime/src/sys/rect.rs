//! Transfers of blocks of buffers. One without gaps on either side goes as a linear transfer.

use std::ptr::{null, null_mut};

use ocl::ffi;

use super::{Memory, Queue, check};
use crate::dims::Block;
use crate::{Element, Result};

/// A block as OpenCL wants it, with x in bytes.
struct InBytes {
    origin: [usize; 3],
    region: [usize; 3],
    row: usize,
    slice: usize,
}

impl InBytes {
    fn new(block: &Block, size: usize) -> Self {
        let scale = |[x, y, z]: [usize; 3]| [x * size, y, z];
        let [row, slice] = block.byte_pitches(size);
        Self {
            origin: scale(block.origin()),
            region: scale(block.extents()),
            row,
            slice,
        }
    }
}

impl Queue {
    /// Waits for the queue, and copies `from` in `memory` to `to` in `out`. An element of the
    /// blocks is `size` bytes, a whole number of `T`.
    pub fn read_block<T: Element>(
        &self,
        (memory, from): (&Memory, &Block),
        (out, to): (&mut [T], &Block),
        size: usize,
    ) -> Result<()> {
        let (device, host) = (InBytes::new(from, size), InBytes::new(to, size));
        let per_element = size / size_of::<T>().max(1);
        assert!(T::PLAIN && device.region == host.region);
        assert!(size == per_element * size_of::<T>());
        let span = to.span();
        let out = &mut out[span.start * per_element..span.end * per_element];
        if size == 0 || from.is_contiguous() && to.is_contiguous() {
            return self.read(memory, from.span().start * per_element, out);
        }
        // SAFETY: the call blocks and writes only inside the span, and any bits are a plain value.
        check("clEnqueueReadBufferRect", unsafe {
            ffi::clEnqueueReadBufferRect(
                self.queue.as_ptr(),
                memory.0,
                ffi::CL_TRUE,
                device.origin.as_ptr(),
                [0; 3].as_ptr(),
                device.region.as_ptr(),
                device.row,
                device.slice,
                host.row,
                host.slice,
                out.as_mut_ptr().cast(),
                0,
                null(),
                null_mut(),
            )
        })
    }

    /// The reverse of [`read_block`](Self::read_block). It waits until `data` is free again.
    pub fn write_block<T: Element>(
        &self,
        (data, from): (&[T], &Block),
        (memory, to): (&Memory, &Block),
        size: usize,
    ) -> Result<()> {
        let (host, device) = (InBytes::new(from, size), InBytes::new(to, size));
        let per_element = size / size_of::<T>().max(1);
        assert!(T::PLAIN && device.region == host.region);
        assert!(size == per_element * size_of::<T>());
        let span = from.span();
        let data = &data[span.start * per_element..span.end * per_element];
        if size == 0 || from.is_contiguous() && to.is_contiguous() {
            return self.write(memory, to.span().start * per_element, data);
        }
        // SAFETY: the call blocks, and reads only inside the span.
        check("clEnqueueWriteBufferRect", unsafe {
            ffi::clEnqueueWriteBufferRect(
                self.queue.as_ptr(),
                memory.0,
                ffi::CL_TRUE,
                device.origin.as_ptr(),
                [0; 3].as_ptr(),
                device.region.as_ptr(),
                device.row,
                device.slice,
                host.row,
                host.slice,
                data.as_ptr().cast(),
                0,
                null(),
                null_mut(),
            )
        })
    }

    /// Queues a copy between blocks of the same extents, whose elements are `size` bytes.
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
        let (from, to) = (InBytes::new(from, size), InBytes::new(to, size));
        // SAFETY: no host memory is involved, and each array has three entries.
        check("clEnqueueCopyBufferRect", unsafe {
            ffi::clEnqueueCopyBufferRect(
                self.queue.as_ptr(),
                source.0,
                destination.0,
                from.origin.as_ptr(),
                to.origin.as_ptr(),
                from.region.as_ptr(),
                from.row,
                from.slice,
                to.row,
                to.slice,
                0,
                null(),
                null_mut(),
            )
        })
    }
}
