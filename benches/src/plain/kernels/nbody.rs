//! The pull of all bodies on each. A body is a position and a mass.

use typecl::prelude::*;

use super::lines;
use crate::plain::harness::{Bench, Benchmark, Case, Data, Work};

#[kernel]
fn nbody(id: Id<1>, softening: f32, bodies: &[[f32; 4]], accelerations: &mut [[f32; 3]]) {
    let [x, y, z, _] = bodies[id.x()];
    let (mut ax, mut ay, mut az) = (0.0, 0.0, 0.0);
    for other in bodies {
        let (dx, dy, dz) = (other[0] - x, other[1] - y, other[2] - z);
        let square = dx * dx + dy * dy + dz * dz + softening;
        let pull = other[3] / (square * square.sqrt());
        ax += dx * pull;
        ay += dy * pull;
        az += dz * pull;
    }
    accelerations[id.x()] = [ax, ay, az];
}

pub const BENCHMARK: Benchmark = Benchmark {
    name: "nbody",
    on_gpu: lines([64, 10_007, 1 << 17, 131_071]),
    on_cpu: lines([64, 1009, 4096, 4093]),
    source: "
__kernel void nbody(__global float *restrict accelerations, __global const float4 *restrict bodies,
                    float softening, int n)
{
    const int i = get_global_id(0);
    if (i >= n) return;
    const float4 own = bodies[i];
    float ax = 0.0f, ay = 0.0f, az = 0.0f;
    for (int j = 0; j < n; j++) {
        const float4 other = bodies[j];
        const float dx = other.x - own.x, dy = other.y - own.y, dz = other.z - own.z;
        const float square = dx * dx + dy * dy + dz * dz + softening;
        const float pull = other.w / (square * sqrt(square));
        ax += dx * pull;
        ay += dy * pull;
        az += dz * pull;
    }
    vstore3((float3)(ax, ay, az), i, accelerations);
}",
    run,
};

fn run(bench: &mut Bench<'_>, [n, ..]: [usize; 3]) -> crate::Result {
    let device = bench.device;
    let softening = 0.01f32;
    let bodies = Data::random(device, [n], |random, _| [(); 4].map(|()| random.f32()))?;
    bench.compare(Case {
        grid: [n],
        work: Work::Flops(18 * n * n),
        output: Data::zeros(device, [n])?,
        launch: &|out| nbody::launch(device, [n], softening, &bodies.buffer, out),
        on_host: &|grid, out| nbody::on_host(grid, softening, bodies.slice(), out.as_mut_slice()),
        arguments: &[&bodies, &softening, &(n as i32)],
        tolerance: 0.0,
        writes: None,
    })
}
