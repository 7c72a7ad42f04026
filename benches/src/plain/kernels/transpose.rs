//! Swaps rows and columns.

use typecl::prelude::*;

use super::pictures;
use crate::plain::harness::{Bench, Benchmark, Case, Data, Work};

#[kernel]
fn transpose(id: Id<2>, src: &Array<f32, 2>, dst: &mut Array<f32, 2>) {
    dst[[id.y(), id.x()]] = src[id];
}

pub const BENCHMARK: Benchmark = Benchmark {
    name: "transpose",
    on_gpu: pictures(16384, 16381),
    on_cpu: pictures(4096, 4093),
    source: "
__kernel void transpose(__global float *restrict dst, __global const float *restrict src, int width, int height)
{
    const int x = get_global_id(0), y = get_global_id(1);
    if (x < width && y < height) dst[x * height + y] = src[y * width + x];
}",
    run,
};

fn run(bench: &mut Bench<'_>, [width, height, _]: [usize; 3]) -> crate::Result {
    let device = bench.device;
    let src = Data::floats(device, [width, height])?;
    bench.compare(Case {
        grid: [width, height],
        work: Work::Bytes(8 * width * height),
        output: Data::zeros(device, [height, width])?,
        launch: &|out| transpose::launch(device, [width, height], &src.buffer, out),
        on_host: &|grid, out| transpose::on_host(grid, &src.host, out),
        arguments: &[&src, &(width as i32), &(height as i32)],
        tolerance: 0.0,
        writes: Some(&|[x, y]| x * height + y),
    })
}
