//! A sparse matrix in compressed rows times a vector.

use typecl::prelude::*;

use super::lines;
use crate::plain::harness::{Bench, Benchmark, Case, Data, Work};

/// A row has up to this many entries, which lie within `BAND` of the diagonal.
const LONGEST: u32 = 31;
const BAND: usize = 512;

#[kernel]
fn spmv(id: Id<1>, starts: &[u32], columns: &[u32], values: &[f32], x: &[f32], y: &mut [f32]) {
    let row = id.x();
    let mut sum = 0.0;
    for i in starts[row] as usize..starts[row + 1] as usize {
        sum += values[i] * x[columns[i] as usize];
    }
    y[row] = sum;
}

pub const BENCHMARK: Benchmark = Benchmark {
    name: "spmv",
    on_gpu: lines([1024, 100_003, 1 << 22, 4_194_301]),
    on_cpu: lines([1024, 100_003, 1 << 19, 524_287]),
    source: "
__kernel void spmv(__global float *restrict y, __global const uint *restrict starts, __global const uint *restrict columns,
                   __global const float *restrict values, __global const float *restrict x, uint rows)
{
    const uint row = get_global_id(0);
    if (row >= rows) return;
    const uint end = starts[row + 1];
    float sum = 0.0f;
    for (uint i = starts[row]; i < end; i++) sum += values[i] * x[columns[i]];
    y[row] = sum;
}",
    run,
};

fn run(bench: &mut Bench<'_>, [rows, ..]: [usize; 3]) -> crate::Result {
    let device = bench.device;
    let mut starts = vec![0];
    for row in 0..rows {
        starts.push(starts[row] + fastrand::u32(1..=LONGEST));
    }
    let entries = starts[rows] as usize;
    let starts = Data::new(device, [rows + 1], starts)?;
    let columns = Data::random(device, [entries], |random, entry| {
        let diagonal = entry * rows / entries;
        random.usize(diagonal.saturating_sub(BAND)..rows.min(diagonal + BAND)) as u32
    })?;
    let (values, x) = (
        Data::floats(device, [entries])?,
        Data::floats(device, [rows])?,
    );
    bench.compare(Case {
        grid: [rows],
        work: Work::Bytes(8 * entries + 12 * rows),
        output: Data::zeros(device, [rows])?,
        launch: &|out| {
            spmv::launch(
                device,
                [rows],
                &starts.buffer,
                &columns.buffer,
                &values.buffer,
                &x.buffer,
                out,
            )
        },
        on_host: &|grid, out| {
            spmv::on_host(
                grid,
                starts.slice(),
                columns.slice(),
                values.slice(),
                x.slice(),
                out.as_mut_slice(),
            )
        },
        arguments: &[&starts, &columns, &values, &x, &(rows as u32)],
        tolerance: 0.0,
        writes: None,
    })
}
