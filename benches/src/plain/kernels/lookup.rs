//! Finds the place of each key in a sorted table, by bisection. A size is keys and entries.

use typecl::prelude::*;

use crate::plain::harness::{Bench, Benchmark, Case, Data, Work};

#[kernel]
fn lookup(id: Id<1>, table: &[u32], keys: &[u32], places: &mut [u32]) {
    let key = keys[id.x()];
    let (mut low, mut high) = (0, table.len());
    while low < high {
        let middle = (low + high) / 2;
        if table[middle] < key {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    places[id.x()] = low as u32;
}

pub const BENCHMARK: Benchmark = Benchmark {
    name: "lookup",
    on_gpu: [
        [4096, 64, 1],
        [1_000_003, 1009, 1],
        [1 << 26, 4096, 1],
        [67_108_859, 4093, 1],
    ],
    on_cpu: [
        [4096, 64, 1],
        [100_003, 1009, 1],
        [1 << 20, 4096, 1],
        [1_048_573, 4093, 1],
    ],
    source: "
__kernel void lookup(__global uint *restrict places, __global const uint *restrict table,
                     __global const uint *restrict keys, uint entries, uint n)
{
    const uint i = get_global_id(0);
    if (i >= n) return;
    const uint key = keys[i];
    uint low = 0, high = entries;
    while (low < high) {
        const uint middle = (low + high) / 2;
        if (table[middle] < key) low = middle + 1;
        else high = middle;
    }
    places[i] = low;
}",
    run,
};

fn run(bench: &mut Bench<'_>, [n, entries, _]: [usize; 3]) -> crate::Result {
    let device = bench.device;
    let mut table = Vec::from_iter((0..entries).map(|_| fastrand::u32(..)));
    table.sort_unstable();
    let table = Data::new(device, [entries], table)?;
    let keys = Data::random(device, [n], |random, _| random.u32(..))?;
    bench.compare(Case {
        grid: [n],
        work: Work::Other,
        output: Data::zeros(device, [n])?,
        launch: &|out| lookup::launch(device, [n], &table.buffer, &keys.buffer, out),
        on_host: &|grid, out| {
            lookup::on_host(grid, table.slice(), keys.slice(), out.as_mut_slice())
        },
        arguments: &[&table, &keys, &(entries as u32), &(n as u32)],
        tolerance: 0.0,
        writes: None,
    })
}
