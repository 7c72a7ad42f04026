#[allow(dead_code)]
#[path = "../../../examples/transpose.rs"]
mod example;

use example::{ROWS, TILE};
use typecl::prelude::*;

use super::twin::{Twin, Work};
use crate::opencl::Floats;
use crate::report::Report;

pub const NAME: &str = "transpose";

const SOURCE: &str = "
__attribute__((reqd_work_group_size(TILE, ROWS, 1)))
__kernel void transpose(__global const float *restrict src, __global float *restrict dst, uint width, uint height)
{
    __local float tile[TILE][TILE + 1];
    const uint column = get_local_id(0), first_row = get_local_id(1);
    const uint left = get_group_id(0) * TILE, top = get_group_id(1) * TILE;
    #pragma unroll
    for (uint step = 0; step < TILE / ROWS; step++) {
        const uint row = first_row + step * ROWS, x = left + column, y = top + row;
        tile[row][column] = x < width && y < height ? src[y * width + x] : 0.0f;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    #pragma unroll
    for (uint step = 0; step < TILE / ROWS; step++) {
        const uint row = first_row + step * ROWS, x = top + column, y = left + row;
        if (x < height && y < width) dst[y * height + x] = tile[column][row];
    }
}";

pub fn run(device: &Device, report: &mut Report, shape: [usize; 2]) -> crate::Result {
    let ([width, height], mut random) = (shape, fastrand::Rng::new());
    let matrix = Vec::from_iter((0..width * height).map(|_| random.f32()));
    let expected = example::on_host(&matrix, width);
    let twin = Twin {
        name: NAME,
        size: &shape,
        grid: &example::grid(shape),
        group: &[TILE, ROWS],
        work: Work::Bytes(2 * size_of_val(&matrix[..])),
        source: SOURCE,
        constants: &[("TILE", TILE as f64), ("ROWS", ROWS as f64)],
        floats: &[Floats::Strict],
        output_len: matrix.len(),
        is_right: &|output, _| output == expected,
    };

    let src = device.upload(&matrix)?.reshape(shape)?;
    let mut dst = device.zeros([height, width])?;
    example::transpose(device, &src, &mut dst)?;
    twin.check("typecl", &dst.to_vec()?, Floats::Strict)?;
    let ours = Box::new(|| Ok(example::transpose(device, &src, &mut dst)?));
    twin.run(device, report, ours, &matrix)
}
