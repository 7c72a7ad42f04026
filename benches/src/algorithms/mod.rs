//! The examples that use work groups, against line-for-line twins in OpenCL C without checks.

mod histogram;
mod nbody;
mod reduction;
mod transpose;
mod twin;

use typecl::Device;

use crate::Result;
use crate::report::Report;

pub fn run(device: &Device, report: &mut Report) -> Result {
    fastrand::seed(1);
    // Each large size has a prime next to it.
    let (lengths, sides, bodies) = match device.kind().is_gpu() {
        true => ([1 << 28, 268_435_399], [16384, 16381], [1 << 17, 131_071]),
        false => ([1 << 24, 16_777_213], [4096, 4093], [4096, 4093]),
    };
    if report.wants(transpose::NAME) {
        for shape in [[1921, 1081], [sides[0]; 2], [sides[1]; 2]] {
            transpose::run(device, report, shape)?;
        }
    }
    let lengths = [10_000_019, lengths[0], lengths[1]];
    type Run = fn(&Device, &mut Report, usize) -> Result;
    for (name, run, lengths) in [
        (histogram::NAME, histogram::run as Run, lengths),
        (nbody::NAME, nbody::run, [1009, bodies[0], bodies[1]]),
        (reduction::NAME, reduction::run, lengths),
    ] {
        if report.wants(name) {
            (lengths.into_iter()).try_for_each(|len| run(device, report, len))?;
        }
    }
    Ok(())
}
