//! One variant of a kernel on one device.

use std::sync::Mutex;

use ocl::ffi;
use typecl_codegen::compile::{Launch, Parameter, Plan, ScalarParameter, VariantKey};

use super::Argument;
use super::compiled::Compiled;
use crate::cache::Cache;
use crate::fault::Slots;
use crate::sys::{self, Memory, Queue, Value};
use crate::util::lock;
use crate::{Device, DeviceKind, Error, Result};

pub(crate) struct Built {
    /// Setting its arguments and queueing it are one step.
    kernel: Mutex<sys::Kernel>,
    bindings: Vec<Binding>,
    /// After so many, they are the fields of one struct.
    unpacked: usize,
    private_bytes: usize,
    local_bytes: usize,
    /// Whether each launch adds to those.
    has_sized_local: bool,
    /// The largest group that the driver vouches for.
    group_size: usize,
    pub gated: bool,
    pub prints: bool,
}

/// Where the argument for one parameter of the C comes from.
enum Binding {
    Buffer(usize),
    Start(usize),
    /// With its size.
    Scalar(ScalarParameter, usize),
    Table(Memory),
    /// A number, and the bytes for each unit of it.
    Local(ScalarParameter, usize),
    Faults,
    Record,
    Gate(usize),
    Output,
}

impl Built {
    /// Refuses what is over the device's limits before the driver sees it.
    pub fn new(compiled: &'static Compiled, device: &Device, key: VariantKey) -> Result<Self> {
        let (name, limits, queue) = (compiled.name(), device.limits(), &device.session()?.queue);
        let variant = compiled.variant(device, key)?;
        check_private_memory(name, device, variant.private_bytes, 1)?;
        check_local_memory(name, device, variant.local_bytes)?;
        let bindings = variant
            .parameters
            .iter()
            .map(|parameter| Binding::new(parameter, queue));
        let bindings = bindings.collect::<Result<Vec<_>>>()?;
        let sizes = bindings.iter().map(Binding::bytes);
        let bytes = sizes.fold(0usize, |end, size| end.next_multiple_of(size) + size);
        if bytes > limits.argument_bytes {
            return Err(Error::ArgumentsTooLarge {
                bytes,
                limit: limits.argument_bytes,
                kernel: name,
                device: device.name(),
            });
        }

        let kernel =
            Cache::get()?.build(queue, &variant.source, &variant.options, &variant.entry)?;
        let kernel = kernel.map_err(|log| Error::Build {
            log,
            kernel: name,
            device: device.name(),
        })?;
        let group_size = queue.largest_group(&kernel)?;
        Ok(Self {
            kernel: Mutex::new(kernel),
            has_sized_local: bindings.iter().any(|it| matches!(it, Binding::Local(..))),
            unpacked: bindings.len() - variant.packed,
            bindings,
            private_bytes: variant.private_bytes,
            local_bytes: variant.local_bytes,
            group_size,
            gated: variant.is_gated(),
            prints: variant.prints(),
        })
    }

    /// Counts in the local memory whose size the launch gives.
    #[inline]
    pub fn check_local_memory(
        &self,
        name: &'static str,
        device: &Device,
        launch: &Launch<'_>,
    ) -> Result<()> {
        if !self.has_sized_local {
            return Ok(());
        }
        let sizes = self
            .bindings
            .iter()
            .map(|binding| binding.local_bytes(launch));
        check_local_memory(
            name,
            device,
            sizes.fold(self.local_bytes, usize::saturating_add),
        )
    }

    /// Shrinks a group of our choice until it fits, and refuses one of the user's that would
    /// overflow a CPU driver's stack.
    pub fn fit_group(
        &self,
        name: &'static str,
        device: &Device,
        launch: &Launch<'_>,
        plan: &mut Plan,
    ) -> Result<()> {
        let shares_stack = device.kind() == DeviceKind::Cpu;
        if launch.group.is_none() {
            let on_stack = device
                .limits()
                .private_bytes
                .checked_div(self.private_bytes);
            let on_stack = on_stack.filter(|_| shares_stack).unwrap_or(usize::MAX);
            plan.shrink_group(self.group_size.min(on_stack));
        } else if shares_stack {
            check_private_memory(
                name,
                device,
                self.private_bytes,
                plan.group.iter().product(),
            )?;
        }
        Ok(())
    }

