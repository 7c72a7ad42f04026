//! Transfers of images of every kind and format.

use proptest::prelude::*;
use typecl::half::f16;
use typecl::image::*;
use typecl::prelude::*;
use typecl::{Error, ToDims};
use typecl_tests::{device, seeded};

use crate::model::{Model, Pitched, Step, assert_verdict, dims, indices};

/// `$function::<Format>` for each of the 48 formats.
macro_rules! each_format {
    ($function:ident) => {
        each_format!($function: Unorm8 Unorm16 Snorm8 Snorm16 u8 u16 u32 i8 i16 i32 f16 f32)
    };
    ($function:ident : $($channel:ident)*) => {
        [$(
            $function::<R<$channel>> as fn() -> [bool; 6],
            $function::<Rg<$channel>>,
            $function::<Rgba<$channel>>,
            $function::<Bgra<$channel>>,
        )*]
    };
}

pub(crate) use each_format;

/// Runs every format's check, even after one fails. Each returns the kinds that the device has.
pub fn check_all(what: &str, checks: [fn() -> [bool; 6]; 48]) {
    let results = checks.map(std::panic::catch_unwind);
    assert!(results.iter().all(Result::is_ok), "see the panics above");
    let count = results
        .into_iter()
        .flatten()
        .flatten()
        .filter(|&it| it)
        .count();
    println!("{count} of 288 kinds and formats are supported, and {what}");
    // OpenCL asks every device for these many.
    assert!(count >= 6 * 11, "{count}");
}

/// A pixel with a different value in each channel, among them negative ones and the extremes.
pub fn pixel<F: Format>(n: usize) -> F::Pixel {
    F::encode(F::narrow(std::array::from_fn(|channel| {
        let step = ((n * 4 + channel) * 37 % 255) as f64 - 127.0;
        let is_float = F::Value::from_f64(0.5) != F::Value::ZERO;
        let is_signed = F::Value::MIN < F::Value::ZERO;
        F::Value::from_f64(match (is_float, is_signed) {
            (true, _) => step / 127.0,
            (false, true) => step * [1.0, 258.0, 2e7][n % 3],
            (false, false) => (step + 127.0) * [1.0, 258.0, 2e7][n % 3],
        })
    })))
}

/// Returns whether the device has the format.
fn round_trip<F: Format, const N: usize, K: Kind<N>>(shape: Dims<N>) -> bool {
    let pixels = Vec::from_iter((0..shape.len()).map(pixel::<F>));
    let is_listed = device().image_formats(K::TYPE).unwrap().contains(&F::ANY);
    let mut image = match DeviceImage::<F, N, K>::from_pixels(&device(), shape, &pixels) {
        Err(Error::Image(ImageError::UnsupportedFormat { .. })) if !is_listed => return false,
        other => other.unwrap(),
    };
    assert_eq!(image.to_vec().unwrap(), pixels, "{image:?}");
    let mut copy = DeviceImage::<F, N, K>::zeros(&device(), shape).unwrap();
    let zeros = vec![F::Pixel::default(); shape.len()];
    assert_eq!(copy.to_vec().unwrap(), zeros, "{image:?}");
    copy.copy_rect(Rect::new(shape).unwrap(), &image).unwrap();
    assert_eq!(copy.to_vec().unwrap(), pixels, "{image:?}");
    for &pixel in &pixels[..6] {
        image.fill(F::decode(pixel)).unwrap();
        assert_eq!(
            image.to_vec().unwrap(),
            vec![pixel; shape.len()],
            "{image:?}"
        );
    }
    true
}

fn round_trips<F: Format>() -> [bool; 6] {
    [
        round_trip::<F, 1, Plain>(dims([7, 1, 1])),
        round_trip::<F, 1, Buffered>(dims([7, 1, 1])),
        round_trip::<F, 2, Layered>(dims([7, 3, 1])),
        round_trip::<F, 2, Plain>(dims([7, 3, 1])),
        round_trip::<F, 3, Layered>(dims([7, 2, 3])),
        round_trip::<F, 3, Plain>(dims([7, 2, 3])),
    ]
}

#[test]
fn every_kind_and_format_round_trips() {
    check_all("round-trip", each_format!(round_trips));
}

fn regions<const N: usize, K: Kind<N>>(step: &Step)
where
    [usize; N]: ToDims<N>,
    Rect<N>: Pitched,
{
    type F = Rgba<u16>;
    type Pixels = Model<[u16; 4]>;
    let make = |n| [n as u16, 1, 2, 3];
    let (source, before) = (
        Model::new(step.shapes[0], 1, make),
        Model::new(step.shapes[1], 1000, make),
    );
    let image =
        |it: &Pixels| DeviceImage::<F, N, K>::from_pixels(&device(), dims(it.shape), &it.data);
    let buffer = |it: &Pixels| device().upload(&it.data)?.reshape(dims::<N>(it.shape));
    let check = |model: &dyn Fn(&mut Pixels) -> bool,
                 real: &dyn Fn(&mut DeviceImage<F, N, K>) -> typecl::Result<()>| {
        let (mut expected, mut image) = (before.clone(), image(&before).unwrap());
        assert_verdict(real(&mut image), model(&mut expected), step);
        assert_eq!(image.to_vec().unwrap(), expected.data);
    };
    let (rect, copy) = (step.rect::<N>(), |model: &mut Pixels| {
        model.copy(&source, step)
    });
    let from_host = rect.reversed().pitched(source.shape).reversed();
    check(&copy, &|it| it.write_rect(from_host, &source.data));
    check(&copy, &|it| it.copy_rect(rect, &image(&source)?));
    check(&copy, &|it| it.copy_from_buffer(rect, &buffer(&source)?));
    check(&copy, &|it| {
        let mut out = before.data.clone();
        let result = image(&source)?.read_rect(rect.pitched(before.shape), &mut out);
        it.write(&out).and(result)
    });
    check(&copy, &|it| {
        let mut out = buffer(&before)?;
        let result = image(&source)?.copy_to_buffer(rect, &mut out);
        it.write(&out.to_vec()?).and(result)
    });
    check(&copy, &|it| {
        let (from, region) = (dims(step.from), dims(step.region));
        let rows = image(&source)?.map(from, region, |rows| rows.concat())?;
        assert_eq!(
            Some(rows.len()),
            indices(source.shape, step.from, step.region).map(|it| it.len())
        );
        it.map_mut(dims(step.to), region, |places| {
            let places = places.iter_mut().flat_map(|row| row.iter_mut());
            places.zip(rows).for_each(|(place, pixel)| *place = pixel);
        })
    });
    check(&|model| model.copy_within(step), &|it| {
        it.copy_rect_within(rect)
    });
    check(&|model| model.fill(step, [9, 8, 65535, 6]), &|it| {
        it.fill_rect(dims(step.to), dims(step.region), Vec4::new(9, 8, 70000, 6))
    });
}

