//! Kernels from one image to another.

use typecl::image::*;
use typecl::ocl::{self, SpatialDims};
use typecl::prelude::*;
use typecl::tuning::{Mode, inspect};

use super::{Bench, Rgba8, check};
use crate::Result;
use crate::measure::Contender;

#[kernel]
fn invert(id: Id<2>, src: &Image<Rgba8, 2>, dst: &mut OutputImage<Rgba8, 2>) {
    dst.write(id, Vec4::splat(1.0) - src.read(id));
}

#[kernel]
fn turn(id: Id<2>, src: &Image<Rgba8, 2>, dst: &mut OutputImage<Rgba8, 2>) {
    let (x, y) = (id.x() as f32, id.y() as f32);
    let at = [0.75 * x + 0.25 * y, 0.75 * y - 0.25 * x];
    dst.write(
        id,
        src.sample(Sampler(Linear, ClampToEdge, Unnormalized), at),
    );
}

#[kernel]
fn smear(id: Id<2>, src: &Image<Rgba8, 2>, dst: &mut OutputImage<Rgba8, 2>) {
    let mut sum = Vec4::splat(0.0);
    for step in 0..9 {
        let at = [id.x() as f32 + (step as f32 - 3.5), id.y() as f32 + 0.5];
        sum += src.sample(Sampler(Nearest, ClampToEdge, Unnormalized), at);
    }
    dst.write(id, sum * 0.111);
}

/// The grid is a multiple of each group, so these need no guard.
const SOURCE: &str = "
#pragma OPENCL FP_CONTRACT OFF
__constant sampler_t linear = CLK_FILTER_LINEAR | CLK_ADDRESS_CLAMP_TO_EDGE | CLK_NORMALIZED_COORDS_FALSE;
__constant sampler_t nearest = CLK_FILTER_NEAREST | CLK_ADDRESS_CLAMP_TO_EDGE | CLK_NORMALIZED_COORDS_FALSE;

__kernel void invert(__read_only image2d_t src, __write_only image2d_t dst)
{
    const int2 id = (int2)(get_global_id(0), get_global_id(1));
    write_imagef(dst, id, 1.0f - read_imagef(src, id));
}

__kernel void turn(__read_only image2d_t src, __write_only image2d_t dst)
{
    const int2 id = (int2)(get_global_id(0), get_global_id(1));
    const float x = id.x, y = id.y;
    write_imagef(dst, id, read_imagef(src, linear, (float2)(0.75f * x + 0.25f * y, 0.75f * y - 0.25f * x)));
}

__kernel void smear(__read_only image2d_t src, __write_only image2d_t dst)
{
    const int2 id = (int2)(get_global_id(0), get_global_id(1));
    float4 sum = 0.0f;
    for (int step = 0; step < 9; ++step)
        sum += read_imagef(src, nearest, (float2)(id.x + (step - 3.5f), id.y + 0.5f));
    write_imagef(dst, id, sum * 0.111f);
}";

type Picture = DeviceImage<Rgba8, 2>;
type Launch = fn(&Device, [usize; 2], &Picture, &mut Picture) -> typecl::Result<()>;

pub fn run(bench: &mut Bench<'_>) -> Result {
    let (device, shape) = (bench.device, [bench.side; 2]);
    let mut builder = ocl::Program::builder();
    let program = builder
        .src(SOURCE)
        .devices(device.to_ocl())
        .build(&bench.queue.context())?;
    let src = Picture::from_pixels(device, shape, bench.pixels)?;
    let mut dst = Picture::zeros(device, shape)?;
    let (their_src, their_dst) = (bench.ocl_image()?, bench.ocl_image()?);
    let kernels: [(&str, Launch); 3] = [
        ("invert", invert::launch),
        ("turn", turn::launch),
        ("smear", smear::launch),
    ];
    for (name, launch) in kernels {
        if bench.report.wants(name) {
            // The tuner's builds would disturb both sides.
            let mut once = || inspect(|| launch(device, shape, &src, &mut dst));
            while !Mode::Eager.scope(&mut once)?[0].is_settled() {}
        }
        let mut contenders: Vec<Contender<'_>> =
            vec![Box::new(|| Ok(launch(device, shape, &src, &mut dst)?))];
        for group in [SpatialDims::Unspecified, [16, 16].into(), [32, 8].into()] {
            let kernel = ocl::Kernel::builder()
                .program(&program)
                .name(name)
                .queue(bench.queue.clone())
                .global_work_size(shape)
                .local_work_size(group)
                .arg(&their_src)
                .arg(&their_dst)
                .build()?;
            // SAFETY: the grid has the shape of the images.
            #[allow(unsafe_code)]
            contenders.push(Box::new(move || Ok(unsafe { kernel.enq() }?)));
        }
        bench.race(name, &mut contenders)?;
        drop(contenders);
        if bench.report.wants(name) {
            let mut theirs = vec![0; size_of_val(bench.pixels)];
            their_dst.read(&mut theirs).enq()?;
            check(name, dst.to_vec()?.as_flattened(), &theirs)?;
        }
    }
    Ok(())
}
