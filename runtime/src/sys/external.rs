//! Kernels that typecl did not write.

use std::ffi::c_void;
use std::marker::PhantomData;
use std::ptr::null;

use ocl::{core, ffi};

use super::kernel::create_kernel;
use super::{Event, Kernel, Memory, Queue, ask, check};
use crate::Result;

pub struct ExternalKernel(core::Kernel);

/// What the driver says of one parameter.
pub struct ParameterInfo {
    pub type_name: String,
    pub address_space: u32,
    pub access: u32,
}

/// The bytes of a value with its padding, which only a driver may look at.
#[derive(Clone, Copy)]
pub struct RawBytes<'a>(*const c_void, usize, PhantomData<&'a ()>);

impl<'a> RawBytes<'a> {
    pub fn of<T: ?Sized>(value: &'a T) -> Self {
        Self(
            std::ptr::from_ref(value).cast(),
            size_of_val(value),
            PhantomData,
        )
    }
}

pub enum ExternalValue<'a> {
    Bytes(RawBytes<'a>),
    Memory(&'a Memory),
    Part(Memory),
    /// This many bytes of local memory.
    Local(usize),
    Sampler(&'a ocl::Sampler),
}

impl Kernel {
    /// The kernel `name` of the same program.
    pub fn sibling(&self, name: &str) -> Result<ExternalKernel> {
        create_kernel(&self.2, name).map(ExternalKernel)
    }
}

impl ExternalKernel {
    pub fn arity(&self) -> Result<usize> {
        let count = ask!(clGetKernelInfo(self.0.as_ptr(), ffi::CL_KERNEL_NUM_ARGS))?;
        Ok(count.number() as usize)
    }

    /// Its program was built from source with `-cl-kernel-arg-info`.
    pub fn parameter(&self, index: usize) -> Result<ParameterInfo> {
        let ask = |name| ask!(clGetKernelArgInfo(self.0.as_ptr(), index as u32, name));
        Ok(ParameterInfo {
            type_name: ask(ffi::CL_KERNEL_ARG_TYPE_NAME)?.text(),
            address_space: ask(ffi::CL_KERNEL_ARG_ADDRESS_QUALIFIER)?.number() as u32,
            access: ask(ffi::CL_KERNEL_ARG_ACCESS_QUALIFIER)?.number() as u32,
        })
    }
}

impl Queue {
    /// The group that a kernel requires or else zeros, and the bytes of its own local memory.
    pub fn external_needs(&self, kernel: &ExternalKernel) -> Result<([usize; 3], usize)> {
        let ask = |name| self.kernel_info(&kernel.0, name);
        let group = ask(ffi::CL_KERNEL_COMPILE_WORK_GROUP_SIZE)?;
        let mut group = group.sizes();
        Ok((
            std::array::from_fn(|_| group.next().unwrap_or(0)),
            ask(ffi::CL_KERNEL_LOCAL_MEM_SIZE)?.number() as usize,
        ))
    }

    /// Queues `kernel` over a grid.
    ///
    /// The caller answers for what the kernel does, that each value has its parameter's kind, and
    /// that no other thread uses the kernel meanwhile.
    pub fn launch_external<'a>(
        &self,
        kernel: &ExternalKernel,
        values: impl Iterator<Item = Result<ExternalValue<'a>>>,
        [offset, global]: [&[usize]; 2],
        group: Option<&[usize]>,
    ) -> Result<Option<Event>> {
        let kernel = kernel.0.as_ptr();
        // A kernel does not keep its arguments alive until it is queued.
        let mut parts = Vec::new();
        for (index, value) in (0..).zip(values) {
            let handle;
            let RawBytes(data, size, _) = match value? {
                ExternalValue::Bytes(bytes) => bytes,
                ExternalValue::Memory(memory) => RawBytes::of(&memory.0),
                ExternalValue::Part(memory) => RawBytes::of(&parts.push_mut(memory).0),
                ExternalValue::Local(bytes) => RawBytes(null(), bytes, PhantomData),
                ExternalValue::Sampler(sampler) => {
                    // SAFETY: the handle is used while `sampler` lives.
                    handle = unsafe { sampler.as_ptr() };
                    RawBytes::of(&handle)
                }
            };
            // SAFETY: `data` points to `size` bytes, or asks for local memory.
            check("clSetKernelArg", unsafe {
                ffi::clSetKernelArg(kernel, index, size, data)
            })?;
        }
        // SAFETY: the caller answers for the kernel.
        unsafe { self.run(kernel, Some(offset), global, group) }
    }
}
