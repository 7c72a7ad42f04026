//! RGB to grey, in bytes.

use typecl::prelude::*;

use super::pictures;
use crate::plain::harness::{Bench, Benchmark, Case, Data, Work};

#[kernel]
fn grey(id: Id<1>, rgb: &[[u8; 3]], out: &mut [u8]) {
    let [r, g, b] = rgb[id.x()];
    out[id.x()] = ((77 * r as u32 + 150 * g as u32 + 29 * b as u32) >> 8) as u8;
}

pub const BENCHMARK: Benchmark = Benchmark {
    name: "grey",
    on_gpu: pictures(16384, 16381),
    on_cpu: pictures(4096, 4093),
    source: "
__kernel void grey(__global uchar *restrict grey, __global const uchar *restrict rgb, uint n)
{
    const uint i = get_global_id(0);
    if (i >= n) return;
    __global const uchar *pixel = rgb + 3 * i;
    grey[i] = (77 * pixel[0] + 150 * pixel[1] + 29 * pixel[2]) >> 8;
}",
    run,
};

fn run(bench: &mut Bench<'_>, [width, height, _]: [usize; 3]) -> crate::Result {
    let device = bench.device;
    let n = width * height;
    let rgb = Data::random(device, [n], |random, _| {
        let [r, g, b, _] = random.u32(..).to_le_bytes();
        [r, g, b]
    })?;
    bench.compare(Case {
        grid: [n],
        work: Work::Bytes(4 * n),
        output: Data::zeros(device, [n])?,
        launch: &|out| grey::launch(device, [n], &rgb.buffer, out),
        on_host: &|grid, out| grey::on_host(grid, rgb.slice(), out.as_mut_slice()),
        arguments: &[&rgb, &(n as u32)],
        tolerance: 0.0,
        writes: None,
    })
}
