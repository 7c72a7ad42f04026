use typecl::prelude::*;

use super::baseline::Comparison;
use crate::opencl::Floats;
use crate::report::Report;

pub const NAME: &str = "saxpy";

#[kernel]
fn saxpy(id: Id<1>, a: f32, x: &[f32], y: &mut [f32]) {
    y[id.x()] += a * x[id.x()];
}

const SOURCE: &str = "
__kernel void saxpy(__global const float *restrict x, __global float *restrict y, float a, uint n)
{
    const uint i = get_global_id(0);
    if (i < n) y[i] += a * x[i];
}";

pub fn run(device: &Device, report: &mut Report, len: usize) -> crate::Result {
    let (a, mut random) = (0.3, fastrand::Rng::new());
    let [x, y] = [(); 2].map(|()| (0..len).map(|_| random.f32()).collect::<Vec<_>>());
    let mut expected = y.clone();
    saxpy::on_host(len, a, &x, &mut expected);
    let comparison = Comparison {
        name: NAME,
        grid: &[len],
        bytes: 3 * size_of_val(&x[..]),
        source: SOURCE,
        floats: &[(Floats::Strict, 0.0), (Floats::Default, 1e-6)],
        initial: &y,
        expected: &expected,
    };

    let (our_x, mut our_y) = (device.upload(&x)?, device.upload(&y)?);
    saxpy::launch(device, len, a, &our_x, &mut our_y)?;
    comparison.check("typecl", &our_y.to_vec()?, 0.0)?;
    let ours = Box::new(|| Ok(saxpy::launch(device, len, a, &our_x, &mut our_y)?));
    comparison.run(device, report, ours, &x, |kernel| {
        kernel.arg(a).arg(len as u32);
    })
}
