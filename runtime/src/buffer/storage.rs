//! The part of a buffer or an image that does not depend on its type.

use std::any::type_name;
use std::ops::Range;
use std::sync::Arc;

use ocl::ffi;

use super::pool::Kept;
use super::{Access, Order, Turn};
use crate::device::Session;
use crate::fault::{Needs, Outcome};
use crate::util::span;
use crate::{Device, DeviceKind, Element, Error, Result, sys};

/// Bytes on a device.
pub(crate) struct Storage {
    pub memory: sys::Memory,
    /// Of the launch that last wrote it, unless the bytes are known to be sound.
    pub outcome: Option<Arc<Outcome>>,
    pub order: Order,
    bytes: usize,
    /// The bytes that the pool counts for it.
    counted: usize,
    /// Whether its memory may serve another buffer afterwards.
    is_reusable: bool,
    /// That of `device`, which runs its transfers.
    session: &'static Session,
    pub device: Device,
}

impl Storage {
    /// A buffer with any contents.
    pub fn new(device: &Device, bytes: u128) -> Result<Self> {
        let (session, bytes) = (device.session()?, Self::check_size(device, bytes)?);
        let mut storage = match session.context.pool.reuse(session, bytes) {
            Some(kept) => Self::of(device, session, kept.memory, bytes, kept.bytes),
            None => Self::allocate_with(
                device,
                bytes as u128,
                |queue| queue.allocate(bytes),
                |queue, memory| queue.fill(memory, 0..1, &[0]),
            )?,
        };
        storage.is_reusable = true;
        Ok(storage)
    }

    pub fn check_size(device: &Device, bytes: u128) -> Result<usize> {
        let limit = device.limits().allocation_bytes;
        if bytes > limit.into() {
            return Err(Error::AllocationTooLarge {
                bytes,
                limit,
                device: device.name(),
            });
        }
        Ok(bytes as usize)
    }

    /// `allocate` is called only if the device allows that many bytes. A GPU's driver finds the
    /// room at the first command, so `touch` queues a small one.
    pub fn allocate_with(
        device: &Device,
        bytes: u128,
        allocate: impl Fn(&sys::Queue) -> Result<sys::Memory>,
        touch: impl Fn(&sys::Queue, &sys::Memory) -> Result<()>,
    ) -> Result<Self> {
        let (session, bytes) = (device.session()?, Self::check_size(device, bytes)?);
        let pool = &session.context.pool;
        let out_of_memory = || Error::OutOfMemory {
            bytes,
            used: pool.used_bytes(),
            limit: device.limits().memory_bytes,
            device: device.name(),
        };
        session.make_room_for(bytes)?;
        if !pool.reserve(bytes) {
            return Err(out_of_memory());
        }
        let attempt = || {
            let memory = allocate(&session.queue)?;
            if device.kind() != DeviceKind::Cpu {
                touch(&session.queue, &memory)?;
            }
            Ok(memory)
        };
        let memory = attempt().or_else(|error| match is_shortage(&error) {
            true => session.context.release_memory().and_then(|()| attempt()),
            false => Err(error),
        });
        let memory = memory.map_err(|error| {
            pool.give_back(bytes, None);
            if is_shortage(&error) {
                out_of_memory()
            } else {
                error
            }
        })?;
        Ok(Self::of(device, session, memory, bytes, bytes))
    }

    /// Memory that another library made, and that the pool does not count.
    pub fn adopt(device: &Device, memory: sys::Memory, bytes: usize) -> Result<Self> {
        Ok(Self::of(device, device.session()?, memory, bytes, 0))
    }

