//! Kernels that read and write images, against the same functions on the host.

use typecl::Error;
use typecl::half::f16;
use typecl::image::*;
use typecl::prelude::*;
use typecl_tests::{HostPanic, device, host_panic};

use crate::model::dims;
use crate::panics::{assert_carries_panic, gathered};
use crate::transfers::{check_all, each_format, pixel};

#[kernel]
fn copy<F: Format, const N: usize, K: Kind<N>>(
    id: Id<N>,
    src: &Image<F, N, K>,
    texels: &mut Array<F::Texel, N>,
    dst: &mut OutputImage<F, N, K>,
) {
    let texel = src.read(id);
    texels[id] = texel;
    dst.write(id, texel);
}

/// OpenCL lets a normalised channel be 1.5 units in the last place off.
fn assert_texels_close<F: Format>(found: &[F::Texel], expected: &[F::Texel]) {
    for (&found, &expected) in found.iter().zip(expected) {
        let [a, b] = [found, expected].map(|it| F::widen(it).map(Number::cast::<f64>));
        let is_close = |(a, b): (f64, f64)| a == b || b.abs() < 1.0 && (a - b).abs() < 2e-7;
        assert!(
            a.into_iter().zip(b).all(is_close),
            "{}: {found:?} for {expected:?}",
            F::ANY
        );
    }
}

/// Returns whether the device has the format.
fn through_a_kernel<F: Format, const N: usize, K: Kind<N>>(shape: Dims<N>) -> bool {
    let device = device();
    if !device.image_formats(K::TYPE).unwrap().contains(&F::ANY) {
        return false;
    }
    let pixels = Vec::from_iter((0..shape.len()).map(pixel::<F>));
    let src = DeviceImage::<F, N, K>::from_pixels(&device, shape, &pixels).unwrap();
    let mut dst = DeviceImage::<F, N, K>::zeros(&device, shape).unwrap();
    let mut texels = device.zeros(shape).unwrap();
    match copy::launch::<F, N, K>(&device, shape, &src, &mut texels, &mut dst) {
        // Writing to a 3-D image is an extension.
        Err(Error::Unsupported { .. }) if N == 3 && !K::IS_LAYERED => return false,
        result => result.unwrap(),
    }
    let expected = Vec::from_iter(pixels.iter().map(|&pixel| F::decode(pixel)));
    assert_texels_close::<F>(&texels.to_vec().unwrap(), &expected);
    assert_eq!(dst.to_vec().unwrap(), pixels, "{dst:?}");
    true
}

fn each_kind<F: Format>() -> [bool; 6] {
    [
        through_a_kernel::<F, 1, Plain>(dims([7, 1, 1])),
        through_a_kernel::<F, 1, Buffered>(dims([7, 1, 1])),
        through_a_kernel::<F, 2, Layered>(dims([7, 3, 1])),
        through_a_kernel::<F, 2, Plain>(dims([7, 3, 1])),
        through_a_kernel::<F, 3, Layered>(dims([7, 2, 3])),
        through_a_kernel::<F, 3, Plain>(dims([7, 2, 3])),
    ]
}

#[test]
fn every_kind_and_format_passes_through_a_kernel() {
    check_all("pass through a kernel", each_format!(each_kind));
}

#[kernel]
fn store<F: Format>(id: Id<1>, texels: &[F::Texel], dst: &mut OutputImage<F, 1>) {
    dst.write(id, texels[id.x()]);
}

#[test]
fn writes_round_and_saturate() {
    fn stored<C: Channel>(values: &[C::Value]) -> Vec<C::Stored> {
        let texels = Vec::from_iter(values.iter().map(|&value| Vec4::splat(value)));
        let mut expected = Image::<Rgba<C>, 1>::zeros(values.len()).unwrap();
        let mut found = DeviceImage::from_image(&device(), &expected).unwrap();
        let buffer = device().upload(&texels).unwrap();
        store::on_host(values.len(), &texels, expected.as_output());
        store::launch::<Rgba<C>>(&device(), values.len(), &buffer, &mut found).unwrap();
        assert_eq!(found.to_vec().unwrap(), expected.pixels(), "{found:?}");
        Vec::from_iter(expected.pixels().iter().map(|pixel| pixel[0]))
    }
    let floats = [-7.0, -0.4, 0.003, 0.999, 9.0, f32::INFINITY];
    assert_eq!(stored::<Unorm8>(&floats), [0, 0, 1, 255, 255, 255]);
    assert_eq!(
        stored::<Snorm16>(&floats[1..]),
        [-13107, 98, 32734, 32767, 32767]
    );
    assert_eq!(stored::<u8>(&[255, 256, u32::MAX]), [255; 3]);
    assert_eq!(
        stored::<i16>(&[-5, -40000, 40000]),
        [-5, i16::MIN, i16::MAX]
    );
    assert_eq!(
        stored::<f16>(&[0.25, -2048.0]),
        [0.25, -2048.0].map(f16::from_f32)
    );
}

#[kernel]
fn shifted(id: Id<2>, by: [usize; 2], src: &Image<R<u32>, 2>, dst: &mut OutputImage<R<u32>, 2>) {
    let [width, height] = src.shape();
    let texel = src.read([id.x() + by[0], id.y()]) + (100 * width + 10 * height) as u32;
    dst.write([id.x(), id.y() + by[1]], texel + dst.shape()[1] as u32);
}

