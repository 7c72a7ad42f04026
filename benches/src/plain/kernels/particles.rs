//! Moves particles that fall and bounce in a box. Each is a position and a velocity.

use typecl::prelude::*;

use super::lines;
use crate::plain::harness::{Bench, Benchmark, Case, Data, Work};

#[kernel]
fn particles(id: Id<1>, dt: f32, all: &mut [[f32; 6]]) {
    let particle = &mut all[id.x()];
    particle[5] -= 9.81 * dt;
    for axis in 0..3 {
        particle[axis] += particle[axis + 3] * dt;
        if particle[axis] < 0.0 || particle[axis] > 1.0 {
            particle[axis] = particle[axis].clamp(0.0, 1.0);
            particle[axis + 3] *= -0.9;
        }
    }
}

pub const BENCHMARK: Benchmark = Benchmark {
    name: "particles",
    on_gpu: lines([4096, 1_000_003, 1 << 25, 33_554_393]),
    on_cpu: lines([4096, 100_003, 1 << 21, 2_097_143]),
    source: "
__kernel void particles(__global float *restrict all, float dt, uint n)
{
    const uint i = get_global_id(0);
    if (i >= n) return;
    __global float *particle = all + 6 * i;
    particle[5] -= 9.81f * dt;
    for (int axis = 0; axis < 3; axis++) {
        particle[axis] += particle[axis + 3] * dt;
        if (particle[axis] < 0.0f || particle[axis] > 1.0f) {
            particle[axis] = clamp(particle[axis], 0.0f, 1.0f);
            particle[axis + 3] *= -0.9f;
        }
    }
}",
    run,
};

fn run(bench: &mut Bench<'_>, [n, ..]: [usize; 3]) -> crate::Result {
    let (device, dt) = (bench.device, 0.001f32);
    bench.compare(Case {
        grid: [n],
        work: Work::Bytes(48 * n),
        output: Data::random(device, [n], |random, _| [(); 6].map(|()| random.f32()))?,
        launch: &|out| particles::launch(device, [n], dt, out),
        on_host: &|grid, out| particles::on_host(grid, dt, out.as_mut_slice()),
        arguments: &[&dt, &(n as u32)],
        tolerance: 0.0,
        writes: None,
    })
}