proptest! {
    #![proptest_config(seeded(64))]

    #[test]
    fn regions_with_one_coordinate(step in Step::random(1)) {
        regions::<1, Plain>(&step);
        regions::<1, Buffered>(&step);
    }

    #[test]
    fn regions_with_two_coordinates(step in Step::random(2)) {
        regions::<2, Plain>(&step);
        regions::<2, Layered>(&step);
    }

    #[test]
    fn regions_with_three_coordinates(step in Step::random(3)) {
        regions::<3, Plain>(&step);
        regions::<3, Layered>(&step);
    }
}

#[test]
fn padded_rows_start_at_their_pitch() -> typecl::Result<()> {
    let data = Vec::from_iter((0..48).map(|n| n as f32));
    let description = Description::<Rgba<f32>, 2>::new([2, 3])?.with_row_pitch(64)?;
    let pixels = DeviceImage::from_pixels(&device(), description, data.as_chunks().0)?.to_vec()?;
    assert_eq!(
        [pixels[0][0], pixels[2][0], pixels[4][0]],
        [0.0, 16.0, 32.0]
    );
    let short = DeviceImage::from_pixels(&device(), description, data[..36].as_chunks().0);
    assert_eq!(
        short.unwrap_err().to_string(),
        "the region needs 10 elements of the source, which has 9"
    );
    Ok(())
}

#[test]
fn padded_slices_and_layers_start_at_their_pitch() -> typecl::Result<()> {
    let (device, data) = (device(), Vec::from_iter(0..40u16));
    let lines = Description::<R<u16>, 2, Layered>::new([2, 3])?.with_slice_pitch(12)?;
    assert_eq!(
        DeviceImage::from_pixels(&device, lines, &data)?.to_vec()?,
        [0, 1, 6, 7, 12, 13]
    );
    let volume = Description::<R<u16>, 3>::new([1, 2, 2])?.with_row_pitch(6)?;
    assert_eq!(
        DeviceImage::from_pixels(&device, volume, &data)?.to_vec()?,
        [0, 3, 6, 9]
    );
    let volume = volume.with_slice_pitch(24)?;
    assert_eq!(
        DeviceImage::from_pixels(&device, volume, &data)?.to_vec()?,
        [0, 3, 12, 15]
    );
    Ok(())
}

#[test]
fn an_array_reads_back_all_its_layers_and_copies_to_a_volume() -> typecl::Result<()> {
    let pixels = Vec::from_iter(0..12u8);
    let layers = DeviceImage::<R<u8>, 3, Layered>::from_pixels(&device(), [2, 2, 3], &pixels)?;
    assert_eq!(layers.to_vec()?, pixels);
    let mut volume = DeviceImage::<R<u8>, 3>::zeros(&device(), [2, 2, 2])?;
    volume.copy_rect(Rect::new([2, 2, 2])?.with_src_origin([0, 0, 1])?, &layers)?;
    assert_eq!(volume.to_vec()?, pixels[4..]);
    Ok(())
}

#[test]
fn an_image_shares_the_pixels_of_its_buffer() -> typecl::Result<()> {
    let buffer = device().upload(&[1u32, 2, 3, 4])?;
    let refused = DeviceImage::<R<u32>, 1, Buffered>::over_buffer(buffer, 5).unwrap_err();
    assert_eq!(
        refused.to_string(),
        "the width of 5 is over the 4 pixels that the image's buffer holds"
    );
    let mut image = DeviceImage::<R<u32>, 1, Buffered>::over_buffer(refused.into_buffer(), 3)?;
    assert_eq!(image.to_vec()?, [1, 2, 3]);
    image.fill_rect(1, 2, 9)?;
    assert_eq!(image.into_buffer().to_vec()?, [1, 9, 9, 4]);
    Ok(())
}

#[test]
fn a_panic_in_a_map_ends_the_mapping() -> typecl::Result<()> {
    let mut image = DeviceImage::<R<u8>, 2>::zeros(&device(), [2, 2])?;
    let panic = typecl_tests::host_panic(|| {
        let _ = image.map_mut([0, 0], [2, 2], |rows| {
            rows[1][0] = 5;
            rows[2][0] = 6;
        });
    });
    assert!(panic.is_some());
    assert_eq!(image.to_vec()?, [0, 0, 5, 0]);
    Ok(())
}