    /// Names the cause if the driver refused a group for being larger than it had vouched for.
    /// Such a group is still tried, since drivers understate the limit.
    pub fn explain(
        &self,
        error: Error,
        name: &'static str,
        device: &Device,
        group: &[usize],
    ) -> Error {
        let size = group.iter().product();
        match error {
            Error::Driver {
                code: ffi::CL_INVALID_WORK_GROUP_SIZE | ffi::CL_OUT_OF_RESOURCES,
                ..
            } if size > self.group_size => Error::GroupTooLarge {
                size,
                axis: None,
                limit: self.group_size,
                kernel: name,
                device: device.name(),
            },
            other => other,
        }
    }

    #[inline(always)]
    pub fn enqueue(
        &self,
        queue: &Queue,
        launch: &Launch<'_>,
        arguments: &[Argument<'_>],
        slots: Slots<'_>,
        [global, group]: [&[usize]; 2],
    ) -> Result<Option<sys::Event>> {
        let word = |word: u32| Value::Scalar {
            bits: word.into(),
            bytes: size_of::<u32>(),
        };
        let memory = |slot| {
            let memory = arguments.iter().filter_map(Argument::memory).nth(slot);
            memory.expect("the stub passes every buffer")
        };
        let values = self.bindings.iter().map(|binding| match binding {
            Binding::Buffer(slot) => Value::Memory(memory(*slot).0),
            Binding::Start(slot) => Value::Scalar {
                bits: memory(*slot).1 as u64,
                bytes: size_of::<u64>(),
            },
            &Binding::Scalar(scalar, bytes) => Value::Scalar {
                bits: scalar.bits(launch),
                bytes,
            },
            Binding::Table(memory) => Value::Memory(memory),
            Binding::Local(..) => Value::Local(binding.local_bytes(launch)),
            Binding::Faults => Value::Memory(slots.table),
            Binding::Record => word(slots.record),
            Binding::Gate(gate) => word(slots.gates[*gate]),
            Binding::Output => {
                Value::Memory(slots.output.expect("the variant says that it prints"))
            }
        });
        queue.launch(
            &mut lock(&self.kernel),
            (values, self.unpacked),
            global,
            group,
        )
    }
}

impl Binding {
    fn new(parameter: &Parameter, queue: &Queue) -> Result<Self> {
        Ok(match parameter {
            Parameter::Buffer(slot) => Self::Buffer(*slot),
            Parameter::Start(slot) => Self::Start(*slot),
            Parameter::Scalar(scalar) => Self::Scalar(*scalar, scalar.ty.bytes()),
            Parameter::Table(bytes) => Self::Table(queue.allocate_copy(bytes)?),
            Parameter::Local { times, bytes } => Self::Local(*times, *bytes),
            Parameter::Faults => Self::Faults,
            Parameter::Record => Self::Record,
            Parameter::Upstream(gate) => Self::Gate(*gate),
            Parameter::Prints => Self::Output,
        })
    }

    /// OpenCL has no empty local memory.
    fn local_bytes(&self, launch: &Launch<'_>) -> usize {
        match self {
            Self::Local(times, bytes) => bytes.saturating_mul(times.bits(launch).max(1) as usize),
            _ => 0,
        }
    }

    /// Its size among the arguments, which is also its alignment.
    fn bytes(&self) -> usize {
        match self {
            Self::Scalar(_, bytes) => *bytes,
            Self::Record | Self::Gate(_) => size_of::<u32>(),
            Self::Buffer(_)
            | Self::Start(_)
            | Self::Table(_)
            | Self::Local(..)
            | Self::Faults
            | Self::Output => size_of::<u64>(),
        }
    }
}

fn check_private_memory(
    kernel: &'static str,
    device: &Device,
    bytes: usize,
    items: usize,
) -> Result<()> {
    let limit = device.limits().private_bytes;
    if bytes.saturating_mul(items) <= limit {
        return Ok(());
    }
    Err(Error::PrivateMemoryTooLarge {
        bytes,
        items,
        limit,
        kernel,
        device: device.name(),
    })
}

pub(crate) fn check_local_memory(
    kernel: &'static str,
    device: &Device,
    bytes: usize,
) -> Result<()> {
    let limit = device.limits().local_bytes;
    if bytes <= limit {
        return Ok(());
    }
    Err(Error::LocalMemoryTooLarge {
        bytes,
        limit,
        kernel,
        device: device.name(),
    })
}
