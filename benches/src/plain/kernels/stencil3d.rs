//! A 7-point stencil that leaves the border alone.

use typecl::prelude::*;

use crate::plain::harness::{Bench, Benchmark, Case, Data, Work};

#[kernel]
fn stencil3d(id: Id<3>, nx: usize, ny: usize, nz: usize, rate: f32, old: &[f32], new: &mut [f32]) {
    let (x, y, z) = (id.x(), id.y(), id.z());
    if x == 0 || y == 0 || z == 0 || x == nx - 1 || y == ny - 1 || z == nz - 1 {
        return;
    }
    let i = (z * ny + y) * nx + x;
    let around =
        old[i - 1] + old[i + 1] + old[i - nx] + old[i + nx] + old[i - nx * ny] + old[i + nx * ny];
    new[i] = old[i] + rate * (around - 6.0 * old[i]);
}

pub const BENCHMARK: Benchmark = Benchmark {
    name: "stencil3d",
    on_gpu: [[16; 3], [131, 127, 113], [640; 3], [641, 631, 643]],
    on_cpu: [[16; 3], [131, 127, 113], [256; 3], [257, 251, 263]],
    source: "
__kernel void stencil3d(__global float *restrict next, __global const float *restrict old,
                        float rate, int nx, int ny, int nz)
{
    const int x = get_global_id(0), y = get_global_id(1), z = get_global_id(2);
    if (x == 0 || y == 0 || z == 0 || x >= nx - 1 || y >= ny - 1 || z >= nz - 1) return;
    const int i = (z * ny + y) * nx + x;
    const float around = old[i - 1] + old[i + 1] + old[i - nx] + old[i + nx] + old[i - nx * ny] + old[i + nx * ny];
    next[i] = old[i] + rate * (around - 6.0f * old[i]);
}",
    run,
};

fn run(bench: &mut Bench<'_>, [nx, ny, nz]: [usize; 3]) -> crate::Result {
    let device = bench.device;
    let (rate, len) = (0.1f32, nx * ny * nz);
    let old = Data::floats(device, [len])?;
    bench.compare(Case {
        grid: [nx, ny, nz],
        work: Work::Bytes(8 * len),
        output: Data::zeros(device, [len])?,
        launch: &|out| stencil3d::launch(device, [nx, ny, nz], nx, ny, nz, rate, &old.buffer, out),
        on_host: &|grid, out| {
            stencil3d::on_host(grid, nx, ny, nz, rate, old.slice(), out.as_mut_slice())
        },
        arguments: &[&old, &rate, &(nx as i32), &(ny as i32), &(nz as i32)],
        tolerance: 0.0,
        writes: None,
    })
}
