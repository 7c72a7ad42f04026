use fastrand::Rng;
use image::{ImageBuffer, Rgb};
use typecl_tests::device;

use super::*;
use crate::fft::BRIEF;
use crate::fft::pass::passes_for;
use crate::fft::shapes::SHAPES;
use crate::reference::error;

const TOLERANCE: f64 = 4e-7;

/// A batch of three or more, which is not brief.
fn check(fft: &Fft, extents: &[usize]) {
    check_batch(fft, extents, BRIEF / extents.iter().product::<usize>() + 3);
}

/// Goes forward and back.
fn check_batch(fft: &Fft, extents: &[usize], batch: usize) {
    let (mut rng, len) = (Rng::with_seed(1), batch * extents.iter().product::<usize>());
    let points = Vec::from_iter((0..len).map(|_| Complex::new(rng.f32() - 0.5, rng.f32() - 0.5)));
    let (input, mut output) = (
        device().upload(&points).unwrap(),
        device().zeros(len).unwrap(),
    );
    fft.forward(&device(), &input, &mut output).unwrap();
    let forward = error(extents, &points, &output.to_vec().unwrap());
    fft.inverse(&device(), &input, &mut output).unwrap();
    let inverse = error(extents, &output.to_vec().unwrap(), &points);
    assert!(
        forward < TOLERANCE && inverse < TOLERANCE,
        "{extents:?}: {forward:e}, {inverse:e}"
    );
}

fn check_as_on_a_gpu<const D: usize>(extents: [usize; D]) {
    check(
        &Fft::from_shapes(&device(), extents, SHAPES).unwrap(),
        &extents,
    );
}

#[test]
fn lengths_of_each_prime_agree_with_rustfft() {
    for len in [1, 840, 2048] {
        check(&Fft::new(&device(), [len]).unwrap(), &[len]);
    }
    check(&Fft::new(&device(), [3, 1029]).unwrap(), &[3, 1029]);
}

#[test]
fn groups_exchange_points_between_their_stages() {
    check_as_on_a_gpu([128]);
    check_batch(
        &Fft::from_shapes(&device(), [343], SHAPES).unwrap(),
        &[343],
        3,
    );
}

#[test]
fn long_lines_and_columns_take_strided_passes() {
    check_as_on_a_gpu([49 * 64]);
    check_as_on_a_gpu([5, 64]);
}

#[test]
#[ignore = "builds a hundred kernels"]
fn every_shape_agrees_with_rustfft() {
    for extents in [[64, 70], [256, 270], [1, 343]] {
        check(&Fft::new(&device(), extents).unwrap(), &extents);
    }
    for &shape in SHAPES.iter().filter(|it| it.fits(&device())) {
        let (len, shapes) = (shape.len, [shape, SHAPES[2]]);
        let alone = Fft::from_shapes(&device(), [len], &[shape]).unwrap();
        check(&alone, &[len]);
        check_batch(&alone, &[len], 1);
        if shape.is_strided {
            let extents = [3 * len, len.min(60)].map(|it| if it % len == 0 { it } else { 3 });
            check(
                &Fft::from_shapes(&device(), extents, &shapes).unwrap(),
                &extents,
            );
        }
    }
}

#[test]
fn each_length_has_passes_and_long_ones_are_split_evenly() {
    let lengths = |len| {
        Vec::from_iter(
            passes_for(len, false, SHAPES)
                .unwrap()
                .iter()
                .map(|it| it.len),
        )
    };
    for len in (1..5000).filter(|&len| next_length(len) == len) {
        assert_eq!(lengths(len).iter().product::<usize>(), len);
    }
    assert_eq!([1000, 65536].map(lengths), [vec![1000], vec![256, 256]]);
}

#[test]
fn wrong_sizes_are_errors() {
    let message = |extents| Fft::new(&device(), extents).err().unwrap().to_string();
    let expected =
        "22 is no product of 2, 3, 5 and 7, as the length of an FFT must be: pad it to 24";
    assert_eq!(message([4, 22]), expected);
    assert!(message([0, 4]).starts_with("0 is no product"));
    assert!(message([usize::MAX, 4]).contains("does not fit one buffer"));

    let run = |input: usize, output: usize| {
        let (input, mut output) = (device().zeros(input)?, device().zeros(output)?);
        Fft::new(&device(), [7])?.forward(&device(), &input, &mut output)
    };
    assert!(run(0, 0).is_ok());
    assert!(
        run(8, 8)
            .unwrap_err()
            .to_string()
            .starts_with("8 points are no whole number")
    );
    assert!(
        run(7, 14)
            .unwrap_err()
            .to_string()
            .ends_with("but the output 14")
    );
}

#[test]
fn blurred_waves_get_their_height_back() {
    const SIGMA: f32 = 1.0;
    // A Gaussian lowers a wave by a known factor. These are level at the edges, as a mirror needs.
    let waves = |sigma: f32| {
        ImageBuffer::from_fn(16, 12, |x, y| {
            Rgb(
                [(x, 4.0 / 16.0), (y, 4.0 / 12.0), (x, 0.0)].map(|(at, halves): (u32, f32)| {
                    let height = 0.4 * (-0.5 * (PI * halves * sigma).powi(2)).exp();
                    (65535.0 * (0.5 + height * (PI * halves * (at as f32 + 0.5)).cos())) as u16
                }),
            )
        })
    };
    device();
    let folder = tempfile::tempdir().unwrap();
    let [input, output] = ["in.png", "out.png"].map(|name| folder.path().join(name));
    waves(SIGMA).save(&input).unwrap();
    let options = |sigma, noise| Options {
        input: input.clone(),
        output: output.clone(),
        sigma,
        noise,
    };
    run(options(SIGMA, 0.001)).unwrap();
    let found = image::open(&output).unwrap().into_rgb16();
    let worst = found
        .iter()
        .zip(waves(0.0).iter())
        .map(|(a, b)| a.abs_diff(*b))
        .max();
    assert!(worst < Some(300), "{worst:?}");

    assert!(
        run(options(-1.0, 0.1))
            .unwrap_err()
            .to_string()
            .starts_with("--sigma")
    );
    assert!(
        run(options(1.0, 0.0))
            .unwrap_err()
            .to_string()
            .starts_with("--noise")
    );
}
