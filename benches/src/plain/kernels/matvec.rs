//! A matrix times a vector, with a row for each work item.

use typecl::prelude::*;

use super::pictures;
use crate::plain::harness::{Bench, Benchmark, Case, Data, Work};

#[kernel]
fn matvec(id: Id<1>, matrix: &[f32], vector: &[f32], out: &mut [f32]) {
    let columns = vector.len();
    let row = &matrix[id.x() * columns..(id.x() + 1) * columns];
    out[id.x()] = row.iter().zip(vector).map(|(a, b)| a * b).sum();
}

pub const BENCHMARK: Benchmark = Benchmark {
    name: "matvec",
    on_gpu: pictures(16384, 16381),
    on_cpu: pictures(4096, 4093),
    source: "
__kernel void matvec(__global float *restrict out, __global const float *restrict matrix,
                     __global const float *restrict vector, int columns, int rows)
{
    const int row = get_global_id(0);
    if (row >= rows) return;
    float sum = 0.0f;
    for (int i = 0; i < columns; i++) sum += matrix[row * columns + i] * vector[i];
    out[row] = sum;
}",
    run,
};

fn run(bench: &mut Bench<'_>, [columns, rows, _]: [usize; 3]) -> crate::Result {
    let device = bench.device;
    let (matrix, vector) = (
        Data::floats(device, [rows * columns])?,
        Data::floats(device, [columns])?,
    );
    bench.compare(Case {
        grid: [rows],
        work: Work::Bytes(4 * (rows * columns + rows + columns)),
        output: Data::zeros(device, [rows])?,
        launch: &|out| matvec::launch(device, [rows], &matrix.buffer, &vector.buffer, out),
        on_host: &|grid, out| {
            matvec::on_host(grid, matrix.slice(), vector.slice(), out.as_mut_slice())
        },
        arguments: &[&matrix, &vector, &(columns as i32), &(rows as i32)],
        tolerance: 0.0,
        writes: None,
    })
}
