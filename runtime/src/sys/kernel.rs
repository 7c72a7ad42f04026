//! Building and running kernels.

use std::ffi::CString;
use std::ptr::{null, null_mut};

use ocl::{core, ffi};
use typecl_codegen::compile::MOST_PACKED;

use super::{Event, Info, Memory, Queue, ask, check, create};
use crate::{Error, Result};

/// A kernel object. It keeps its program alive, but not its arguments.
///
/// It holds that program's handle, since Intel's driver forgets one that only a kernel keeps.
pub struct Kernel(pub(super) core::Kernel, Arguments, pub(super) core::Program);

/// What the driver has as a kernel's arguments. Those that stay the same are not set again.
#[derive(Default)]
struct Arguments {
    /// The size of each that is known, and its number or address.
    values: Vec<Option<(usize, u64)>>,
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

pub(super) fn create_kernel(program: &core::Program, name: &str) -> Result<core::Kernel> {
    let name = c_string(name)?;
    // SAFETY: the name ends in a NUL.
    let kernel = create("clCreateKernel", |code| unsafe {
        ffi::clCreateKernel(program.as_ptr(), name.as_ptr(), code)
    })?;
    // SAFETY: the kernel is new, and this is its one owner.
    Ok(unsafe { core::Kernel::from_raw_create_ptr(kernel) })
}

impl Arguments {
    /// Tells the driver of the values from the first `unpacked` on, which are fields of one struct.
    #[inline(never)]
    fn set_struct(&self, kernel: ffi::cl_kernel, unpacked: usize) -> Result<()> {
        let (mut data, mut end) = ([0; 8 * MOST_PACKED], 0);
        for &(bytes, bits) in self.values[unpacked..].iter().flatten() {
            data[end..end + bytes].copy_from_slice(low(&bits.to_ne_bytes(), bytes));
            end += bytes;
        }
        // The widest field comes first.
        let size = end.next_multiple_of(self.values[unpacked].map_or(1, |it| it.0));
        set_argument(kernel, unpacked, size, Some(&data))
    }
}

/// The low `bytes` bytes of a number.
fn low(all: &[u8; 8], bytes: usize) -> &[u8] {
    match cfg!(target_endian = "big") {
        true => &all[8 - bytes..],
        false => &all[..bytes],
    }
}

/// Without `data` it is local memory. No other thread uses the kernel meanwhile.
#[inline(never)]
fn set_argument(
    kernel: ffi::cl_kernel,
    index: usize,
    bytes: usize,
    data: Option<&[u8]>,
) -> Result<()> {
    let data = data.map_or(null(), |it| it[..bytes].as_ptr().cast());
    // SAFETY: `data` points to that many bytes, or asks for local memory.
    check("clSetKernelArg", unsafe {
        ffi::clSetKernelArg(kernel, index as u32, bytes, data)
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
        let options = c_string(options)?;
        let (program, device) = (owner.as_ptr(), self.device.as_raw());
        // SAFETY: the list holds one device, and without a callback the call blocks.
        let code =
            unsafe { ffi::clBuildProgram(program, 1, &device, options.as_ptr(), None, null_mut()) };
        if matches!(
            code,
            ffi::CL_BUILD_PROGRAM_FAILURE | ffi::CL_INVALID_BUILD_OPTIONS
        ) {
            let log = ask!(clGetProgramBuildInfo(
                program,
                device,
                ffi::CL_PROGRAM_BUILD_LOG
            ))?;
            return Ok(Err(log.text()));
        }
        check("clBuildProgram", code)?;

        let kernel = create_kernel(&owner, entry)?;
        Ok(Ok(Kernel(kernel, Arguments::default(), owner)))
    }

    /// The largest group that the driver vouches for.
    pub fn largest_group(&self, kernel: &Kernel) -> Result<usize> {
        let size = self.kernel_info(&kernel.0, ffi::CL_KERNEL_WORK_GROUP_SIZE)?;
        Ok(size.number() as usize)
    }

    pub(super) fn kernel_info(
        &self,
        kernel: &core::Kernel,
        name: ffi::cl_kernel_work_group_info,
    ) -> Result<Info> {
        ask!(clGetKernelWorkGroupInfo(
            kernel.as_ptr(),
            self.device.as_raw(),
            name
        ))
    }

    /// Queues `kernel` over `global` work items in groups of `group`. The arguments after the
    /// first `unpacked` are the fields of one struct.
    ///
    /// The caller answers for what the kernel does: it must be a variant from typecl's compiler,
    /// with the arguments and sizes of a launch that its plan is valid for.
    #[inline(always)]
    pub fn launch<'a>(
        &self,
        kernel: &mut Kernel,
        (arguments, unpacked): (impl Iterator<Item = Value<'a>>, usize),
        global: &[usize],
        group: &[usize],
    ) -> Result<Option<Event>> {
        let (set, kernel) = (&mut kernel.1, kernel.0.as_ptr());
        let (releases, mut has_new_field) = (Memory::releases(), false);
        if std::mem::replace(&mut set.releases, releases) != releases {
            set.values.clear();
        }
        for (index, value) in arguments.enumerate() {
            let (bytes, bits) = match value {
                Value::Memory(Memory(memory)) => {
                    (size_of_val(memory), Some(memory.expose_provenance() as u64))
                }
                Value::Local(bytes) => (bytes, None),
                Value::Scalar { bits, bytes } => (bytes, Some(bits)),
            };
            let known = Some((bytes, bits.unwrap_or(0)));
            if set.values.get(index) != Some(&known) {
                set.values.resize(set.values.len().max(index + 1), None);
                set.values[index] = known;
                has_new_field |= index >= unpacked;
                if index < unpacked {
                    let all = bits.map(u64::to_ne_bytes);
                    set_argument(kernel, index, bytes, all.as_ref().map(|it| low(it, bytes)))
                        .inspect_err(|_| set.values.clear())?;
                }
            }
        }
        if has_new_field {
            (set.set_struct(kernel, unpacked)).inspect_err(|_| set.values.clear())?;
        }
        // SAFETY: generated code stays inside its buffers, which the driver keeps until it has run.
        unsafe { self.run(kernel, None, global, Some(group)) }
    }

    /// Queues a kernel whose arguments are set. The caller answers for what it does.
    #[inline(always)]
    pub(super) unsafe fn run(
        &self,
        kernel: ffi::cl_kernel,
        offset: Option<&[usize]>,
        global: &[usize],
        group: Option<&[usize]>,
    ) -> Result<Option<Event>> {
        let (queue, axes) = (self.queue.as_ptr(), global.len() as u32);
        let [offset, global, group] = [offset, Some(global), group].map(|sizes| {
            assert!(sizes.is_none_or(|it| it.len() == global.len()));
            sizes.map_or(null(), <[_]>::as_ptr)
        });
        // SAFETY: each size has `axes` entries, and the caller answers for the rest.
        self.timed("clEnqueueNDRangeKernel", |event| unsafe {
            ffi::clEnqueueNDRangeKernel(
                queue,
                kernel,
                axes,
                offset,
                global,
                group,
                0,
                null(),
                event,
            )
        })
    }
}
