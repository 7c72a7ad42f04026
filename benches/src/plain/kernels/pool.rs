//! The greatest of each 2×2 block, in each of many channels.

use typecl::prelude::*;

use crate::plain::harness::{Bench, Benchmark, Case, Data, Work};

#[kernel]
fn pool(id: Id<3>, src: &Array<f32, 3>, dst: &mut Array<f32, 3>) {
    let mut greatest = f32::NEG_INFINITY;
    for dy in 0..2 {
        for dx in 0..2 {
            greatest = greatest.max(src[[2 * id.x() + dx, 2 * id.y() + dy, id.z()]]);
        }
    }
    dst[id] = greatest;
}

pub const BENCHMARK: Benchmark = Benchmark {
    name: "pool",
    on_gpu: [[14, 14, 16], [55, 55, 96], [112, 112, 4096], [111, 109, 4093]],
    on_cpu: [[14, 14, 16], [55, 55, 96], [112, 112, 256], [111, 109, 251]],
    source: "
__kernel void pool(__global float *restrict dst, __global const float *restrict src, uint nx, uint ny, uint nz)
{
    const uint x = get_global_id(0), y = get_global_id(1), z = get_global_id(2);
    if (x >= nx || y >= ny || z >= nz) return;
    float greatest = -INFINITY;
    for (uint dy = 0; dy < 2; dy++)
        for (uint dx = 0; dx < 2; dx++)
            greatest = fmax(greatest, src[(z * 2 * ny + 2 * y + dy) * 2 * nx + 2 * x + dx]);
    dst[(z * ny + y) * nx + x] = greatest;
}",
    run,
};

fn run(bench: &mut Bench<'_>, grid @ [nx, ny, nz]: [usize; 3]) -> crate::Result {
    let device = bench.device;
    let src = Data::floats(device, [2 * nx, 2 * ny, nz])?;
    bench.compare(Case {
        grid,
        work: Work::Bytes(20 * nx * ny * nz),
        output: Data::zeros(device, grid)?,
        launch: &|out| pool::launch(device, grid, &src.buffer, out),
        on_host: &|grid, out| pool::on_host(grid, &src.host, out),
        arguments: &[&src, &(nx as u32), &(ny as u32), &(nz as u32)],
        tolerance: 0.0,
        writes: None,
    })
}
