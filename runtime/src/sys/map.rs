//! Lending the elements of a buffer or the pixels of an image to the host.

use std::ffi::c_void;
use std::ptr::{null, null_mut};

use ocl::enums::MemObjectType;
use ocl::ffi;

use super::{ImageMemory, Memory, Queue, check, create};
use crate::dims::Block;
use crate::{Element, Error, Result};

impl Queue {
    /// Waits for the queue, and lends the rows of a block to `visit`. Nothing writes it meanwhile.
    pub fn map_image<P: Element, T>(
        &self,
        image: ImageMemory<'_, P>,
        block: &Block,
        visit: impl FnOnce(&[&[P]]) -> T,
    ) -> Result<T> {
        self.with_rows(image, block, ffi::CL_MAP_READ, |rows| {
            // SAFETY: the rows are mapped until this closure returns.
            visit(&Vec::from_iter(rows.iter().map(|&row| unsafe { &*row })))
        })
    }

    /// The same, for writing. Nothing else uses the image meanwhile.
    pub fn map_image_mut<P: Element, T>(
        &self,
        image: ImageMemory<'_, P>,
        block: &Block,
        visit: impl FnOnce(&mut [&mut [P]]) -> T,
    ) -> Result<T> {
        self.with_rows(image, block, ffi::CL_MAP_READ | ffi::CL_MAP_WRITE, |rows| {
            // SAFETY: the rows are mapped until this closure returns, and do not overlap.
            visit(&mut Vec::from_iter(
                rows.iter().map(|&row| unsafe { &mut *row }),
            ))
        })
    }

    fn with_rows<P: Element, T>(
        &self,
        image: ImageMemory<'_, P>,
        block: &Block,
        flags: ffi::cl_map_flags,
        visit: impl FnOnce(&[*mut [P]]) -> T,
    ) -> Result<T> {
        if block.len() == 0 {
            return self.finish().map(|()| visit(&[]));
        }
        let (mut row, mut slice) = (0, 0);
        let (queue, memory, wait) = (self.queue.as_ptr(), image.memory.0, ffi::CL_TRUE);
        let (origin, region) = (block.origin(), block.extents());
        let start = match image.buffer() {
            // SAFETY: the call blocks.
            Some(_) => create("clEnqueueMapBuffer", |code| unsafe {
                let [start, bytes] = [origin[0], region[0]].map(|pixels| pixels * size_of::<P>());
                ffi::clEnqueueMapBuffer(
                    queue,
                    memory,
                    wait,
                    flags,
                    start,
                    bytes,
                    0,
                    null(),
                    null_mut(),
                    code,
                )
            }),
            // SAFETY: the call blocks, and each array has three entries.
            None => create("clEnqueueMapImage", |code| unsafe {
                let (origin, region) = (origin.as_ptr(), region.as_ptr());
                let (row, slice) = (&raw mut row, &raw mut slice);
                ffi::clEnqueueMapImage(
                    queue,
                    memory,
                    wait,
                    flags,
                    origin,
                    region,
                    row,
                    slice,
                    0,
                    null(),
                    null_mut(),
                    code,
                )
            }),
        }?;
        let mut mapping = Mapping(self, image.memory, start);
        if image.kind == MemObjectType::Image1dArray {
            row = row.max(slice);
        }
        let [width, height, depth] = block.extents();
        let starts = (0..height * depth).map(|at| at % height * row + at / height * slice);
        let starts = starts.map(|bytes| start.wrapping_byte_add(bytes).cast::<P>());
        let rows = Vec::from_iter(starts.map(|it| std::ptr::slice_from_raw_parts_mut(it, width)));
        let is_before = |a: *mut [P], b: *mut [P]| a.addr() + width * size_of::<P>() <= b.addr();
        if !rows.iter().all(|row| row.cast::<P>().is_aligned())
            || !rows.windows(2).all(|pair| is_before(pair[0], pair[1]))
        {
            return Err(Error::Driver {
                call: "clEnqueueMapImage",
                code: ffi::CL_MAP_FAILURE,
            });
        }
        let result = visit(&rows);
        mapping.end().map(|()| result)
    }
}

/// Ends when it is dropped, so also if the visitor panics. The pointer is null once it has.
struct Mapping<'a>(&'a Queue, &'a Memory, *mut c_void);

impl Mapping<'_> {
    fn end(&mut self) -> Result<()> {
        let start = std::mem::replace(&mut self.2, null_mut());
        if start.is_null() {
            return Ok(());
        }
        let (queue, memory) = (self.0.queue.as_ptr(), self.1.0);
        // SAFETY: the driver gave this pointer for this object, and no row of it is lent any more.
        check("clEnqueueUnmapMemObject", unsafe {
            ffi::clEnqueueUnmapMemObject(queue, memory, start, 0, null(), null_mut())
        })
    }
}

impl Drop for Mapping<'_> {
    fn drop(&mut self) {
        let _ = self.end();
    }
}
