//! Platforms, devices and queues.

use std::ffi::c_void;
use std::ptr::null_mut;
use std::sync::{Arc, OnceLock};

use ocl::core::{self, PlatformId};
use ocl::ffi::{self, cl_int, cl_uint};

use super::staging::Staging;
use super::{Info, ask, check, create};
use crate::{Error, Result};

/// Runs a `clGet*IDs` call, for which the status `none` means an empty list.
fn list(
    call: &'static str,
    none: cl_int,
    run: impl Fn(cl_uint, *mut *mut c_void, *mut cl_uint) -> cl_int,
) -> Result<Vec<*mut c_void>> {
    let mut count = 0;
    let code = run(0, null_mut(), &mut count);
    if code != none {
        check(call, code)?;
    }
    let mut ids = vec![null_mut(); count as usize];
    if count > 0 {
        check(call, run(count, ids.as_mut_ptr(), null_mut()))?;
    }
    ids.retain(|id| !id.is_null());
    Ok(ids)
}

/// The installed drivers.
pub fn platforms() -> Result<Vec<PlatformId>> {
    let none = ffi::CL_PLATFORM_NOT_FOUND_KHR;
    // SAFETY: `list` passes room for `capacity` ids.
    let ids = list("clGetPlatformIDs", none, |capacity, ids, count| unsafe {
        ffi::clGetPlatformIDs(capacity, ids, count)
    })?;
    // SAFETY: the loader gave these ids, and they stay valid.
    let wrap = |id| unsafe { PlatformId::from_raw(id) };
    Ok(ids.into_iter().map(wrap).collect())
}

/// The devices of one driver.
pub fn devices(platform: PlatformId) -> Result<Vec<DeviceId>> {
    let none = ffi::CL_DEVICE_NOT_FOUND;
    // SAFETY: `list` passes room for `capacity` ids.
    let ids = list("clGetDeviceIDs", none, |capacity, ids, count| unsafe {
        ffi::clGetDeviceIDs(
            platform.as_ptr(),
            ffi::CL_DEVICE_TYPE_ALL,
            capacity,
            ids,
            count,
        )
    })?;
    // SAFETY: the driver gave these ids, and those of root devices stay valid.
    let wrap = |id| unsafe { core::DeviceId::from_raw(id) };
    let devices = ids.into_iter().map(wrap);
    Ok(devices
        .map(|device| DeviceId { platform, device })
        .collect())
}

/// A device and its driver.
#[derive(Clone, Copy, PartialEq)]
pub struct DeviceId {
    platform: PlatformId,
    device: core::DeviceId,
}

impl DeviceId {
    fn of(device: core::DeviceId) -> Result<Self> {
        let platform = ask!(clGetDeviceInfo(device.as_raw(), ffi::CL_DEVICE_PLATFORM))?;
        // SAFETY: the driver gave this id, and it stays valid.
        let platform = unsafe { PlatformId::from_raw(platform.number() as usize as *mut c_void) };
        Ok(Self { platform, device })
    }

    pub fn info(self, name: ffi::cl_device_info) -> Result<Info> {
        ask!(clGetDeviceInfo(self.device.as_raw(), name))
    }

    pub fn platform_info(self, name: ffi::cl_platform_info) -> Result<Info> {
        ask!(clGetPlatformInfo(self.platform.as_ptr(), name))
    }

    pub fn to_ocl(self) -> ocl::Device {
        self.device.into()
    }
}

/// An in-order queue.
pub struct Queue {
    pub(super) device: core::DeviceId,
    pub(super) context: ocl::Context,
    pub(super) queue: ocl::Queue,
    /// Whether its events have times.
    pub(super) is_timed: bool,
    pub(super) siblings: Arc<Siblings>,
}

/// What the queues of one device in one context share.
pub(super) struct Siblings {
    /// Only a device with memory of its own gains from it.
    pub staging: Option<Staging>,
    /// A queue with nothing to wait for, which maps pinned memory.
    mapper: OnceLock<ocl::Queue>,
}

impl Queue {
    /// In a new context that holds only its device.
    pub fn new(id: DeviceId, stages: bool) -> Result<Self> {
        let properties = [
            ffi::CL_CONTEXT_PLATFORM as isize,
            id.platform.as_ptr() as isize,
            0,
        ];
        let device = id.device.as_raw();
        // SAFETY: the properties end in 0, and the list holds one device.
        let context = create("clCreateContext", |code| unsafe {
            ffi::clCreateContext(properties.as_ptr(), 1, &device, None, null_mut(), code)
        })?;
        // SAFETY: the context is new, and this is its one owner.
        let context = unsafe { core::Context::from_raw_create_ptr(context) }.into();
        let queue = open(&context, id.device, false)?;
        Ok(Self::first(id, context, queue, stages))
    }