    /// Readies it for another library's commands on the queue that this returns.
    pub fn share(&mut self) -> Result<&'static sys::Queue> {
        self.outcome.as_deref().map_or(Ok(()), Outcome::check)?;
        self.with_queue(Access::Write, |_| Ok(()))?;
        self.is_reusable = false;
        Ok(&self.session.queue)
    }

    fn of(
        device: &Device,
        session: &'static Session,
        memory: sys::Memory,
        bytes: usize,
        counted: usize,
    ) -> Self {
        Self {
            memory,
            outcome: None,
            order: Order::new(session),
            bytes,
            counted,
            is_reusable: false,
            session,
            device: device.clone(),
        }
    }

    pub fn bytes(&self) -> usize {
        self.bytes
    }

    /// Sends its later transfers to the queue of `device`.
    pub fn set_queue(&mut self, device: &Device) -> Result<()> {
        self.expect_device(device)?;
        self.session = device.session()?;
        self.device = device.clone();
        Ok(())
    }

    /// Room for `len` elements of `size` bytes, for commands on the same queue.
    pub fn scratch(&self, len: usize, size: usize) -> Result<Self> {
        Self::new(&self.device, len as u128 * size as u128)
    }

    /// Has `enqueue` queue commands that may not block, in order with those of other queues.
    #[inline]
    fn with_queue<R>(
        &self,
        access: Access,
        enqueue: impl FnOnce(&sys::Queue) -> Result<R>,
    ) -> Result<R> {
        self.session.make_room()?;
        let _turn = Turn::begin(self.session, [(&self.order, access)].into_iter())?;
        enqueue(&self.session.queue)
    }

    /// Has `peek` queue commands that read the bytes, whether they are sound or not.
    pub fn peek_with<R>(&self, peek: impl FnOnce(&sys::Queue) -> Result<R>) -> Result<R> {
        self.with_queue(Access::Read, peek)
    }

    /// Has `write` replace bytes with sound ones. If that is all of them, it clears a panic.
    #[inline]
    pub fn write_with(
        &mut self,
        is_whole: bool,
        write: impl FnOnce(&sys::Queue, &sys::Memory) -> Result<()>,
    ) -> Result<()> {
        self.with_queue(Access::Write, |queue| write(queue, &self.memory))?;
        if is_whole {
            self.outcome = None;
        }
        Ok(())
    }

    /// Has `copy` replace bytes with those of `source`, whose panic goes with them.
    #[inline]
    pub fn copy_with(
        &mut self,
        source: &Self,
        is_whole: bool,
        copy: impl FnOnce(&sys::Queue, &sys::Memory) -> Result<()>,
    ) -> Result<()> {
        source.expect_device(&self.device)?;
        let (session, _span) = (self.session, span!("copy"));
        session.make_room()?;
        let uses = [(&source.order, Access::Read), (&self.order, Access::Write)];
        let _turn = Turn::begin(session, uses.into_iter())?;
        if source.outcome.is_none() && self.outcome.is_none() {
            return copy(&session.queue, &self.memory);
        }
        let kept = self.outcome.iter().filter(|_| !is_whole);
        let upstream = kept.chain(&source.outcome);
        let needs = Needs::of_copy(self.device.key());
        self.outcome = session.enter(needs, upstream, |_| copy(&session.queue, &self.memory))?;
        Ok(())
    }

    #[inline]
    pub fn expect_device(&self, device: &Device) -> Result<()> {
        if self.device == *device {
            return Ok(());
        }
        Err(self.foreign_on(device))
    }

    #[cold]
    fn foreign_on(&self, device: &Device) -> Error {
        Error::ForeignBuffer {
            owner: format!("{:?}", self.device),
            device: format!("{device:?}"),
        }
    }

    /// Repeats `pattern`, whose length divides the size.
    pub fn fill(&mut self, pattern: &[u8]) -> Result<()> {
        self.fill_bytes(0..self.bytes, pattern)
    }

    /// Repeats `pattern` over `bytes`, whose ends are multiples of its length.
    pub fn fill_bytes(&mut self, bytes: Range<usize>, pattern: &[u8]) -> Result<()> {
        let is_whole = bytes.len() == self.bytes;
        self.write_with(is_whole, |queue, memory| queue.fill(memory, bytes, pattern))
    }

    /// Overwrites all bytes with those of plain elements.
    pub fn write<T: Element>(&mut self, data: &[T]) -> Result<()> {
        self.write_with(true, |queue, memory| queue.write(memory, 0, data))
    }

    /// Copies all bytes to plain elements.
    pub fn read<T: Element>(&self, out: &mut [T]) -> Result<()> {
        self.read_with(|queue| queue.read(&self.memory, 0, out))
    }

    /// All bytes, as `len` plain elements.
    pub fn to_vec<T: Element>(&self, len: usize) -> Result<Vec<T>> {
        let mut out = with_capacity(len)?;
        let all = sys::Region::line(&self.memory, 0, self.bytes);
        self.read_with(|queue| queue.read_to_end(all, len, &mut out))?;
        Ok(out)
    }

    pub fn to_bytes(&self) -> Result<Vec<u8>> {
        self.to_vec(self.bytes)
    }

    /// Runs `read`, which waits for the queue, unless the bytes carry a panic.
    #[inline]
    pub fn read_with<R>(&self, read: impl FnOnce(&sys::Queue) -> Result<R>) -> Result<R> {
        self.wait_with(Access::Read, read)
    }

    /// The same, for a command that changes them too.
    pub fn modify_with<R>(
        &mut self,
        modify: impl FnOnce(&sys::Queue, &sys::Memory) -> Result<R>,
    ) -> Result<R> {
        self.wait_with(Access::Write, |queue| modify(queue, &self.memory))
    }

    #[inline]
    fn wait_with<R>(
        &self,
        access: Access,
        command: impl FnOnce(&sys::Queue) -> Result<R>,
    ) -> Result<R> {
        let Session { queue, ledger, .. } = self.session;
        if ledger.has_output() {
            ledger.settle(queue)?;
        }
        self.outcome.as_deref().map_or(Ok(()), Outcome::check)?;
        let _turn = Turn::begin(self.session, [(&self.order, access)].into_iter())?;
        self.session.wait_with(command)
    }
}

impl Drop for Storage {
    fn drop(&mut self) {
        let kept = self.is_reusable.then(|| Kept {
            memory: self.memory.share(),
            bytes: self.counted,
            home: self.order.home(),
            away: self.order.away(),
        });
        self.session.context.pool.give_back(self.counted, kept);
    }
}

pub(super) fn is_shortage(error: &Error) -> bool {
    use ffi::{CL_MEM_OBJECT_ALLOCATION_FAILURE, CL_OUT_OF_HOST_MEMORY, CL_OUT_OF_RESOURCES};
    matches!(
        error,
        Error::Driver {
            code: CL_MEM_OBJECT_ALLOCATION_FAILURE | CL_OUT_OF_RESOURCES | CL_OUT_OF_HOST_MEMORY,
            ..
        }
    )
}

/// `Vec::with_capacity`, with an error where that aborts.
pub fn with_capacity<T>(len: usize) -> Result<Vec<T>> {
    let mut vec = Vec::new();
    match vec.try_reserve_exact(len) {
        Ok(()) => Ok(vec),
        Err(_) => Err(Error::HostOutOfMemory {
            len,
            element: type_name::<T>(),
        }),
    }
}
