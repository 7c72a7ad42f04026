//! [`Error`], and the details that its variants hold.

use std::fmt;

use ocl::core::Status;
pub use typecl_codegen::Error as CompileError;
pub use typecl_codegen::compile::{Race, Unsupported};
pub use typecl_codegen::ir::Position;

use crate::Panic;
pub use crate::dims::{RegionError, Side};
pub use crate::external::ExternError;
use crate::image::ImageError;

/// The result of anything in typecl that can fail.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a call failed. `Debug` gives the same text as `Display`, so that `main` can return it.
#[derive(Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A work item panicked.
    #[error(transparent)]
    Panic(Panic),

    /// The OpenCL loader knows no driver that has a usable device.
    #[error(
        "no OpenCL device was found: install your GPU's OpenCL driver, or PoCL to run on the CPU \
         (`apt install pocl-opencl-icd`, `dnf install pocl` or `pacman -S pocl`)"
    )]
    NoDevice,

    /// The only device, or that of an ocl queue, cannot run typecl's kernels.
    #[error(
        "{device} cannot be used, since it {reason}: install another OpenCL driver, such as PoCL"
    )]
    UnusableDevice {
        /// The device's name.
        device: String,
        /// What it lacks.
        reason: &'static str,
    },

    /// `TYPECL_DEVICE`, or the text given to [`Device::find`](crate::Device::find), fits no device.
    #[error(
        "no OpenCL device matches {selector:?}: TYPECL_DEVICE takes `gpu`, `cpu`, an index or part \
         of a name, and the devices are {}",
        devices.join(", ")
    )]
    NoMatchingDevice {
        /// The text that was given.
        selector: String,
        /// The index and name of each device.
        devices: Vec<String>,
    },

    /// An environment variable has a value that typecl cannot use.
    #[error("{name} is {value:?}, but must be {expected}")]
    Setting {
        /// The variable.
        name: &'static str,
        /// Its value.
        value: String,
        /// What it may be.
        expected: &'static str,
    },

    /// An extent or offset is negative, or too large for memory.
    #[error(
        "{value} is no size for axis {}: it must lie in 0..={}{}",
        axis_name(*axis),
        isize::MAX,
        if *value < 0 { " (an integer without a suffix is an `i32`: write `1usize << 31`)" } else { "" }
    )]
    ExtentOutOfRange {
        /// The axis, from 0 for x.
        axis: usize,
        /// The extent or offset.
        value: i128,
    },

    /// The product of some extents is too large for memory.
    #[error(
        "the product of the extents {extents:?} is over the limit of {}",
        isize::MAX
    )]
    ExtentsOverflow {
        /// The extent of each axis.
        extents: Vec<usize>,
    },

    /// An `ocl::SpatialDims` has the wrong number of dimensions. `Unspecified` has none.
    #[error("expected {expected} dimensions, but the `SpatialDims` has {found}")]
    DimensionCount {
        /// The dimensions of the type.
        expected: usize,
        /// Those of the `SpatialDims`.
        found: usize,
    },

    /// A slice or a shape has not as many elements as the buffer or array that it goes with.
    #[error("expected {expected} elements, but got {found}: the two lengths must be equal")]
    LengthMismatch {
        /// The length of the buffer or array.
        expected: usize,
        /// The length that was given.
        found: usize,
    },

    /// A transfer or a view does not lie inside its buffer, image or slice.
    #[error(transparent)]
    Region(#[from] RegionError),

    /// An image's description breaks a rule of OpenCL's, or a limit of the device.
    #[error(transparent)]
    Image(#[from] ImageError),

    /// A buffer is larger than the device allows one to be.
    #[error(
        "a buffer of {bytes} bytes is over {device}'s limit of {limit} bytes for one allocation: \
         split the data over several buffers"
    )]
    AllocationTooLarge {
        /// The size that was asked for.
        bytes: u128,
        /// [`Limits::allocation_bytes`](crate::Limits::allocation_bytes).
        limit: u64,
        /// The device's name.
        device: &'static str,
    },

    /// The device has no room for another buffer or image. It goes on working.
    #[error(
        "{device} has no room for {bytes} more bytes: buffers and images hold {used} of its \
         {limit} bytes. Drop some, or work in smaller parts"
    )]
    OutOfMemory {
        /// The size that was asked for.
        bytes: usize,
        /// The bytes that buffers and images hold.
        used: u64,
        /// [`Limits::memory_bytes`](crate::Limits::memory_bytes).
        limit: u64,
        /// The device's name.
        device: &'static str,
    },

    /// Memory that is shared as it is was asked to hold a type that is packed for the device.
    #[error(
        "`{element}` is not laid out on a device as on the host, so its memory cannot be shared: \
         use numbers, vectors, arrays of them, or `repr(C)` structs of them without padding"
    )]
    NotPlain {
        /// The name of the element type.
        element: &'static str,
    },

    /// The host has no room for pinned memory, or for a copy of a buffer.
    #[error("the host is out of memory for {len} elements of `{element}`")]
    HostOutOfMemory {
        /// The number of elements.
        len: usize,
        /// The name of the element type.
        element: &'static str,
    },

    /// [`Device::zeros`](crate::Device::zeros) was asked for a type that zero bits are no value of.
    #[error("zero bits are no value of `{element}`: upload the values instead")]
    NoZeroValue {
        /// The name of the element type.
        element: &'static str,
    },

    /// A buffer holds bits that are no value of its type.
    #[error(
        "element {index} of the buffer is no valid `{element}`: make sure that only one work item \
         writes it"
    )]
    InvalidElement {
        /// Its place among the elements that were read.
        index: usize,
        /// The name of the element type.
        element: &'static str,
    },

    /// A launch or a copy was given a buffer or an image that lives on another device.
    #[error(
        "a buffer or image of device {owner} was used on device {device}: read it, and upload it \
         to that device"
    )]
    ForeignBuffer {
        /// The device that holds it.
        owner: String,
        /// The device that it was used on.
        device: String,
    },

    /// A group size is 0 on some axis.
    #[error("group size {group:?} is empty: each axis needs at least 1 work item")]
    EmptyGroup {
        /// The size on each axis.
        group: Vec<usize>,
    },

    /// A group has more work items, in all or on one axis, than the device can run of this kernel.
    #[error(
        "group size {size}{} is over {device}'s limit of {limit} for kernel `{kernel}`: use a \
         smaller group, or set none",
        axis.map_or(String::new(), |axis| format!(" on axis {}", axis_name(axis)))
    )]
    GroupTooLarge {
        /// The work items in all, or on `axis`.
        size: usize,
        /// The axis, if the limit is that of one.
        axis: Option<usize>,
        /// The most work items.
        limit: usize,
        /// The kernel's name.
        kernel: &'static str,
        /// The device's name.
        device: &'static str,
    },

    /// A launch has another group size than its kernel states, or none for a kernel that needs one.
    #[error("kernel `{kernel}` {}", match stated {
        Some(size) => format!("has groups of {size:?}, so its launch cannot set another size"),
        None => "uses its work group, so give that a size: `#[kernel(group = …)]` or `Grid::with_group`".into(),
    })]
    WrongGroup {
        /// The size that the kernel states, if it does.
        stated: Option<Vec<usize>>,
        /// The kernel's name.
        kernel: &'static str,
    },

    /// The grid of a kernel with barriers is not made of whole groups.
    #[error(
        "kernel `{kernel}` has barriers, collectives or local memory, so its groups must be whole, \
         but {extent} on axis {} is no multiple of {group}: launch over `next_multiple_of({group})` \
         and guard the accesses",
        axis_name(*axis)
    )]
    PartialGroup {
        /// The axis, from 0 for x.
        axis: usize,
        /// The grid's extent on that axis.
        extent: usize,
        /// The group's.
        group: usize,
        /// The kernel's name.
        kernel: &'static str,
    },

    /// A group needs more local memory than the device has.
    #[error(
        "kernel `{kernel}` needs {bytes} bytes of local memory, over {device}'s limit of {limit}: \
         use smaller tiles or groups"
    )]
    LocalMemoryTooLarge {
        /// What a group needs.
        bytes: usize,
        /// [`Limits::local_bytes`](crate::Limits::local_bytes).
        limit: usize,
        /// The kernel's name.
        kernel: &'static str,
        /// The device's name.
        device: &'static str,
    },

    /// Two work items of the launch would be certain to race, so it did not run.
    #[error("kernel `{kernel}` would race: {race}")]
    Race {
        /// The two accesses.
        race: Box<Race>,
        /// The kernel's name.
        kernel: &'static str,
    },

    /// The arguments of a kernel take more room than the device has for them.
    #[error(
        "the arguments of kernel `{kernel}` take {bytes} bytes, over {device}'s limit of {limit}: \
         pass large values in a buffer"
    )]
    ArgumentsTooLarge {
        /// What the arguments take.
        bytes: usize,
        /// [`Limits::argument_bytes`](crate::Limits::argument_bytes).
        limit: usize,
        /// The kernel's name.
        kernel: &'static str,
        /// The device's name.
        device: &'static str,
    },

    /// The arrays of `items` work items, which share a stack, do not fit on it.
    #[error(
        "kernel `{kernel}` needs {items} × {bytes} bytes of private memory, over {device}'s limit \
         of {limit}: {}",
        if *items > 1 { "use a smaller group, or set none" } else { "keep large arrays in a buffer" }
    )]
    PrivateMemoryTooLarge {
        /// What one work item needs.
        bytes: usize,
        /// How many share the stack.
        items: usize,
        /// [`Limits::private_bytes`](crate::Limits::private_bytes).
        limit: usize,
        /// The kernel's name.
        kernel: &'static str,
        /// The device's name.
        device: &'static str,
    },

    /// The device cannot give Rust's results for this kernel.
    #[error("kernel `{kernel}` cannot run: {device} {reason}")]
    Unsupported {
        /// What the device lacks.
        reason: Unsupported,
        /// The kernel's name.
        kernel: &'static str,
        /// The device's name.
        device: &'static str,
    },

    /// The kernel does something that rustc could not refuse, such as mutual recursion.
    #[error(transparent)]
    Compile(#[from] CompileError),

    /// The driver refused the generated OpenCL C.
    #[error(
        "{device} could not build kernel `{kernel}`. This is a bug in typecl: please report it \
         with the kernel and this log.\n{log}"
    )]
    Build {
        /// The driver's build log.
        log: String,
        /// The kernel's name.
        kernel: &'static str,
        /// The device's name.
        device: &'static str,
    },

    /// A kernel that is written in OpenCL C does not build, or does not fit its signature or launch.
    #[error("kernel `{kernel}` cannot run: {error}")]
    Extern {
        /// The kernel's name.
        kernel: &'static str,
        /// What went wrong.
        error: Box<ExternError>,
    },

    /// A queue, a buffer or an image cannot pass between ocl and typecl.
    #[error("the {object} cannot be shared with ocl: {reason}")]
    Unshareable {
        /// `queue`, `buffer` or `image`.
        object: &'static str,
        /// What stands in the way.
        reason: &'static str,
    },

    /// typecl's compiler failed.
    #[error("typecl could not compile a kernel: {reason}")]
    Internal {
        /// The compiler's message.
        reason: String,
    },

    /// An OpenCL call returned an error code.
    #[error("{call} failed with {}", status_text(*code))]
    Driver {
        /// The name of the function.
        call: &'static str,
        /// Its status code.
        code: i32,
    },
}

impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

pub(crate) fn axis_name(axis: usize) -> &'static str {
    ["x", "y", "z"].get(axis).unwrap_or(&"?")
}

fn status_text(code: i32) -> String {
    use Status::*;
    const OUT_OF_MEMORY: &str = ": memory ran out, so use fewer or smaller buffers and arrays";
    let known = [
        (CL_MEM_OBJECT_ALLOCATION_FAILURE, OUT_OF_MEMORY),
        (CL_OUT_OF_HOST_MEMORY, OUT_OF_MEMORY),
        (
            CL_OUT_OF_RESOURCES,
            ": the device ran out of memory, or was reset",
        ),
        (
            CL_DEVICE_NOT_AVAILABLE,
            ": another program may be holding the device",
        ),
    ];
    match known.into_iter().find(|(status, _)| *status as i32 == code) {
        Some((status, advice)) => format!("{status:?}{advice}"),
        None => format!("OpenCL error {code}"),
    }
}