    fn first(id: DeviceId, context: ocl::Context, queue: ocl::Queue, stages: bool) -> Self {
        Self {
            device: id.device,
            context,
            queue,
            is_timed: false,
            siblings: Arc::new(Siblings {
                staging: stages.then(Staging::default),
                mapper: OnceLock::new(),
            }),
        }
    }

    /// Another queue of the same device and context.
    pub fn sibling(&self, is_timed: bool) -> Result<Self> {
        Ok(self.beside(open(&self.context, self.device, is_timed)?, is_timed))
    }

    fn beside(&self, queue: ocl::Queue, is_timed: bool) -> Self {
        Self {
            device: self.device,
            context: self.context.clone(),
            queue,
            is_timed,
            siblings: self.siblings.clone(),
        }
    }

    /// `other` as a sibling, if it has the same device and context.
    pub fn adopt_sibling(&self, other: &ForeignQueue) -> Option<Self> {
        (self.device == other.device.device && self.context.as_ptr() == other.context.as_ptr())
            .then(|| self.beside(other.queue.clone(), false))
    }

    /// Where a part of a buffer can start, in bytes.
    pub fn buffer_alignment(&self) -> Result<usize> {
        let bits = DeviceId::of(self.device)?.info(ffi::CL_DEVICE_MEM_BASE_ADDR_ALIGN)?;
        Ok(bits.number() as usize / 8)
    }

    pub(super) fn mapper(&self) -> Result<ocl::Queue> {
        if let Some(mapper) = self.siblings.mapper.get() {
            return Ok(mapper.clone());
        }
        let mapper = open(&self.context, self.device, false)?;
        Ok(self.siblings.mapper.get_or_init(|| mapper).clone())
    }

    #[inline]
    pub(super) fn address(&self) -> usize {
        self.queue.as_ptr().addr()
    }

    pub fn as_ocl(&self) -> &ocl::Queue {
        &self.queue
    }

    /// Sends every command so far to the device.
    pub fn flush(&self) -> Result<()> {
        // SAFETY: `self` keeps the queue alive.
        check("clFlush", unsafe { ffi::clFlush(self.queue.as_ptr()) })
    }

    /// Waits for every command so far.
    pub fn finish(&self) -> Result<()> {
        // SAFETY: `self` keeps the queue alive.
        check("clFinish", unsafe { ffi::clFinish(self.queue.as_ptr()) })
    }
}

/// A queue that ocl made.
pub struct ForeignQueue {
    pub device: DeviceId,
    pub is_in_order: bool,
    context: ocl::Context,
    queue: ocl::Queue,
}

impl ForeignQueue {
    pub fn new(queue: &ocl::Queue) -> Result<Self> {
        const CALL: &str = "clGetCommandQueueInfo";
        let failed = |error: core::Error| ocl_error(CALL, &error.into());
        let properties = ask!(clGetCommandQueueInfo(
            queue.as_ptr(),
            ffi::CL_QUEUE_PROPERTIES
        ))?;
        Ok(Self {
            device: DeviceId::of(queue.as_core().device().map_err(failed)?)?,
            is_in_order: properties.number() & ffi::CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE == 0,
            context: queue.as_core().context().map_err(failed)?.into(),
            queue: queue.clone(),
        })
    }

    /// As the first of its context.
    pub fn adopt(self, stages: bool) -> Queue {
        Queue::first(self.device, self.context, self.queue, stages)
    }
}

/// There is no other way to make an `ocl::Queue`.
fn open(context: &ocl::Context, device: core::DeviceId, is_timed: bool) -> Result<ocl::Queue> {
    let properties = is_timed.then_some(ocl::flags::QUEUE_PROFILING_ENABLE);
    let queue = ocl::Queue::new(context, device.into(), properties);
    queue.map_err(|error| ocl_error("clCreateCommandQueue", &error))
}

pub(super) fn ocl_error(call: &'static str, error: &ocl::Error) -> Error {
    let code = error
        .api_status()
        .map_or(ffi::CL_INVALID_VALUE, |it| it as i32);
    Error::Driver { call, code }
}
