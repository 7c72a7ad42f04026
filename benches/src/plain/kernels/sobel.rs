//! The strength of edges, in bytes.

use typecl::prelude::*;

use super::pictures;
use crate::plain::harness::{Bench, Benchmark, Case, Data, Work};

#[kernel]
fn sobel(id: Id<2>, src: &Array<u8, 2>, dst: &mut Array<u8, 2>) {
    let [width, height] = src.shape();
    let (x, y) = (id.x(), id.y());
    let (left, right) = (x.saturating_sub(1), (x + 1).min(width - 1));
    let (up, down) = (y.saturating_sub(1), (y + 1).min(height - 1));
    let at = |x: usize, y: usize| src[[x, y]] as i32;
    let gx = at(right, up) + 2 * at(right, y) + at(right, down)
        - (at(left, up) + 2 * at(left, y) + at(left, down));
    let gy = at(left, down) + 2 * at(x, down) + at(right, down)
        - (at(left, up) + 2 * at(x, up) + at(right, up));
    dst[id] = ((gx * gx + gy * gy) as f32).sqrt() as u8;
}

pub const BENCHMARK: Benchmark = Benchmark {
    name: "sobel",
    on_gpu: pictures(16384, 16381),
    on_cpu: pictures(4096, 4093),
    source: "
#define AT(x, y) ((int)src[(y) * width + (x)])
__kernel void sobel(__global uchar *restrict dst, __global const uchar *restrict src, int width, int height)
{
    const int x = get_global_id(0), y = get_global_id(1);
    if (x >= width || y >= height) return;
    const int left = max(x - 1, 0), right = min(x + 1, width - 1);
    const int up = max(y - 1, 0), down = min(y + 1, height - 1);
    const int gx = AT(right, up) + 2 * AT(right, y) + AT(right, down)
        - (AT(left, up) + 2 * AT(left, y) + AT(left, down));
    const int gy = AT(left, down) + 2 * AT(x, down) + AT(right, down)
        - (AT(left, up) + 2 * AT(x, up) + AT(right, up));
    dst[y * width + x] = convert_uchar_sat(sqrt((float)(gx * gx + gy * gy)));
}",
    run,
};

fn run(bench: &mut Bench<'_>, [width, height, _]: [usize; 3]) -> crate::Result {
    let device = bench.device;
    // Full contrast would saturate nearly every pixel, and so hide wrong ones.
    let src = Data::random(device, [width, height], |random, _| random.u8(..) / 2)?;
    bench.compare(Case {
        grid: [width, height],
        work: Work::Bytes(2 * width * height),
        output: Data::zeros(device, [width, height])?,
        launch: &|out| sobel::launch(device, [width, height], &src.buffer, out),
        on_host: &|grid, out| sobel::on_host(grid, &src.host, out),
        arguments: &[&src, &(width as i32), &(height as i32)],
        tolerance: 0.0,
        writes: None,
    })
}
