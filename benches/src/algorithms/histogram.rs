#[allow(dead_code)]
#[path = "../../../examples/histogram.rs"]
mod example;

use example::{BINS, PER_ITEM};
use typecl::prelude::*;

use super::twin::{Twin, Work};
use crate::opencl::Floats;
use crate::report::Report;

pub const NAME: &str = "histogram";

const SOURCE: &str = "
__attribute__((reqd_work_group_size(BINS, 1, 1)))
__kernel void histogram(__global const uchar *restrict bytes, __global uint *restrict bins, uint len)
{
    __local uint counts[BINS];
    const uint own = get_local_id(0), first = get_group_id(0) * BINS * PER_ITEM + own;
    counts[own] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (uint step = 0; step < PER_ITEM; step++) {
        const uint index = first + step * BINS;
        if (index < len) atomic_add(&counts[bytes[index]], 1u);
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    atomic_add(&bins[own], counts[own]);
}";

pub fn run(device: &Device, report: &mut Report, len: usize) -> crate::Result {
    let bytes = crate::measure::random_bytes(len);
    let expected = example::on_host(&bytes);
    let twin = Twin {
        name: NAME,
        size: &[len],
        grid: &[example::grid(len)],
        group: &[BINS],
        work: Work::Bytes(len),
        source: SOURCE,
        constants: &[("BINS", BINS as f64), ("PER_ITEM", PER_ITEM as f64)],
        floats: &[Floats::Strict],
        output_len: BINS,
        is_right: &|output, _| output == expected,
    };

    let (input, mut bins) = (device.upload(&bytes)?, device.zeros(BINS)?);
    example::histogram(device, &input, &mut bins)?;
    twin.check("typecl", &bins.to_vec()?, Floats::Strict)?;
    let ours = Box::new(|| Ok(example::histogram(device, &input, &mut bins)?));
    twin.run(device, report, ours, &bytes)
}
