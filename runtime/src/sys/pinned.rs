//! Host memory that a device reaches directly, and transfers that do not block.

use std::collections::VecDeque;
use std::ptr::{null, null_mut, slice_from_raw_parts_mut};
use std::sync::Mutex;

use ocl::ffi;

use super::transfer::HostSide;
use super::{Event, Memory, Queue, Region, create};
use crate::util::lock;
use crate::{Element, Error, Result};

/// Plain elements, which it lends only when no transfer is in the way. Dropping it waits for its
/// transfers, and forgetting it leaves the memory to them.
pub struct PinnedMemory<T> {
    elements: *mut [T],
    memory: Memory,
    mapper: ocl::Queue,
    /// The last transfer into it, which comes after all earlier ones.
    filling: Option<Event>,
    /// The transfers out of it since then.
    draining: Mutex<VecDeque<Event>>,
}

// SAFETY: it owns its elements as a `Vec` does.
unsafe impl<T: Send> Send for PinnedMemory<T> {}
// SAFETY: as for `Send`.
unsafe impl<T: Sync> Sync for PinnedMemory<T> {}

impl Queue {
    /// `len` elements of zero bits.
    pub fn allocate_pinned<T: Element>(&self, len: usize) -> Result<PinnedMemory<T>> {
        assert!(T::PLAIN);
        let bytes = len.checked_mul(size_of::<T>());
        let bytes = bytes.expect("the size was checked").max(1);
        let (context, mapper) = (self.context.as_ptr(), self.mapper()?);
        let flags = ffi::CL_MEM_READ_WRITE | ffi::CL_MEM_ALLOC_HOST_PTR;
        // SAFETY: no host memory of ours is involved.
        let memory = Memory(create("clCreateBuffer", |code| unsafe {
            ffi::clCreateBuffer(context, flags, bytes, null_mut(), code)
        })?);
        // SAFETY: the call blocks.
        let start = create("clEnqueueMapBuffer", |code| unsafe {
            let (queue, flags) = (mapper.as_ptr(), ffi::CL_MAP_READ | ffi::CL_MAP_WRITE);
            let (wait, none) = (ffi::CL_TRUE, null_mut());
            ffi::clEnqueueMapBuffer(
                queue,
                memory.0,
                wait,
                flags,
                0,
                bytes,
                0,
                null(),
                none,
                code,
            )
        })?;
        let pinned = PinnedMemory {
            elements: slice_from_raw_parts_mut(start.cast::<T>(), len),
            memory,
            mapper,
            filling: None,
            draining: Mutex::default(),
        };
        if !start.cast::<T>().is_aligned() {
            return Err(Error::Driver {
                call: "clEnqueueMapBuffer",
                code: ffi::CL_MAP_FAILURE,
            });
        }
        // SAFETY: that many bytes are mapped.
        unsafe { start.cast::<u8>().write_bytes(0, bytes) };
        Ok(pinned)
    }

    /// Queues a copy of the first bytes of `source` to `region`.
    pub fn start_write<T: Element>(
        &self,
        source: &PinnedMemory<T>,
        region: Region<'_>,
    ) -> Result<()> {
        if region.bytes() == 0 {
            return Ok(());
        }
        source.filling.iter().try_for_each(|it| self.wait_for(it))?;
        let host = HostSide::new(&region, source.elements, region.packed_pitches(), false);
        let mut draining = lock(&source.draining);
        while draining
            .pop_front_if(|it| it.is_done() != Ok(false))
            .is_some()
        {}
        // SAFETY: nothing writes or frees the elements until the events in `draining` are over.
        draining.push_back(unsafe { self.start(region, host) }?);
        Ok(())
    }

    /// Queues a copy of `region` to the first bytes of `destination`.
    pub fn start_read<T: Element>(
        &self,
        region: Region<'_>,
        destination: &mut PinnedMemory<T>,
    ) -> Result<()> {
        if region.bytes() == 0 {
            return Ok(());
        }
        let earlier = destination.transfers();
        earlier.iter().try_for_each(|it| self.wait_for(it))?;
        let host = HostSide::new(&region, destination.elements, region.packed_pitches(), true);
        // SAFETY: nothing uses or frees the elements until `filling` is over, and any bits are a
        // plain value.
        destination.filling = Some(unsafe { self.start(region, host) }?);
        lock(&destination.draining).clear();
        Ok(())
    }
}

impl<T> PinnedMemory<T> {
    pub fn len(&self) -> usize {
        self.elements.len()
    }

    /// The ends of the transfers that may still use it.
    pub fn transfers(&self) -> Vec<Event> {
        Vec::from_iter(self.filling.iter().chain(&*lock(&self.draining)).cloned())
    }

    pub fn is_idle(&self) -> Result<bool> {
        let draining = lock(&self.draining);
        let mut events = self.filling.iter().chain(&*draining);
        events.try_fold(true, |all, event| Ok(all && event.is_done()?))
    }

    /// Waits for the transfer into it.
    pub fn as_slice(&self) -> Result<&[T]> {
        self.filling.iter().try_for_each(Event::wait)?;
        // SAFETY: the elements are mapped, and only `&mut self` starts a transfer into them.
        Ok(unsafe { &*self.elements })
    }

    /// Waits for all its transfers.
    pub fn as_mut_slice(&mut self) -> Result<&mut [T]> {
        self.wait()?;
        // SAFETY: the elements are mapped, and no transfer uses them.
        Ok(unsafe { &mut *self.elements })
    }

    /// One that failed does not cut the wait for the others short.
    fn wait(&mut self) -> Result<()> {
        let mut draining = lock(&self.draining);
        let events = self.filling.take().into_iter().chain(draining.drain(..));
        let mut result = Ok(());
        events.for_each(|event| result = event.wait().and(result.clone()));
        result
    }
}

impl<T> Drop for PinnedMemory<T> {
    fn drop(&mut self) {
        let _ = self.wait();
        let (queue, start) = (self.mapper.as_ptr(), self.elements.cast());
        // SAFETY: the driver gave this pointer for this buffer, and nothing uses it any more.
        unsafe {
            ffi::clEnqueueUnmapMemObject(queue, self.memory.0, start, 0, null(), null_mut());
            ffi::clFinish(queue);
        }
    }
}
