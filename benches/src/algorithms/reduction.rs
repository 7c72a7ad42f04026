#[allow(dead_code)]
#[path = "../../../examples/reduction.rs"]
mod example;

use example::{GROUP, PER_ITEM};
use typecl::prelude::*;

use super::twin::{Twin, Work};
use crate::opencl::Floats;
use crate::report::Report;

pub const NAME: &str = "reduction";

/// OpenCL C 1.2 has no `sum` for a group, so this has the usual tree in its place.
const SOURCE: &str = "
__attribute__((reqd_work_group_size(GROUP, 1, 1)))
__kernel void reduction(__global const float *restrict values, __global float *restrict sums, uint len)
{
    __local float totals[GROUP];
    const uint own = get_local_id(0), first = get_group_id(0) * GROUP * PER_ITEM + own;
    float total = 0.0f;
    for (uint step = 0; step < PER_ITEM; step++) {
        const uint index = first + step * GROUP;
        if (index < len) total += values[index];
    }
    totals[own] = total;
    for (uint distance = GROUP / 2; distance > 0; distance /= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (own < distance) totals[own] += totals[own + distance];
    }
    if (own == 0) sums[get_group_id(0)] = totals[0];
}";

/// The first round, which has all but a 4096th of the work.
pub fn run(device: &Device, report: &mut Report, len: usize) -> crate::Result {
    // Small whole numbers have one sum in any order.
    let bytes = crate::measure::random_bytes(len);
    let values = Vec::from_iter(bytes.into_iter().map(f32::from));
    let expected: Vec<f32> = values
        .chunks(GROUP * PER_ITEM)
        .map(|it| it.iter().sum())
        .collect();
    let twin = Twin {
        name: NAME,
        size: &[len],
        grid: &[example::groups(len) * GROUP],
        group: &[GROUP],
        work: Work::Bytes(size_of_val(&values[..])),
        source: SOURCE,
        constants: &[("GROUP", GROUP as f64), ("PER_ITEM", PER_ITEM as f64)],
        floats: &[Floats::Strict],
        output_len: expected.len(),
        is_right: &|output, _| output == expected,
    };

    let (input, mut sums) = (device.upload(&values)?, device.zeros(expected.len())?);
    example::partial_sums(device, &input, &mut sums)?;
    twin.check("typecl", &sums.to_vec()?, Floats::Strict)?;
    let ours = Box::new(|| Ok(example::partial_sums(device, &input, &mut sums)?));
    twin.run(device, report, ours, &values)
}
