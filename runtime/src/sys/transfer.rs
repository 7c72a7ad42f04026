//! Transfers between the host's memory and a buffer or an image. Drivers check the device's side;
//! the host's always comes from a slice.

use std::mem::MaybeUninit;
use std::ptr::{null, null_mut};

use ocl::ffi;

use super::host_memory::expect_filling;
use super::{Event, Memory, Queue, check};
use crate::dims::Block;
use crate::util::span;
use crate::{Element, Result};

/// The device's side of a transfer.
#[derive(Clone, Copy)]
pub struct Region<'a> {
    pub(super) memory: &'a Memory,
    pub(super) shape: Shape,
    /// A buffer's x counts bytes, and an image's pixels.
    pub(super) origin: [usize; 3],
    pub(super) extents: [usize; 3],
}

#[derive(Clone, Copy)]
pub(super) enum Shape {
    Line,
    Rect {
        pitches: [usize; 2],
    },
    Image {
        pixel_bytes: usize,
        is_1d_array: bool,
    },
}

/// The host's side of a transfer, and so its direction.
#[derive(Clone, Copy)]
pub(super) struct HostSide {
    pub start: *mut u8,
    /// Of rows and slices, in bytes. Each may be 0 if the region never steps along its axis.
    pub pitches: [usize; 2],
    pub is_destination: bool,
}

impl<'a> Region<'a> {
    pub fn line(memory: &'a Memory, start: usize, bytes: usize) -> Self {
        Self {
            memory,
            shape: Shape::Line,
            origin: [start, 0, 0],
            extents: [bytes, 1, 1],
        }
    }

    /// A block of a buffer whose elements are `size` bytes.
    #[inline]
    pub(super) fn rect(memory: &'a Memory, block: &Block, size: usize) -> Self {
        let scale = |[x, y, z]: [usize; 3]| [x * size, y, z];
        Self {
            memory,
            shape: Shape::Rect {
                pitches: block.byte_pitches(size),
            },
            origin: scale(block.origin()),
            extents: scale(block.extents()),
        }
    }

    /// The bytes of one step along x.
    #[inline]
    pub(super) fn unit(&self) -> usize {
        match self.shape {
            Shape::Image { pixel_bytes, .. } => pixel_bytes,
            Shape::Line | Shape::Rect { .. } => 1,
        }
    }

    #[inline]
    pub(super) fn bytes(&self) -> usize {
        self.extents.iter().product::<usize>() * self.unit()
    }

    /// The pitches of a copy of it without gaps.
    pub(super) fn packed_pitches(&self) -> [usize; 2] {
        Block::packed(self.extents).byte_pitches(self.unit())
    }
}

/// The two sides of a transfer between blocks whose elements are `size` bytes, a whole number of
/// `T`: the region, and the span and the pitches in the host's slice.
fn sides<'a, T>(
    (memory, device): (&'a Memory, &Block),
    host: &Block,
    size: usize,
) -> (Region<'a>, std::ops::Range<usize>, [usize; 2]) {
    let per_element = size / size_of::<T>().max(1);
    assert!(device.extents() == host.extents() && size == per_element * size_of::<T>());
    let region = match device.is_contiguous() && host.is_contiguous() {
        true => Region::line(memory, device.span().start * size, device.len() * size),
        false => Region::rect(memory, device, size),
    };
    let span = host.span();
    let span = span.start * per_element..span.end * per_element;
    (region, span, host.byte_pitches(size))
}

/// For `Queue::receive`, which stores only valid values.
pub(super) unsafe fn as_uninit<T>(slice: &mut [T]) -> &mut [MaybeUninit<T>] {
    // SAFETY: the layouts are equal, and the caller stores only valid values.
    unsafe { &mut *(std::ptr::from_mut(slice) as *mut [MaybeUninit<T>]) }
}

impl Queue {
    /// Copies `data` to the elements of `memory` from `start` on, and waits until `data` is free.
    pub fn write<T: Element>(&self, memory: &Memory, start: usize, data: &[T]) -> Result<()> {
        let region = Region::line(memory, start * size_of::<T>(), size_of_val(data));
        self.send(region, data, [0; 2])
    }

    /// Waits for the queue, and fills `out` with the elements of `memory` from `start` on.
    pub fn read<T: Element>(&self, memory: &Memory, start: usize, out: &mut [T]) -> Result<()> {
        let region = Region::line(memory, start * size_of::<T>(), size_of_val(out));
        // SAFETY: it goes to `receive`.
        self.receive(region, unsafe { as_uninit(out) }, [0; 2])
    }

    /// Waits for the queue, and appends all of a region to `out`, which has room.
    pub fn read_to_end<T: Element>(
        &self,
        region: Region<'_>,
        len: usize,
        out: &mut Vec<T>,
    ) -> Result<()> {
        let room = &mut out.spare_capacity_mut()[..len];
        assert!(size_of_val(room) == region.bytes());
        expect_filling(room);
        self.receive(region, room, region.packed_pitches())?;
        // SAFETY: the read has initialized these elements.
        unsafe { out.set_len(out.len() + len) };
        Ok(())
    }

