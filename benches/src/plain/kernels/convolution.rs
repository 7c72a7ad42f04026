//! A 5×5 convolution with clamped edges.

use typecl::prelude::*;

use super::pictures;
use crate::plain::harness::{Bench, Benchmark, Case, Data, Work};

#[kernel]
fn convolution(
    id: Id<2>,
    width: usize,
    height: usize,
    src: &[f32],
    weights: &[f32],
    dst: &mut [f32],
) {
    let mut sum = 0.0;
    for j in 0..5 {
        for i in 0..5 {
            let x = (id.x() as i32 + i - 2).clamp(0, width as i32 - 1) as usize;
            let y = (id.y() as i32 + j - 2).clamp(0, height as i32 - 1) as usize;
            sum += weights[(j * 5 + i) as usize] * src[y * width + x];
        }
    }
    dst[id.y() * width + id.x()] = sum;
}

pub const BENCHMARK: Benchmark = Benchmark {
    name: "convolution",
    on_gpu: pictures(16384, 16381),
    on_cpu: pictures(4096, 4093),
    source: "
__kernel void convolution(__global float *restrict dst, __global const float *restrict src,
                          __constant float *restrict weights, int width, int height)
{
    const int x = get_global_id(0), y = get_global_id(1);
    if (x >= width || y >= height) return;
    float sum = 0.0f;
    for (int j = 0; j < 5; j++)
        for (int i = 0; i < 5; i++)
            sum += weights[j * 5 + i] * src[clamp(y + j - 2, 0, height - 1) * width + clamp(x + i - 2, 0, width - 1)];
    dst[y * width + x] = sum;
}",
    run,
};

fn run(bench: &mut Bench<'_>, [width, height, _]: [usize; 3]) -> crate::Result {
    let device = bench.device;
    let (src, weights) = (
        Data::floats(device, [width * height])?,
        Data::floats(device, [25])?,
    );
    bench.compare(Case {
        grid: [width, height],
        work: Work::Bytes(8 * width * height),
        output: Data::zeros(device, [width * height])?,
        launch: &|out| {
            convolution::launch(
                device,
                [width, height],
                width,
                height,
                &src.buffer,
                &weights.buffer,
                out,
            )
        },
        on_host: &|grid, out| {
            convolution::on_host(
                grid,
                width,
                height,
                src.slice(),
                weights.slice(),
                out.as_mut_slice(),
            )
        },
        arguments: &[&src, &weights, &(width as i32), &(height as i32)],
        tolerance: 0.0,
        writes: None,
    })
}
