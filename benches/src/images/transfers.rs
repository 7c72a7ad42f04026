//! Transfers of a whole image, and of the middle of a buffer.

use typecl::image::DeviceImage;
use typecl::ocl;
use typecl::prelude::*;

use super::{Bench, Rgba8, check};
use crate::Result;

/// Races two expressions that each give a `Result<()>`.
macro_rules! race {
    ($bench:expr, $name:literal, $ours:expr, $theirs:expr) => {
        $bench.race(
            $name,
            &mut [Box::new(|| Ok($ours?)), Box::new(|| Ok($theirs?))],
        )?
    };
}

pub fn images(bench: &mut Bench<'_>) -> Result {
    let (device, queue, side, pixels) = (bench.device, bench.queue, bench.side, bench.pixels);
    let (shape, bytes) = ([side; 2], pixels.as_flattened());
    let ours = || DeviceImage::<Rgba8, 2>::from_pixels(device, shape, pixels);
    let (mut a, mut b, mut buffer) = (ours()?, ours()?, device.zeros(shape)?);
    let (their_a, their_b) = (bench.ocl_image()?, bench.ocl_image()?);
    let their_buffer = ocl::Buffer::<u8>::builder()
        .queue(queue.clone())
        .len(bytes.len())
        .build()?;
    let (mut out, mut their_out, all) = (pixels.to_vec(), bytes.to_vec(), Rect::new(shape)?);

    race!(
        bench,
        "image-write",
        a.write(pixels),
        their_a.write(bytes).enq()
    );
    race!(
        bench,
        "image-copy",
        b.copy_rect(all, &a),
        their_a.cmd().copy(&their_b, [0; 3]).enq()
    );
    race!(
        bench,
        "to-buffer",
        a.copy_to_buffer(all, &mut buffer),
        their_a.cmd().copy_to_buffer(&their_buffer, 0).enq()
    );
    // ocl's own `fill` panics.
    let (color, none) = ([1.0f32, 0.0, 0.2, 1.0], None::<&ocl::Event>);
    race!(
        bench,
        "image-fill",
        a.fill(color.into()),
        ocl::core::enqueue_fill_image(
            queue,
            &their_a,
            color.map(f32::to_ne_bytes).as_flattened(),
            [0; 3],
            [side, side, 1],
            none,
            None::<&mut ocl::Event>,
            None
        )
    );
    race!(
        bench,
        "image-read",
        b.read(&mut out),
        their_b.read(&mut their_out).enq()
    );
    check("image", out.as_flattened(), &their_out)
}

pub fn rects(bench: &mut Bench<'_>) -> Result {
    let (device, side, bytes) = (bench.device, bench.side, bench.pixels.as_flattened());
    let (row, region, origin) = (
        4 * side,
        [3 * side, side / 4 * 3, 1],
        [side / 2, side / 8, 0],
    );
    let ours = || device.upload(bytes)?.reshape([row, side]);
    let theirs = || -> Result<_> {
        let buffer = ocl::Buffer::builder()
            .queue(bench.queue.clone())
            .len(bytes.len())
            .build()?;
        buffer.write(bytes).enq()?;
        Ok(buffer)
    };
    let (mut a, mut b, their_a, their_b) = (ours()?, ours()?, theirs()?, theirs()?);
    let (mut out, mut their_out) = (bytes.to_vec(), bytes.to_vec());
    let inwards = Rect::new([region[0], region[1]])?.with_dst_origin([origin[0], origin[1]])?;
    let (inwards, outwards) = (
        inwards.with_src_pitch(row),
        inwards.with_src_pitch(row).reversed(),
    );

    race!(
        bench,
        "rect-write",
        a.write_rect(inwards, bytes),
        their_a
            .write(bytes)
            .rect(origin, [0; 3], region, row, 0, row, 0)
            .enq()
    );
    race!(
        bench,
        "rect-copy",
        b.copy_rect(inwards, &a),
        their_a
            .copy(&their_b, None, None)
            .rect([0; 3], origin, region, row, 0, row, 0)
            .enq()
    );
    race!(
        bench,
        "rect-read",
        b.read_rect(outwards, &mut out),
        their_b
            .read(&mut their_out)
            .rect(origin, [0; 3], region, row, 0, row, 0)
            .enq()
    );
    check("rect", &out, &their_out)
}
