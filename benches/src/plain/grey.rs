use typecl::prelude::*;

use super::baseline::Comparison;
use crate::opencl::Floats;
use crate::report::Report;

pub const NAME: &str = "grey";

#[kernel]
fn grey(id: Id<1>, rgb: &[[u8; 3]], out: &mut [u8]) {
    let [r, g, b] = rgb[id.x()];
    out[id.x()] = ((77 * r as u32 + 150 * g as u32 + 29 * b as u32) >> 8) as u8;
}

const SOURCE: &str = "
__kernel void grey(__global const uchar *restrict rgb, __global uchar *restrict grey, uint n)
{
    const uint i = get_global_id(0);
    if (i >= n) return;
    __global const uchar *pixel = rgb + 3 * i;
    grey[i] = (77 * pixel[0] + 150 * pixel[1] + 29 * pixel[2]) >> 8;
}";

pub fn run(device: &Device, report: &mut Report, [width, height]: [usize; 2]) -> crate::Result {
    let len = width * height;
    let bytes = crate::measure::random_bytes(3 * len);
    let (pixels, blank) = (bytes.as_chunks().0, vec![0; len]);
    let mut expected = blank.clone();
    grey::on_host(len, pixels, &mut expected);
    let comparison = Comparison {
        name: NAME,
        grid: &[len],
        bytes: 4 * len,
        source: SOURCE,
        floats: &[(Floats::Strict, 0.0)],
        initial: &blank,
        expected: &expected,
    };

    let (rgb, mut output) = (device.upload(pixels)?, device.upload(&blank)?);
    grey::launch(device, len, &rgb, &mut output)?;
    comparison.check("typecl", &output.to_vec()?, 0.0)?;
    let ours = Box::new(|| Ok(grey::launch(device, len, &rgb, &mut output)?));
    comparison.run(device, report, ours, &bytes, |kernel| {
        kernel.arg(len as u32);
    })
}
