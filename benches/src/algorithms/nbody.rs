#[allow(dead_code)]
#[path = "../../../examples/nbody.rs"]
mod example;

use example::{Body, SOFTENING, TILE};
use typecl::prelude::*;

use super::twin::{Twin, Work};
use crate::opencl::Floats;
use crate::report::Report;

pub const NAME: &str = "nbody";

const SOURCE: &str = "
#define BODY_AT(index) ((index) < len ? bodies[index] : (float4)(0.0f))
__attribute__((reqd_work_group_size(TILE, 1, 1)))
__kernel void nbody(__global const float4 *restrict bodies, __global float3 *restrict accelerations, uint len)
{
    __local float4 tile[TILE];
    const uint id = get_global_id(0), own = get_local_id(0);
    const float4 body = BODY_AT(id);
    float3 total = 0.0f;
    for (uint round = 0; round < (len + TILE - 1) / TILE; round++) {
        tile[own] = BODY_AT(round * TILE + own);
        barrier(CLK_LOCAL_MEM_FENCE);
        for (uint i = 0; i < TILE; i++) {
            const float4 other = tile[i];
            const float3 offset = other.xyz - body.xyz;
            const float square = offset.x * offset.x + offset.y * offset.y + offset.z * offset.z + (float)SOFTENING;
            total += offset * (other.w / (square * sqrt(square)));
        }
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    if (id < len) accelerations[id] = total;
}";

/// The host checks the last body and about as many others as this, since all would take minutes.
const CHECKED: usize = 1000;

pub fn run(device: &Device, report: &mut Report, len: usize) -> crate::Result {
    let numbers = Vec::from_iter((0..len).map(|_| [(); 4].map(|()| fastrand::f32())));
    let bodies = Vec::from_iter(numbers.iter().copied().map(Body::from_array));
    let checked = (0..len).rev().step_by(len.div_ceil(CHECKED));
    let expected = Vec::from_iter(checked.map(|i| (i, example::on_host(bodies[i], &bodies))));
    let twin = Twin {
        name: NAME,
        size: &[len],
        grid: &[len.next_multiple_of(TILE)],
        group: &[TILE],
        work: Work::Pairs(len * len),
        source: SOURCE,
        constants: &[("TILE", TILE as f64), ("SOFTENING", SOFTENING.into())],
        floats: &[Floats::Strict, Floats::Default],
        output_len: 4 * len,
        is_right: &|output: &[f32], floats| {
            let tolerance = match floats {
                Floats::Strict => 0.0,
                Floats::Default => 1e-4 * len as f32,
            };
            let is_close = |&(i, total): &(usize, Vec3<f32>)| {
                (0..3).all(|axis| (output[4 * i + axis] - total[axis]).abs() <= tolerance)
            };
            expected.iter().all(is_close)
        },
    };

    let (input, mut totals) = (device.upload(&bodies)?, device.zeros(len)?);
    example::accelerate(device, &input, &mut totals)?;
    let padded = totals
        .to_vec()?
        .into_iter()
        .flat_map(|it| it.extend(0.0).to_array());
    twin.check("typecl", &Vec::from_iter(padded), Floats::Strict)?;
    let ours = Box::new(|| Ok(example::accelerate(device, &input, &mut totals)?));
    twin.run(device, report, ours, numbers.as_flattened())
}
