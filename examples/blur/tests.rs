use std::fs;
use std::io::Cursor;

use image::codecs::jpeg::JpegEncoder;
use image::{ColorType, DynamicImage, ImageBuffer, ImageEncoder, ImageFormat};

use super::*;

fn blur_file(bytes: &[u8], sigma: f64, name: &str) -> anyhow::Result<DynamicImage> {
    typecl_tests::device();
    let folder = tempfile::tempdir()?;
    let (input, output) = (folder.path().join("in"), folder.path().join(name));
    fs::write(&input, bytes)?;
    run(Options {
        input,
        output: output.clone(),
        sigma,
    })?;
    Ok(image::open(output)?)
}

fn png(picture: &DynamicImage) -> Vec<u8> {
    let mut file = Cursor::new(Vec::new());
    picture.write_to(&mut file, ImageFormat::Png).unwrap();
    file.into_inner()
}

fn noise() -> DynamicImage {
    let value = |n: u32| (n.wrapping_mul(2_654_435_761).rotate_left(n % 13) >> 16) as u16;
    let pixel = |x, y| image::Rgba([0, 1, 2, 3].map(|channel| value(4 * (23 * y + x) + channel)));
    ImageBuffer::from_fn(23, 9, pixel).into()
}

fn samples(picture: &DynamicImage) -> Vec<f64> {
    let bytes = picture.as_bytes();
    match picture.color().bytes_per_pixel() / picture.color().channel_count() {
        1 => bytes.iter().map(|&it| it.into()).collect(),
        _ => bytes
            .as_chunks()
            .0
            .iter()
            .map(|&it| u16::from_ne_bytes(it).into())
            .collect(),
    }
}

/// Against the two-dimensional sum in `f64`.
fn assert_blurred(found: &DynamicImage, source: &DynamicImage, sigma: f64) {
    let outline = |it: &DynamicImage| (it.color(), it.width(), it.height());
    assert_eq!(outline(found), outline(source));
    let (width, height) = (source.width() as i64, source.height() as i64);
    let (channels, radius) = (
        i64::from(source.color().channel_count()),
        (3.0 * sigma).ceil() as i64,
    );
    let source = samples(source);
    for (index, found) in (0..).zip(samples(found)) {
        let (channel, x, y) = (
            index % channels,
            index / channels % width,
            index / channels / width,
        );
        let (mut sum, mut total) = (0.0, 0.0);
        for dy in -radius..=radius {
            for dx in -radius..=radius {
                let weight = (-((dx * dx + dy * dy) as f64) / (2.0 * sigma * sigma)).exp();
                let pixel = (y + dy).clamp(0, height - 1) * width + (x + dx).clamp(0, width - 1);
                sum += weight * source[(pixel * channels + channel) as usize];
                total += weight;
            }
        }
        assert!(
            (found - sum / total).abs() < 1.0,
            "{found} for {} at {x}, {y}",
            sum / total
        );
    }
}

#[test]
fn every_colour_type_is_within_one_level() {
    let all = noise();
    let pictures: [DynamicImage; 8] = [
        all.to_luma8().into(),
        all.to_luma_alpha8().into(),
        all.to_rgb8().into(),
        all.to_rgba8().into(),
        all.to_luma16().into(),
        all.to_luma_alpha16().into(),
        all.to_rgb16().into(),
        all,
    ];
    for picture in &pictures {
        for sigma in [0.4, 5.1] {
            assert_blurred(
                &blur_file(&png(picture), sigma, "out.png").unwrap(),
                picture,
                sigma,
            );
        }
        assert_eq!(&blur_file(&png(picture), 0.0, "out.png").unwrap(), picture);
        assert!(
            !blur_file(&png(picture), 1.0, "out.jpg")
                .unwrap()
                .color()
                .has_alpha()
        );
    }
}

#[test]
fn a_palette_s_colours_are_blurred() -> anyhow::Result<()> {
    let mut file = Vec::new();
    let mut encoder = png::Encoder::new(&mut file, 3, 1);
    encoder.set_color(png::ColorType::Indexed);
    encoder.set_palette(&[200, 0, 0, 0, 0, 100][..]);
    encoder.set_trns(&[255, 40][..]);
    encoder.write_header()?.write_image_data(&[0, 1, 1])?;
    let colours = vec![200, 0, 0, 255, 0, 0, 100, 40, 0, 0, 100, 40];
    let expanded = image::RgbaImage::from_raw(3, 1, colours).unwrap();
    assert_blurred(&blur_file(&file, 1.0, "out.png")?, &expanded.into(), 1.0);
    Ok(())
}

#[test]
fn a_rotated_photograph_comes_out_upright() -> anyhow::Result<()> {
    // Orientation 6: turn it a quarter clockwise.
    let exif = b"MM\0\x2a\0\0\0\x08\0\x01\x01\x12\0\x03\0\0\0\x01\0\x06\0\0\0\0\0\0";
    let mut file = Vec::new();
    let mut encoder = JpegEncoder::new(&mut file);
    encoder.set_exif_metadata(exif.into())?;
    encoder.write_image(&noise().to_rgb8(), 23, 9, ColorType::Rgb8.into())?;
    let upright = image::load_from_memory(&file)?.rotate90();
    assert_blurred(&blur_file(&file, 1.5, "out.png")?, &upright, 1.5);
    Ok(())
}

#[test]
fn a_bad_sigma_is_named() {
    for sigma in [-1.0, f64::NAN, f64::INFINITY, 1e9] {
        let error = blur_file(&png(&noise()), sigma, "out.png").unwrap_err();
        assert!(
            error.to_string().starts_with("--sigma must lie between"),
            "{error}"
        );
    }
}
