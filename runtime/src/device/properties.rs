//! What a driver says about a device.

use ocl::ffi;
use typecl_codegen::compile::{Target, Vendor};

use crate::image::ImageLimits;
use crate::{Error, Result, sys};

/// What sort of processor a device is. They are ordered as [`Device::best`](crate::Device::best)
/// prefers them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum DeviceKind {
    /// A GPU with memory of its own.
    DiscreteGpu,
    /// A GPU that shares the host's memory.
    IntegratedGpu,
    /// Neither a GPU nor a CPU.
    Accelerator,
    /// The host's processor.
    Cpu,
}

impl DeviceKind {
    /// Whether this is a GPU of either kind.
    pub fn is_gpu(self) -> bool {
        matches!(self, Self::DiscreteGpu | Self::IntegratedGpu)
    }
}

/// How much a device can take. Asking for more is an [`Error`](crate::Error).
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Limits {
    /// The size of its global memory.
    pub memory_bytes: u64,
    /// The size of the largest buffer.
    pub allocation_bytes: u64,
    /// The most work items in a group. A kernel that needs many registers may allow fewer.
    pub group_size: usize,
    /// The largest extent of a group on each axis.
    pub group_extents: [usize; 3],
    /// The room for the arguments of a kernel, of which a buffer takes a pointer and its extents.
    pub argument_bytes: usize,
    /// The room for the arrays of one work item, and on a CPU for those of a whole group.
    pub private_bytes: usize,
    /// The local memory of one work group.
    pub local_bytes: usize,
    /// The number of cores or multiprocessors.
    pub compute_units: usize,
    /// The largest images, unless it has none.
    pub images: Option<ImageLimits>,
}

pub(super) struct Properties {
    pub name: String,
    pub platform: String,
    pub kind: DeviceKind,
    pub limits: Limits,
    pub target: Target,
}

impl Properties {
    /// Whether transfers go through pinned memory.
    pub fn stages(&self) -> Result<bool> {
        const NAME: &str = "TYPECL_STAGING";
        let value = std::env::var_os(NAME).unwrap_or_default();
        let value = value.to_string_lossy();
        match &*value.trim().to_ascii_lowercase() {
            "" => Ok(self.kind == DeviceKind::DiscreteGpu),
            "on" => Ok(true),
            "off" => Ok(false),
            _ => Err(Error::Setting {
                name: NAME,
                value: value.into(),
                expected: "`on` or `off`",
            }),
        }
    }

