//! Builds and runs the peers that are written in OpenCL C.

use typecl::Device;
use typecl::ocl::{self, OclPrm, SpatialDims};

use crate::Result;
use crate::measure::{Contender, random_bytes};

/// The float rules of the C.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Floats {
    /// Rust's.
    Strict,
    /// The driver's, which may contract and approximate.
    Default,
}

impl Floats {
    /// What the report calls C with these rules.
    pub fn peer(self) -> &'static str {
        match self {
            Self::Strict => "OpenCL C",
            Self::Default => "OpenCL C, default floats",
        }
    }
}

pub fn allocate<T: OclPrm>(device: &Device, len: usize) -> Result<ocl::Buffer<T>> {
    let queue = device.ocl_queue()?.clone();
    Ok(ocl::Buffer::builder().queue(queue).len(len).build()?)
}

pub fn upload<T: OclPrm>(device: &Device, data: &[T]) -> Result<ocl::Buffer<T>> {
    let buffer = allocate(device, data.len())?;
    buffer.write(data).enq()?;
    Ok(buffer)
}

pub fn build(device: &Device, source: &str, floats: Floats) -> Result<ocl::Program> {
    let mut builder = ocl::Program::builder();
    if floats == Floats::Strict {
        builder
            .src("#pragma OPENCL FP_CONTRACT OFF\n")
            .cmplr_opt("-cl-fp32-correctly-rounded-divide-sqrt");
    }
    let context = device.ocl_queue()?.context();
    Ok(builder
        .src(source)
        .devices(device.to_ocl())
        .build(&context)?)
}

#[allow(unsafe_code)]
pub fn launcher(
    kernel: ocl::Kernel,
    grid: &[usize],
    group: Option<&[usize]>,
) -> Contender<'static> {
    let global = dims(grid);
    let local = group.map_or(SpatialDims::Unspecified, dims);
    Box::new(move || {
        // SAFETY: each baseline guards its ids with the extents of its buffers.
        Ok(unsafe {
            kernel
                .cmd()
                .global_work_size(global)
                .local_work_size(local)
                .enq()
        }?)
    })
}

/// The driver's own copy with as much traffic, which is the ceiling for a kernel bound by memory.
pub fn copy(device: &Device, bytes: usize) -> Result<Contender<'static>> {
    let len = (bytes / 2).next_multiple_of(4096);
    let (from, to) = (allocate::<u8>(device, len)?, allocate(device, len)?);
    let mut filled = len.min(1 << 20);
    from.write(&random_bytes(filled)).enq()?;
    while filled < len {
        let more = filled.min(len - filled);
        from.copy(&from, Some(filled), Some(more)).enq()?;
        filled += more;
    }
    Ok(Box::new(move || {
        Ok(from.copy(&to, None, Some(len)).enq()?)
    }))
}

fn dims(extents: &[usize]) -> SpatialDims {
    match *extents {
        [x, y, z] => SpatialDims::Three(x, y, z),
        [x, y] => SpatialDims::Two(x, y),
        _ => SpatialDims::One(extents[0]),
    }
}

pub fn product(extents: &[usize]) -> String {
    extents
        .iter()
        .map(usize::to_string)
        .collect::<Vec<_>>()
        .join("x")
}