#[test]
fn an_access_out_of_range_panics_as_on_the_host() -> typecl::Result<()> {
    let src = Image::from_pixels([3, 2], vec![1000, 2000, 3000, 4000, 5000, 6000])?;
    let on_device = DeviceImage::from_image(&device(), &src)?;
    // The last would be 1 as an `int`.
    for (by, is_inside) in [
        ([2, 3], true),
        ([3, 0], false),
        ([0, 4], false),
        ([(1 << 32) + 1, 0], false),
    ] {
        let mut expected = Image::zeros([1, 4])?;
        let mut found = DeviceImage::from_image(&device(), &expected)?;
        let panic = host_panic(|| shifted::on_host([1, 1], by, &src, expected.as_output()));
        shifted::launch(&device(), [1, 1], by, &on_device, &mut found)?;
        assert_eq!(panic.is_none(), is_inside);
        match found.to_vec() {
            Err(Error::Panic(found)) => assert_eq!(Some(HostPanic::from(&found)), panic),
            found => assert_eq!([&found?[..], expected.pixels()], [[0, 0, 0, 3324]; 2]),
        }
    }
    Ok(())
}

#[device]
fn first<F: Format>(image: &Image<F, 1>) -> F::Texel {
    image.read([0])
}

/// Its parameters have the names of OpenCL's functions.
#[kernel]
fn choose(
    id: Id<1>,
    read_imagei: &Image<R<i32>, 1>,
    other: &Image<R<i32>, 1>,
    write_imagei: &mut OutputImage<R<i32>, 1>,
    odd: &mut OutputImage<R<i32>, 1>,
) {
    let src = [read_imagei, other][id.x() / 2];
    let dst = if id.x().is_multiple_of(2) {
        write_imagei
    } else {
        odd
    };
    dst.write(
        [id.x() / 2],
        first(src) * src.shape()[0] as i32 + id.x() as i32,
    );
}

#[test]
fn an_image_can_be_chosen_at_run_time() -> typecl::Result<()> {
    let line =
        |pixels: &[i32]| DeviceImage::<R<i32>, 1>::from_pixels(&device(), pixels.len(), pixels);
    let (mut even, mut odd) = (line(&[0; 2])?, line(&[0; 2])?);
    choose::launch(
        &device(),
        4,
        &line(&[10])?,
        &line(&[-20, 0])?,
        &mut even,
        &mut odd,
    )?;
    assert_eq!([even.to_vec()?, odd.to_vec()?], [[10, -38], [11, -37]]);
    Ok(())
}

/// Garbage in `src` could keep it going for hours.
#[kernel]
fn count(id: Id<1>, src: &Image<R<u32>, 1>, dst: &mut OutputImage<R<u32>, 1, Buffered>) {
    let mut sum = 1u32;
    for _ in 0..(src.read(id).wrapping_sub(7) as u64) << 12 {
        sum = sum.wrapping_mul(sum) ^ 5;
    }
    dst.write(id, sum);
}

#[test]
fn a_launch_inherits_the_panic_of_an_image() -> typecl::Result<()> {
    let device = device();
    for index in [0, 9] {
        let mut src = DeviceImage::zeros(&device, 4)?;
        let mut dst = DeviceImage::over_buffer(device.zeros(4)?, 4)?;
        src.copy_from_buffer(Rect::new(4)?, &gathered(index)?)?;
        count::launch(&device, 4, &src, &mut dst)?;
        match index {
            0 => assert_eq!(dst.into_buffer().to_vec()?, [1; 4]),
            _ => assert_carries_panic(dst.into_buffer().to_vec()),
        }
    }
    Ok(())
}

#[kernel]
fn add(id: Id<1>, x: &[u8], y: &mut [u8]) {
    y[id.x()] = y[id.x()].wrapping_add(x[id.x()]);
}

#[test]
fn views_start_at_any_offset() -> typecl::Result<()> {
    // Long enough for the variants with wide accesses.
    let data = Vec::from_iter((0..70_000u32).map(|n| (n % 251) as u8));
    let x = device().upload(&data)?;
    for (from, to, len) in [
        (1, 0, 5),
        (0, 3, 0),
        (7, 13, 65_541),
        (128, 256, 65_541),
        (0, 0, 65_541),
    ] {
        let (mut expected, mut y) = (data.clone(), device().upload(&data)?);
        add::on_host(len, &data[from..], &mut expected[to..to + len]);
        add::launch(
            &device(),
            len,
            &x.view(from..)?,
            &mut y.view_mut(to..to + len)?,
        )?;
        assert!(y.to_vec()? == expected, "from {from} to {to}");
    }
    Ok(())
}

#[kernel]
fn mark(id: Id<2>, rows: &mut Array<(u16, Option<f32>), 2>) {
    rows[id] = (rows.shape()[1] as u16, Some(id.y() as f32));
}

#[test]
fn a_view_bounds_its_kernel() -> typecl::Result<()> {
    let mut rows = Box::new(device().zeros([1, 4])?);
    mark::launch(&device(), [1, 2], &mut rows.view_mut(1..3)?)?;
    assert_eq!(
        rows.to_vec()?,
        [(0, None), (2, Some(0.0)), (2, Some(1.0)), (0, None)]
    );
    mark::launch(&device(), [1, 3], &mut rows)?;
    rows.to_vec()?;
    mark::launch(&device(), [1, 3], &mut rows.view_mut(1..3)?)?;
    let error = rows.to_vec().unwrap_err().to_string();
    assert!(
        error.ends_with("the shape is [1, 2] but the index is [0, 2]"),
        "{error}"
    );
    Ok(())
}
