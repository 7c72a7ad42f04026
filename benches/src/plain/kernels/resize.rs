//! Enlarges a picture by a half, with bilinear interpolation.

use typecl::prelude::*;

use super::pictures;
use crate::plain::harness::{Bench, Benchmark, Case, Data, Work};

#[kernel]
fn resize(id: Id<2>, scale: f32, src: &Array<f32, 2>, dst: &mut Array<f32, 2>) {
    let [width, height] = src.shape();
    let (u, v) = (id.x() as f32 * scale, id.y() as f32 * scale);
    let (left, top) = ((u as usize).min(width - 1), (v as usize).min(height - 1));
    let (right, bottom) = ((left + 1).min(width - 1), (top + 1).min(height - 1));
    let (s, t) = (u - left as f32, v - top as f32);
    let upper = src[[left, top]] * (1.0 - s) + src[[right, top]] * s;
    let lower = src[[left, bottom]] * (1.0 - s) + src[[right, bottom]] * s;
    dst[id] = upper * (1.0 - t) + lower * t;
}

pub const BENCHMARK: Benchmark = Benchmark {
    name: "resize",
    on_gpu: pictures(16384, 16381),
    on_cpu: pictures(2048, 2039),
    source: "
__kernel void resize(__global float *restrict dst, __global const float *restrict src, float scale,
                     uint width, uint height, uint columns, uint rows)
{
    const uint x = get_global_id(0), y = get_global_id(1);
    if (x >= columns || y >= rows) return;
    const float u = x * scale, v = y * scale;
    const uint left = min((uint)u, width - 1), top = min((uint)v, height - 1);
    const uint right = min(left + 1, width - 1), bottom = min(top + 1, height - 1);
    const float s = u - left, t = v - top;
    const float upper = src[top * width + left] * (1.0f - s) + src[top * width + right] * s;
    const float lower = src[bottom * width + left] * (1.0f - s) + src[bottom * width + right] * s;
    dst[y * columns + x] = upper * (1.0f - t) + lower * t;
}",
    run,
};

fn run(bench: &mut Bench<'_>, [columns, rows, _]: [usize; 3]) -> crate::Result {
    let device = bench.device;
    let (scale, [width, height]) = (2f32 / 3.0, [columns, rows].map(|it| 2 * it / 3));
    let src = Data::floats(device, [width, height])?;
    let [a, b, c, d] = [width, height, columns, rows].map(|it| it as u32);
    bench.compare(Case {
        grid: [columns, rows],
        work: Work::Bytes(4 * (width * height + columns * rows)),
        output: Data::zeros(device, [columns, rows])?,
        launch: &|out| resize::launch(device, [columns, rows], scale, &src.buffer, out),
        on_host: &|grid, out| resize::on_host(grid, scale, &src.host, out),
        arguments: &[&src, &scale, &a, &b, &c, &d],
        tolerance: 0.0,
        writes: None,
    })
}
