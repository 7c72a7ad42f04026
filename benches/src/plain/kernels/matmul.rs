//! The product of an `m × k` and a `k × n` matrix.

use typecl::prelude::*;

use crate::plain::harness::{Bench, Benchmark, Case, Data, Work};

#[kernel]
fn matmul(id: Id<2>, n: usize, k: usize, a: &[f32], b: &[f32], c: &mut [f32]) {
    let (column, row) = (id.x(), id.y());
    let mut sum = 0.0;
    for i in 0..k {
        sum = a[row * k + i].mul_add(b[i * n + column], sum);
    }
    c[row * n + column] = sum;
}

pub const BENCHMARK: Benchmark = Benchmark {
    name: "matmul",
    on_gpu: [[64; 3], [1009, 521, 757], [4096; 3], [4093; 3]],
    on_cpu: [[64; 3], [211, 127, 157], [512; 3], [509; 3]],
    source: "
__kernel void matmul(__global float *restrict c, __global const float *restrict a,
                     __global const float *restrict b, int n, int m, int k)
{
    const int column = get_global_id(0), row = get_global_id(1);
    if (column >= n || row >= m) return;
    float sum = 0.0f;
    for (int i = 0; i < k; i++) sum = fma(a[row * k + i], b[i * n + column], sum);
    c[row * n + column] = sum;
}",
    run,
};

fn run(bench: &mut Bench<'_>, [n, m, k]: [usize; 3]) -> crate::Result {
    let device = bench.device;
    let (a, b) = (
        Data::floats(device, [m * k])?,
        Data::floats(device, [k * n])?,
    );
    bench.compare(Case {
        grid: [n, m],
        work: Work::Flops(2 * n * m * k),
        output: Data::zeros(device, [m * n])?,
        launch: &|out| matmul::launch(device, [n, m], n, k, &a.buffer, &b.buffer, out),
        on_host: &|grid, out| matmul::on_host(grid, n, k, a.slice(), b.slice(), out.as_mut_slice()),
        arguments: &[&a, &b, &(n as i32), &(m as i32), &(k as i32)],
        tolerance: 0.0,
        writes: None,
    })
}
