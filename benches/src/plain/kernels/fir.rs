//! A filter along a signal, whose length is known only at run time. A size is outputs and taps.

use typecl::prelude::*;

use crate::plain::harness::{Bench, Benchmark, Case, Data, Work};

#[kernel]
fn fir(id: Id<1>, signal: &[f32], taps: &[f32], out: &mut [f32]) {
    let mut sum = 0.0;
    for (k, tap) in taps.iter().enumerate() {
        sum += tap * signal[id.x() + k];
    }
    out[id.x()] = sum;
}

pub const BENCHMARK: Benchmark = Benchmark {
    name: "fir",
    on_gpu: [
        [4096, 8, 1],
        [1_000_003, 31, 1],
        [1 << 26, 64, 1],
        [67_108_859, 61, 1],
    ],
    on_cpu: [
        [4096, 8, 1],
        [100_003, 31, 1],
        [1 << 20, 64, 1],
        [1_048_573, 61, 1],
    ],
    source: "
__kernel void fir(__global float *restrict out, __global const float *restrict signal,
                  __global const float *restrict taps, uint count, uint n)
{
    const uint i = get_global_id(0);
    if (i >= n) return;
    float sum = 0.0f;
    for (uint k = 0; k < count; k++) sum += taps[k] * signal[i + k];
    out[i] = sum;
}",
    run,
};

fn run(bench: &mut Bench<'_>, [n, count, _]: [usize; 3]) -> crate::Result {
    let device = bench.device;
    let signal = Data::floats(device, [n + count - 1])?;
    let taps = Data::floats(device, [count])?;
    bench.compare(Case {
        grid: [n],
        work: Work::Flops(2 * n * count),
        output: Data::zeros(device, [n])?,
        launch: &|out| fir::launch(device, [n], &signal.buffer, &taps.buffer, out),
        on_host: &|grid, out| fir::on_host(grid, signal.slice(), taps.slice(), out.as_mut_slice()),
        arguments: &[&signal, &taps, &(count as u32), &(n as u32)],
        tolerance: 0.0,
        writes: None,
    })
}
