use typecl::prelude::*;

use super::baseline::Comparison;
use crate::opencl::Floats;
use crate::report::Report;

pub const NAME: &str = "sobel";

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

const SOURCE: &str = "
#define AT(x, y) ((int)src[(y) * width + (x)])
__kernel void sobel(__global const uchar *restrict src, __global uchar *restrict dst, int width, int height)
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
}";

pub fn run(device: &Device, report: &mut Report, shape: [usize; 2]) -> crate::Result {
    let [width, height] = shape;
    // Full contrast would saturate nearly every pixel, and so hide wrong ones.
    let pixels: Vec<_> = crate::measure::random_bytes(width * height)
        .iter()
        .map(|it| it / 2)
        .collect();
    let blank = vec![0; pixels.len()];
    let mut expected = Array::from_vec(shape, blank.clone())?;
    sobel::on_host(
        shape,
        &Array::from_vec(shape, pixels.clone())?,
        &mut expected,
    );
    let comparison = Comparison {
        name: NAME,
        grid: &shape,
        bytes: 2 * pixels.len(),
        source: SOURCE,
        floats: &[(Floats::Strict, 0.0), (Floats::Default, 1.0)],
        initial: &blank,
        expected: expected.as_slice(),
    };

    let src: Buffer<u8, 2> = device.upload(&pixels)?.reshape(shape)?;
    let mut dst: Buffer<u8, 2> = device.zeros(shape)?;
    sobel::launch(device, shape, &src, &mut dst)?;
    comparison.check("typecl", &dst.to_vec()?, 0.0)?;
    let ours = Box::new(|| Ok(sobel::launch(device, shape, &src, &mut dst)?));
    comparison.run(device, report, ours, &pixels, |kernel| {
        kernel.arg(width as i32).arg(height as i32);
    })
}
