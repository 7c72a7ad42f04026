//! The steps that each point takes to escape.

use typecl::prelude::*;

use super::pictures;
use crate::plain::harness::{Bench, Benchmark, Case, Data, Work};

#[kernel]
fn mandelbrot(id: Id<2>, limit: u32, out: &mut Array<u32, 2>) {
    let [width, height] = out.shape();
    let re = id.x() as f32 / width as f32 * 3.0 - 2.0;
    let im = id.y() as f32 / height as f32 * 2.5 - 1.25;
    let (mut x, mut y, mut steps) = (0.0f32, 0.0f32, 0);
    while steps < limit && x * x + y * y <= 4.0 {
        (x, y) = (x * x - y * y + re, 2.0 * x * y + im);
        steps += 1;
    }
    out[id] = steps;
}

pub const BENCHMARK: Benchmark = Benchmark {
    name: "mandelbrot",
    on_gpu: pictures(8192, 8191),
    on_cpu: [[64, 48, 1], [321, 181, 1], [512, 512, 1], [509, 509, 1]],
    source: "
__kernel void mandelbrot(__global uint *restrict out, uint limit, int width, int height)
{
    const int column = get_global_id(0), row = get_global_id(1);
    if (column >= width || row >= height) return;
    const float re = (float)column / (float)width * 3.0f - 2.0f;
    const float im = (float)row / (float)height * 2.5f - 1.25f;
    float x = 0.0f, y = 0.0f;
    uint steps = 0;
    while (steps < limit && x * x + y * y <= 4.0f) {
        const float next = x * x - y * y + re;
        y = 2.0f * x * y + im;
        x = next;
        steps++;
    }
    out[row * width + column] = steps;
}",
    run,
};

fn run(bench: &mut Bench<'_>, [width, height, _]: [usize; 3]) -> crate::Result {
    let device = bench.device;
    let limit = 256u32;
    bench.compare(Case {
        grid: [width, height],
        work: Work::Other,
        output: Data::zeros(device, [width, height])?,
        launch: &|out| mandelbrot::launch(device, [width, height], limit, out),
        on_host: &|grid, out| mandelbrot::on_host(grid, limit, out),
        arguments: &[&limit, &(width as i32), &(height as i32)],
        tolerance: 0.0,
        writes: None,
    })
}
