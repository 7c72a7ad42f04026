//! One step of Jacobi's method for Laplace's equation, with a fixed border.

use typecl::prelude::*;

use super::pictures;
use crate::plain::harness::{Bench, Benchmark, Case, Data, Work};

#[kernel]
fn jacobi(id: Id<2>, old: &Array<f32, 2>, new: &mut Array<f32, 2>) {
    let [width, height] = old.shape();
    let (x, y) = (id.x(), id.y());
    if x > 0 && y > 0 && x < width - 1 && y < height - 1 {
        new[id] = 0.25 * (old[[x - 1, y]] + old[[x + 1, y]] + old[[x, y - 1]] + old[[x, y + 1]]);
    } else {
        new[id] = old[id];
    }
}

pub const BENCHMARK: Benchmark = Benchmark {
    name: "jacobi",
    on_gpu: pictures(16384, 16381),
    on_cpu: pictures(4096, 4093),
    source: "
__kernel void jacobi(__global float *restrict next, __global const float *restrict old, int width, int height)
{
    const int x = get_global_id(0), y = get_global_id(1), i = y * width + x;
    if (x >= width || y >= height) return;
    if (x > 0 && y > 0 && x < width - 1 && y < height - 1)
        next[i] = 0.25f * (old[i - 1] + old[i + 1] + old[i - width] + old[i + width]);
    else
        next[i] = old[i];
}",
    run,
};

fn run(bench: &mut Bench<'_>, [width, height, _]: [usize; 3]) -> crate::Result {
    let device = bench.device;
    let old = Data::floats(device, [width, height])?;
    bench.compare(Case {
        grid: [width, height],
        work: Work::Bytes(8 * width * height),
        output: Data::zeros(device, [width, height])?,
        launch: &|out| jacobi::launch(device, [width, height], &old.buffer, out),
        on_host: &|grid, out| jacobi::on_host(grid, &old.host, out),
        arguments: &[&old, &(width as i32), &(height as i32)],
        tolerance: 0.0,
        writes: None,
    })
}
