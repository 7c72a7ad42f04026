//! The nearest centroid of each point. A size is points, dimensions and centroids.

use typecl::prelude::*;

use crate::plain::harness::{Bench, Benchmark, Case, Data, Work};

#[kernel]
fn kmeans(
    id: Id<1>,
    dimensions: usize,
    k: usize,
    points: &[f32],
    centroids: &[f32],
    labels: &mut [u32],
) {
    let (mut nearest, mut least) = (0, f32::INFINITY);
    for centroid in 0..k {
        let mut distance = 0.0;
        for d in 0..dimensions {
            let gap = points[id.x() * dimensions + d] - centroids[centroid * dimensions + d];
            distance += gap * gap;
        }
        if distance < least {
            (nearest, least) = (centroid as u32, distance);
        }
    }
    labels[id.x()] = nearest;
}

pub const BENCHMARK: Benchmark = Benchmark {
    name: "kmeans",
    on_gpu: [
        [1024, 2, 4],
        [1_000_003, 3, 10],
        [1 << 22, 16, 32],
        [4_194_301, 13, 29],
    ],
    on_cpu: [
        [1024, 2, 4],
        [100_003, 3, 10],
        [1 << 17, 16, 32],
        [131_071, 13, 29],
    ],
    source: "
__kernel void kmeans(__global uint *restrict labels, __global const float *restrict points,
                     __global const float *restrict centroids, int n, int dimensions, int k)
{
    const int i = get_global_id(0);
    if (i >= n) return;
    uint nearest = 0;
    float least = INFINITY;
    for (int centroid = 0; centroid < k; centroid++) {
        float distance = 0.0f;
        for (int d = 0; d < dimensions; d++) {
            const float gap = points[i * dimensions + d] - centroids[centroid * dimensions + d];
            distance += gap * gap;
        }
        if (distance < least) {
            nearest = centroid;
            least = distance;
        }
    }
    labels[i] = nearest;
}",
    run,
};

fn run(bench: &mut Bench<'_>, [n, dimensions, k]: [usize; 3]) -> crate::Result {
    let device = bench.device;
    let (points, centroids) = (
        Data::floats(device, [n * dimensions])?,
        Data::floats(device, [k * dimensions])?,
    );
    bench.compare(Case {
        grid: [n],
        work: Work::Flops(3 * n * dimensions * k),
        output: Data::zeros(device, [n])?,
        launch: &|out| {
            kmeans::launch(
                device,
                [n],
                dimensions,
                k,
                &points.buffer,
                &centroids.buffer,
                out,
            )
        },
        on_host: &|grid, out| {
            kmeans::on_host(
                grid,
                dimensions,
                k,
                points.slice(),
                centroids.slice(),
                out.as_mut_slice(),
            )
        },
        arguments: &[
            &points,
            &centroids,
            &(n as i32),
            &(dimensions as i32),
            &(k as i32),
        ],
        tolerance: 0.0,
        writes: None,
    })
}
