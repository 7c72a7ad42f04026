//! `y += a * x`.

use typecl::prelude::*;

use super::lines;
use crate::plain::harness::{Bench, Benchmark, Case, Data, Work};

#[kernel]
fn saxpy(id: Id<1>, a: f32, x: &[f32], y: &mut [f32]) {
    y[id.x()] += a * x[id.x()];
}

pub const BENCHMARK: Benchmark = Benchmark {
    name: "saxpy",
    on_gpu: lines([4096, 1_000_003, 1 << 28, 268_435_399]),
    on_cpu: lines([4096, 1_000_003, 1 << 24, 16_777_213]),
    source: "
__kernel void saxpy(__global float *restrict y, __global const float *restrict x, float a, uint n)
{
    const uint i = get_global_id(0);
    if (i < n) y[i] += a * x[i];
}",
    run,
};

fn run(bench: &mut Bench<'_>, [n, ..]: [usize; 3]) -> crate::Result {
    let device = bench.device;
    let (a, x) = (0.3f32, Data::floats(device, [n])?);
    bench.compare(Case {
        grid: [n],
        work: Work::Bytes(12 * n),
        output: Data::floats(device, [n])?,
        launch: &|out| saxpy::launch(device, [n], a, &x.buffer, out),
        on_host: &|grid, out| saxpy::on_host(grid, a, x.slice(), out.as_mut_slice()),
        arguments: &[&x, &a, &(n as u32)],
        tolerance: 0.0,
        writes: None,
    })
}
