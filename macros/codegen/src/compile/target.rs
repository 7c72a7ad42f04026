/// What the compiler needs to know of a device.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Target {
    /// Whether it is a CPU, which runs the work items of a group as a loop.
    pub is_cpu: bool,
    /// Whether `CL_DEVICE_DOUBLE_FP_CONFIG` is not 0.
    pub has_f64: bool,
    /// Whether `CL_DEVICE_SINGLE_FP_CONFIG` has `CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT`.
    pub has_exact_divide_sqrt: bool,
    /// Whether `CL_DEVICE_SINGLE_FP_CONFIG` has `CL_FP_DENORM`.
    pub has_subnormals: bool,
    /// Whether it has `cl_khr_int64_base_atomics` and `cl_khr_int64_extended_atomics`.
    pub has_long_atomics: bool,
    /// Its function that shuffles within its own sub-groups, if it has one.
    pub shuffle: Option<&'static str>,
    /// Whether its driver miscompiles barriers under conditions, as PoCL does.
    pub needs_plain_barriers: bool,
    /// Whether its driver may repeat a load after a barrier in place of keeping the value, as
    /// PoCL 7 does.
    pub repeats_loads: bool,
    /// Whether its driver may be built on LLVM 15, which vectorises some loops wrongly.
    pub may_miscount: bool,
    /// Whether a `volatile` load is a relaxed atomic one.
    pub loads_atomically: bool,
    /// Whether a kernel takes its numbers as one struct.
    pub packs_numbers: bool,
    /// What it has beyond OpenCL C 1.2.
    pub vendor: Vendor,
    /// Whether it has `cl_khr_3d_image_writes`.
    pub writes_3d_images: bool,
    /// `CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE`.
    pub constant_bytes: usize,
    /// `CL_DEVICE_MAX_WORK_GROUP_SIZE`.
    pub group_size: usize,
    /// `CL_DEVICE_MAX_WORK_ITEM_SIZES`.
    pub group_extents: [usize; 3],
    /// `CL_DEVICE_MAX_COMPUTE_UNITS`.
    pub compute_units: usize,
}

/// How a device fences, shuffles and adds floats atomically.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Vendor {
    /// By inline PTX.
    Nvidia,
    /// Its memory is coherent, so OpenCL 1.2's fence is enough.
    Cpu,
    /// By OpenCL C 2.0's fence.
    OpenCl2,
    /// It has no fence for the whole device.
    #[default]
    Other,
}

impl Target {
    /// No device in particular: a GPU that lacks nothing.
    pub const GENERIC: Self = Self {
        is_cpu: false,
        has_f64: true,
        has_exact_divide_sqrt: true,
        has_subnormals: true,
        has_long_atomics: true,
        shuffle: None,
        needs_plain_barriers: false,
        may_miscount: false,
        repeats_loads: false,
        loads_atomically: false,
        packs_numbers: false,
        vendor: Vendor::Cpu,
        writes_3d_images: true,
        constant_bytes: 64 * 1024,
        group_size: 256,
        group_extents: [256, 256, 64],
        compute_units: 1,
    };
}

/// Why a device cannot give Rust's results for a kernel. The text follows the device's name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Unsupported {
    /// The kernel computes with `f64`.
    #[error("has no `f64`; use `f32`, or another device")]
    F64,
    /// The kernel has 64-bit atomics.
    #[error("has no 64-bit atomics; use 32-bit ones, or another device")]
    LongAtomics,
    /// The kernel has a fence, or an atomic that is not relaxed.
    #[error("cannot order memory between work groups; use `Ordering::Relaxed`, or another device")]
    Fences,
    /// The kernel computes with `f32`.
    #[error(
        "flushes subnormal `f32` numbers to zero, which Rust does not; \
         accept that with `#[kernel(fast_math)]`, or use another device"
    )]
    Subnormals,
    /// The kernel divides `f32` numbers or takes their square root.
    #[error(
        "cannot round `f32` division and `sqrt` as Rust does; \
         accept that with `#[kernel(fast_math)]`, or use another device"
    )]
    DivideSqrt,
    /// The kernel writes to a 3-D image.
    #[error("cannot write to a 3-D image; write to a `Layered` one, or to a buffer and copy that")]
    VolumeWrites,
}
