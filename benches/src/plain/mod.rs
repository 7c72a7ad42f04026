//! Kernels as a newcomer writes them, against the same in OpenCL C as a competent person does.

mod baseline;
mod grey;
mod saxpy;
mod sobel;

use typecl::Device;

use crate::Result;
use crate::report::Report;

pub fn run(device: &Device, report: &mut Report) -> Result {
    fastrand::seed(1);
    // Each large size has a prime next to it.
    let (lengths, sides) = match device.kind().is_gpu() {
        true => ([1 << 28, 268_435_399], [16384, 16381]),
        false => ([1 << 24, 16_777_213], [4096, 4093]),
    };
    let pictures = [[64, 48], [1921, 1081], [sides[0]; 2], [sides[1]; 2]];
    if report.wants(saxpy::NAME) {
        let lengths = [4096, 1_000_003].into_iter().chain(lengths);
        lengths
            .into_iter()
            .try_for_each(|len| saxpy::run(device, report, len))?;
    }
    if report.wants(grey::NAME) {
        pictures
            .into_iter()
            .try_for_each(|shape| grey::run(device, report, shape))?;
    }
    if report.wants(sobel::NAME) {
        pictures
            .into_iter()
            .try_for_each(|shape| sobel::run(device, report, shape))?;
    }
    Ok(())
}