    pub fn query(id: sys::DeviceId) -> Result<Self> {
        let number = |name| id.info(name).map(|info| info.number());
        let flag = |name| number(name).map(|value| value != 0);
        let text = |name| id.info(name).map(|info| info.text());
        let (name, version) = (text(ffi::CL_DEVICE_NAME)?, text(ffi::CL_DEVICE_VERSION)?);
        let extensions = text(ffi::CL_DEVICE_EXTENSIONS)?;
        let has = |name| extensions.split_whitespace().any(|it| it == name);
        let obstacles = [
            (!flag(ffi::CL_DEVICE_AVAILABLE)?, "is not available"),
            // Its driver may lack functions that we call, and the loader does not check.
            (
                version.starts_with("OpenCL 1.0") || version.starts_with("OpenCL 1.1"),
                "is older than OpenCL 1.2",
            ),
            (!flag(ffi::CL_DEVICE_COMPILER_AVAILABLE)?, "has no compiler"),
            (
                text(ffi::CL_DEVICE_PROFILE)? == "EMBEDDED_PROFILE" && !has("cles_khr_int64"),
                "has no 64-bit integers",
            ),
            (
                flag(ffi::CL_DEVICE_ENDIAN_LITTLE)? != cfg!(target_endian = "little"),
                "has another byte order than the host",
            ),
        ];
        if let Some((_, reason)) = obstacles.into_iter().find(|it| it.0) {
            return Err(Error::UnusableDevice {
                device: name,
                reason,
            });
        }

        let types = number(ffi::CL_DEVICE_TYPE)?;
        let kind = if types & ffi::CL_DEVICE_TYPE_CPU != 0 {
            DeviceKind::Cpu
        } else if types & ffi::CL_DEVICE_TYPE_GPU == 0 {
            DeviceKind::Accelerator
        // OpenCL 2.0 deprecated this query, so a driver may refuse it.
        } else if flag(ffi::CL_DEVICE_HOST_UNIFIED_MEMORY).unwrap_or(false) {
            DeviceKind::IntegratedGpu
        } else {
            DeviceKind::DiscreteGpu
        };

        let group_extents = id.info(ffi::CL_DEVICE_MAX_WORK_ITEM_SIZES)?;
        let mut group_extents = group_extents.sizes();
        let size = |name| number(name).map(|value| value as usize);
        let images = match flag(ffi::CL_DEVICE_IMAGE_SUPPORT)? {
            false => None,
            true => Some(ImageLimits {
                plane: [
                    size(ffi::CL_DEVICE_IMAGE2D_MAX_WIDTH)?,
                    size(ffi::CL_DEVICE_IMAGE2D_MAX_HEIGHT)?,
                ],
                volume: [
                    size(ffi::CL_DEVICE_IMAGE3D_MAX_WIDTH)?,
                    size(ffi::CL_DEVICE_IMAGE3D_MAX_HEIGHT)?,
                    size(ffi::CL_DEVICE_IMAGE3D_MAX_DEPTH)?,
                ],
                layers: size(ffi::CL_DEVICE_IMAGE_MAX_ARRAY_SIZE)?,
                // A kernel's coordinates are `int`s.
                buffer_width: size(ffi::CL_DEVICE_IMAGE_MAX_BUFFER_SIZE)?.min(i32::MAX as usize),
            }),
        };
        let limits = Limits {
            images,
            memory_bytes: number(ffi::CL_DEVICE_GLOBAL_MEM_SIZE)?,
            allocation_bytes: number(ffi::CL_DEVICE_MAX_MEM_ALLOC_SIZE)?.min(isize::MAX as u64),
            group_size: number(ffi::CL_DEVICE_MAX_WORK_GROUP_SIZE)? as usize,
            group_extents: std::array::from_fn(|_| group_extents.next().unwrap_or(1)),
            argument_bytes: number(ffi::CL_DEVICE_MAX_PARAMETER_SIZE)? as usize,
            private_bytes: private_bytes(kind),
            local_bytes: number(ffi::CL_DEVICE_LOCAL_MEM_SIZE)? as usize,
            compute_units: number(ffi::CL_DEVICE_MAX_COMPUTE_UNITS)? as usize,
        };
        let floats = number(ffi::CL_DEVICE_SINGLE_FP_CONFIG)?;
        let vendor = if has("cl_nv_compiler_options") {
            Vendor::Nvidia
        } else if kind == DeviceKind::Cpu {
            Vendor::Cpu
        } else if text(ffi::CL_DEVICE_OPENCL_C_VERSION)?.starts_with("OpenCL C 2") {
            Vendor::OpenCl2
        } else {
            Vendor::Other
        };
        let shuffles = [
            ("cl_khr_subgroup_shuffle", "sub_group_shuffle"),
            ("cl_intel_subgroups", "intel_sub_group_shuffle"),
        ];
        let platform = id.platform_info(ffi::CL_PLATFORM_NAME)?.text();
        let is_pocl = platform == "Portable Computing Language";
        let target = Target {
            vendor,
            // Oclgrind would call it a race.
            loads_atomically: matches!(vendor, Vendor::Nvidia | Vendor::Cpu)
                && platform != "Oclgrind",
            // Oclgrind has them too, so that tests without a GPU reach that code.
            packs_numbers: vendor == Vendor::Nvidia || platform == "Oclgrind",
            needs_plain_barriers: is_pocl,
            may_miscount: is_pocl,
            repeats_loads: is_pocl && !text(ffi::CL_DRIVER_VERSION)?.starts_with("3."),
            shuffle: shuffles.into_iter().find(|it| has(it.0)).map(|it| it.1),
            has_long_atomics: has("cl_khr_int64_base_atomics")
                && has("cl_khr_int64_extended_atomics"),
            is_cpu: kind == DeviceKind::Cpu,
            // Some drivers without `double` refuse the query.
            has_f64: flag(ffi::CL_DEVICE_DOUBLE_FP_CONFIG).unwrap_or(false),
            has_exact_divide_sqrt: floats & ffi::CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT != 0,
            has_subnormals: floats & ffi::CL_FP_DENORM != 0,
            writes_3d_images: has("cl_khr_3d_image_writes"),
            constant_bytes: number(ffi::CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE)? as usize,
            group_size: limits.group_size,
            group_extents: limits.group_extents,
            compute_units: limits.compute_units,
        };
        Ok(Self {
            name,
            platform,
            kind,
            limits,
            target,
        })
    }
}

/// OpenCL has no query for this. A CPU driver keeps a group's arrays on the stack of one of its
/// threads, of which they may take half.
fn private_bytes(kind: DeviceKind) -> usize {
    const KIB: usize = 1024;
    if kind != DeviceKind::Cpu || !cfg!(target_os = "linux") {
        // Half of NVIDIA's limit for a work item, and of a thread's stack on macOS.
        return 256 * KIB;
    }
    // glibc gives a thread the soft stack limit, or 2 MiB if there is none.
    let limits = std::fs::read_to_string("/proc/self/limits").unwrap_or_default();
    let stack = limits.lines().find_map(|line| {
        let soft = line
            .strip_prefix("Max stack size")?
            .split_whitespace()
            .next()?;
        soft.parse::<usize>().ok()
    });
    stack.unwrap_or(usize::MAX).min(2048 * KIB) / 2
}
