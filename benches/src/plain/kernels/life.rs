//! A step of Conway's Game of Life on a torus.

use typecl::prelude::*;

use super::pictures;
use crate::plain::harness::{Bench, Benchmark, Case, Data, Work};

#[kernel]
fn life(id: Id<2>, old: &Array<u8, 2>, new: &mut Array<u8, 2>) {
    let [width, height] = old.shape();
    let mut alive = 0;
    for dy in 0..3 {
        for dx in 0..3 {
            alive += old[[
                (id.x() + width + dx - 1) % width,
                (id.y() + height + dy - 1) % height,
            ]];
        }
    }
    new[id] = (alive == 3 || alive == 4 && old[id] == 1) as u8;
}

pub const BENCHMARK: Benchmark = Benchmark {
    name: "life",
    on_gpu: pictures(16384, 16381),
    on_cpu: pictures(2048, 2039),
    source: "
__kernel void life(__global uchar *restrict next, __global const uchar *restrict old, uint width, uint height)
{
    const uint x = get_global_id(0), y = get_global_id(1);
    if (x >= width || y >= height) return;
    uint alive = 0;
    for (uint dy = 0; dy < 3; dy++)
        for (uint dx = 0; dx < 3; dx++)
            alive += old[(y + height + dy - 1) % height * width + (x + width + dx - 1) % width];
    next[y * width + x] = alive == 3 || (alive == 4 && old[y * width + x] == 1);
}",
    run,
};

fn run(bench: &mut Bench<'_>, [width, height, _]: [usize; 3]) -> crate::Result {
    let device = bench.device;
    let old = Data::random(device, [width, height], |random, _| {
        u8::from(random.u8(..) < 90)
    })?;
    bench.compare(Case {
        grid: [width, height],
        work: Work::Bytes(2 * width * height),
        output: Data::zeros(device, [width, height])?,
        launch: &|out| life::launch(device, [width, height], &old.buffer, out),
        on_host: &|grid, out| life::on_host(grid, &old.host, out),
        arguments: &[&old, &(width as u32), &(height as u32)],
        tolerance: 0.0,
        writes: None,
    })
}
