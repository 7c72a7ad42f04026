//! Building and running kernels.

use std::ffi::CString;
use std::ptr::{null, null_mut};

use ocl::{core, ffi};

use super::{Event, Info, Memory, Queue, check, create};
use crate::{Error, Result};

/// A kernel object. It keeps its program alive, but not its arguments.
///
/// It holds that program's handle, since Intel's driver forgets one that only a kernel keeps.
pub struct Kernel(pub(super) core::Kernel, Arguments, pub(super) core::Program);

/// What the driver has as a kernel's arguments. Those that stay the same are not set again.
#[derive(Default)]
struct Arguments {
    /// A number, a size or an address, if it is known.
    bits: Vec<Option<u64>>,
    /// A new memory object can take the address of one that was released.
    releases: u64,
}

/// The argument of one parameter of a kernel.
pub enum Value<'a> {
    Memory(&'a Memory),
    /// This many bytes of local memory.
    Local(usize),
    /// The low `bytes` bytes of `bits`.
    Scalar {
        bits: u64,
        bytes: usize,
    },
}

fn c_string(text: &str) -> Result<CString> {
    CString::new(text).map_err(|error| Error::Internal {
        reason: error.to_string(),
    })
}

impl Queue {
    /// Builds `source` and returns its kernel `entry`, or else the driver's log.
    pub fn build(
        &self,
        source: &str,
        options: &str,
        entry: &str,
    ) -> Result<Result<Kernel, String>> {
        let source = c_string(source)?;
        let context = self.context.as_ptr();
        // SAFETY: the list holds one string, which ends in a NUL.
        let program = create("clCreateProgramWithSource", |code| unsafe {
            ffi::clCreateProgramWithSource(context, 1, &source.as_ptr(), null(), code)
        })?;
        // SAFETY: the program is new, and this is its one owner.
        self.finish_build(
            unsafe { core::Program::from_raw_create_ptr(program) },
            options,
            entry,
        )
    }

    pub(super) fn finish_build(
        &self,
        owner: core::Program,
        options: &str,
        entry: &str,
    ) -> Result<Result<Kernel, String>> {
        let (options, entry) = (c_string(options)?, c_string(entry)?);
        let (program, device) = (owner.as_ptr(), self.device.as_raw());
        // SAFETY: the list holds one device, and without a callback the call blocks.
        let code =
            unsafe { ffi::clBuildProgram(program, 1, &device, options.as_ptr(), None, null_mut()) };
        if matches!(
            code,
            ffi::CL_BUILD_PROGRAM_FAILURE | ffi::CL_INVALID_BUILD_OPTIONS
        ) {
            // SAFETY: `query` passes room for `capacity` bytes.
            let log = Info::query("clGetProgramBuildInfo", |capacity, value, size| unsafe {
                ffi::clGetProgramBuildInfo(
                    program,
                    device,
                    ffi::CL_PROGRAM_BUILD_LOG,
                    capacity,
                    value,
                    size,
                )
            })?;
            return Ok(Err(log.text()));
        }
        check("clBuildProgram", code)?;

        // SAFETY: the name ends in a NUL.
        let kernel = create("clCreateKernel", |code| unsafe {
            ffi::clCreateKernel(owner.as_ptr(), entry.as_ptr(), code)
        })?;
        // SAFETY: the kernel is new, and this is its one owner.
        let kernel = unsafe { core::Kernel::from_raw_create_ptr(kernel) };
        Ok(Ok(Kernel(kernel, Arguments::default(), owner)))
    }

    pub fn kernel_info(
        &self,
        kernel: &Kernel,
        name: ffi::cl_kernel_work_group_info,
    ) -> Result<Info> {
        let (kernel, device) = (kernel.0.as_ptr(), self.device.as_raw());
        // SAFETY: `query` passes room for `capacity` bytes.
        Info::query("clGetKernelWorkGroupInfo", |capacity, value, size| unsafe {
            ffi::clGetKernelWorkGroupInfo(kernel, device, name, capacity, value, size)
        })
    }

    /// Queues `kernel` over `global` work items in groups of `group`.
    ///
    /// The caller answers for what the kernel does: it must be a variant from typecl's compiler,
    /// with the arguments and sizes of a launch that its plan is valid for.
    pub fn launch<'a>(
        &self,
        kernel: &mut Kernel,
        arguments: impl Iterator<Item = Value<'a>>,
        global: &[usize],
        group: &[usize],
    ) -> Result<Option<Event>> {
        let (queue, set, kernel) = (self.queue.as_ptr(), &mut kernel.1, kernel.0.as_ptr());
        let releases = Memory::releases();
        if std::mem::replace(&mut set.releases, releases) != releases {
            set.bits.clear();
        }
        for (index, value) in arguments.enumerate() {
            let bits = Some(match value {
                Value::Memory(memory) => memory.0.addr() as u64,
                Value::Local(bytes) => bytes as u64,
                Value::Scalar { bits, .. } => bits,
            });
            if index == set.bits.len() {
                set.bits.push(None);
            }
            if set.bits[index] == bits {
                continue;
            }
            set.bits[index] = None;
            let (size, data) = match &value {
                Value::Memory(memory) => (size_of::<ffi::cl_mem>(), (&raw const memory.0).cast()),
                Value::Local(bytes) => (*bytes, null()),
                Value::Scalar { bits, bytes } => {
                    let unused = 8usize.checked_sub(*bytes).expect("a scalar fits 64 bits");
                    let skip = if cfg!(target_endian = "big") {
                        unused
                    } else {
                        0
                    };
                    (
                        *bytes,
                        std::ptr::from_ref(bits).wrapping_byte_add(skip).cast(),
                    )
                }
            };
            // SAFETY: `data` points to `size` bytes or asks for local memory, and `&mut` keeps other threads off the kernel.
            check("clSetKernelArg", unsafe {
                ffi::clSetKernelArg(kernel, index as u32, size, data)
            })?;
            set.bits[index] = bits;
        }
        assert_eq!(global.len(), group.len());
        let (axes, global, group) = (global.len() as u32, global.as_ptr(), group.as_ptr());
        // SAFETY: both sizes have `axes` entries. Generated code stays inside its buffers, and the
        // driver keeps those alive until it has run.
        self.timed("clEnqueueNDRangeKernel", |event| unsafe {
            ffi::clEnqueueNDRangeKernel(
                queue,
                kernel,
                axes,
                null(),
                global,
                group,
                0,
                null(),
                event,
            )
        })
    }
}