    /// Waits for the queue, and copies a block of a buffer to `to` in `out`. An element of the
    /// blocks is `size` bytes.
    pub fn read_block<T: Element>(
        &self,
        source: (&Memory, &Block),
        (out, to): (&mut [T], &Block),
        size: usize,
    ) -> Result<()> {
        let (region, span, pitches) = sides::<T>(source, to, size);
        // SAFETY: it goes to `receive`.
        self.receive(region, unsafe { as_uninit(&mut out[span]) }, pitches)
    }

    /// The reverse of [`read_block`](Self::read_block). It waits until `data` is free again.
    pub fn write_block<T: Element>(
        &self,
        (data, from): (&[T], &Block),
        destination: (&Memory, &Block),
        size: usize,
    ) -> Result<()> {
        let (region, span, pitches) = sides::<T>(destination, from, size);
        self.send(region, &data[span], pitches)
    }

    #[inline]
    pub(super) fn send<T: Element>(
        &self,
        region: Region<'_>,
        data: &[T],
        pitches: [usize; 2],
    ) -> Result<()> {
        if region.bytes() == 0 {
            return Ok(());
        }
        let _span = span!("upload", bytes = region.bytes());
        let host = HostSide::new::<T>(&region, std::ptr::from_ref(data).cast_mut(), pitches, false);
        // SAFETY: `data` holds the host's side, and is only read.
        unsafe { self.transfer(region, host) }
    }

    #[inline]
    pub(super) fn receive<T: Element>(
        &self,
        region: Region<'_>,
        out: &mut [MaybeUninit<T>],
        pitches: [usize; 2],
    ) -> Result<()> {
        if region.bytes() == 0 {
            return self.finish();
        }
        let _span = span!("download", bytes = region.bytes());
        let host = HostSide::new(&region, std::ptr::from_mut(out) as *mut [T], pitches, true);
        // SAFETY: `out` holds the host's side, and any bits are a plain value.
        unsafe { self.transfer(region, host) }
    }

    /// Waits until the host's side, for which the caller answers, is free again.
    #[inline]
    unsafe fn transfer(&self, region: Region<'_>, host: HostSide) -> Result<()> {
        // SAFETY: the caller's promise, and both wait.
        unsafe {
            self.staged(region, host)
                .unwrap_or_else(|| self.enqueue(region, host, null_mut()))
        }
    }

    /// Queues a transfer. The caller keeps the host's side valid and untouched until its end.
    pub(super) unsafe fn start(&self, region: Region<'_>, host: HostSide) -> Result<Event> {
        // SAFETY: the caller's promise.
        self.with_event(|event| unsafe { self.enqueue(region, host, event) })
    }

    /// Blocks unless there is a place for an event.
    unsafe fn enqueue(
        &self,
        region: Region<'_>,
        host: HostSide,
        event: *mut ffi::cl_event,
    ) -> Result<()> {
        let (queue, memory, data) = (self.queue.as_ptr(), region.memory.0, host.start.cast());
        let (origin, extents) = (region.origin.as_ptr(), region.extents.as_ptr());
        let (blocks, [row, slice]) = (event.is_null().into(), host.pitches);
        macro_rules! call {
            ($read:ident, $write:ident, $($argument:expr),*) => {
                // SAFETY: the caller answers for the host's side, and each array has three entries.
                unsafe {
                    match host.is_destination {
                        true => check(stringify!($read), ffi::$read(queue, memory, blocks, $($argument,)* data, 0, null(), event)),
                        false => check(stringify!($write), ffi::$write(queue, memory, blocks, $($argument,)* data, 0, null(), event)),
                    }
                }
            };
        }
        match region.shape {
            Shape::Line => call!(
                clEnqueueReadBuffer,
                clEnqueueWriteBuffer,
                region.origin[0],
                region.extents[0]
            ),
            Shape::Rect { pitches } => call!(
                clEnqueueReadBufferRect,
                clEnqueueWriteBufferRect,
                origin,
                [0; 3].as_ptr(),
                extents,
                pitches[0],
                pitches[1],
                row,
                slice
            ),
            // Drivers disagree on which pitch parts the layers of a 1-D array, so both do.
            Shape::Image { is_1d_array, .. } => call!(
                clEnqueueReadImage,
                clEnqueueWriteImage,
                origin,
                extents,
                row,
                if is_1d_array { row } else { slice }
            ),
        }
    }
}

impl HostSide {
    /// Panics unless `slice` holds the rows of `region`, which is not empty, at these pitches.
    #[inline]
    pub fn new<T: Element>(
        region: &Region<'_>,
        slice: *mut [T],
        pitches: [usize; 2],
        is_destination: bool,
    ) -> Self {
        let ([width, height, depth], [row, layer]) = (region.extents, pitches);
        let line = width * region.unit();
        let plane = (height - 1) * row + line;
        assert!(T::PLAIN && (height == 1 || row >= line) && (depth == 1 || layer >= plane));
        assert!((depth - 1) * layer + plane <= slice.len() * size_of::<T>());
        Self {
            start: slice.cast(),
            pitches,
            is_destination,
        }
    }
}
