use std::fs;
use std::path::Path;

use image::codecs::jpeg::JpegEncoder;
use image::{
    DynamicImage, GrayImage, ImageEncoder, ImageFormat, Luma, LumaA, Rgb, RgbImage, imageops,
};
use tempfile::TempDir;

use super::*;

fn run_on(input: &Path, output: &Path) -> anyhow::Result<()> {
    typecl_tests::device();
    run(Options::try_parse_from([
        Path::new("edges"),
        input,
        output,
    ])?)
}

fn edges_of_file(bytes: &[u8]) -> anyhow::Result<GrayImage> {
    let folder = TempDir::new()?;
    let (input, output) = (
        folder.path().join("my picture"),
        folder.path().join("edges.png"),
    );
    fs::write(&input, bytes)?;
    run_on(&input, &output)?;
    Ok(image::open(output)?.into_luma8())
}

fn edges_of(picture: impl Into<DynamicImage>) -> GrayImage {
    let mut file = std::io::Cursor::new(Vec::new());
    picture
        .into()
        .write_to(&mut file, ImageFormat::Png)
        .unwrap();
    edges_of_file(file.get_ref()).unwrap()
}

/// A step from 100 to 110 between columns 7 and 8.
fn step() -> GrayImage {
    GrayImage::from_fn(24, 8, |x, _| Luma([if x < 8 { 100 } else { 110 }]))
}

/// The weights on each side of the step add up to 4.
fn edges_of_step() -> GrayImage {
    GrayImage::from_fn(24, 8, |x, _| Luma([if x == 7 || x == 8 { 40 } else { 0 }]))
}

#[test]
fn every_colour_type_gives_the_same_edges() {
    let step = DynamicImage::from(step());
    let pictures: [DynamicImage; 6] = [
        step.to_luma_alpha8().into(),
        step.to_rgb8().into(),
        step.to_rgba8().into(),
        step.to_luma16().into(),
        step.to_rgba16().into(),
        step,
    ];
    for picture in pictures {
        let colour = picture.color();
        assert_eq!(edges_of(picture), edges_of_step(), "{colour:?}");
    }
}

#[test]
fn a_palette_is_looked_up() {
    let mut file = Vec::new();
    let mut encoder = png::Encoder::new(&mut file, 24, 8);
    encoder.set_color(png::ColorType::Indexed);
    encoder.set_palette(&[100, 100, 100, 110, 110, 110][..]);
    let indices: Vec<u8> = step().iter().map(|&value| u8::from(value > 100)).collect();
    encoder
        .write_header()
        .unwrap()
        .write_image_data(&indices)
        .unwrap();
    assert_eq!(edges_of_file(&file).unwrap(), edges_of_step());
}

#[test]
fn colours_weigh_as_in_rec_601() {
    for (colour, weight) in [([100, 0, 0], 30), ([0, 100, 0], 59), ([0, 0, 100], 11)] {
        let picture = RgbImage::from_fn(2, 1, |x, _| Rgb(if x == 0 { [0; 3] } else { colour }));
        assert_eq!(edges_of(picture).into_raw(), [4 * weight; 2]);
    }
}

#[test]
fn only_what_can_be_seen_has_edges() {
    let row = |pixels: [[u8; 2]; 2]| {
        image::GrayAlphaImage::from_fn(2, 1, |x, _| LumaA(pixels[x as usize]))
    };
    assert_eq!(edges_of(row([[0, 0], [255, 0]])).into_raw(), [0, 0]);
    assert_eq!(edges_of(row([[0, 0], [0, 255]])).into_raw(), [255, 255]);
}

#[test]
fn a_rotated_jpeg_comes_out_upright() {
    // A TIFF header and one entry: orientation 6, which is a quarter turn clockwise.
    let exif = b"II*\0\x08\0\0\0\x01\0\x12\x01\x03\0\x01\0\0\0\x06\0\0\0\0\0\0\0";
    let mut file = Vec::new();
    let mut encoder = JpegEncoder::new_with_quality(&mut file, 100);
    encoder.set_exif_metadata(exif.to_vec()).unwrap();
    // Each block of 8 × 8 pixels is flat, so that JPEG loses nothing.
    step().write_with_encoder(encoder).unwrap();
    assert_eq!(
        edges_of_file(&file).unwrap(),
        imageops::rotate90(&edges_of_step())
    );
}

#[test]
fn a_file_that_is_cut_short_is_refused() {
    let busy = GrayImage::from_fn(200, 200, |x, y| Luma([(x * x * y % 251) as u8]));
    for format in [ImageFormat::Jpeg, ImageFormat::Png] {
        let mut file = std::io::Cursor::new(Vec::new());
        busy.write_to(&mut file, format).unwrap();
        let file = file.into_inner();
        let error = edges_of_file(&file[..file.len() / 2]).unwrap_err();
        assert!(error.root_cause().to_string().contains("end"), "{error:#}");
    }
}

#[test]
fn tiny_pictures_work() {
    let picture =
        |width, height, pixels: &[u8]| GrayImage::from_raw(width, height, pixels.to_vec()).unwrap();
    assert_eq!(edges_of(picture(1, 1, &[9])), picture(1, 1, &[0]));
    assert_eq!(
        edges_of(picture(1, 3, &[0, 1, 3])),
        picture(1, 3, &[4, 12, 8])
    );
}

#[test]
fn errors_name_the_file_and_the_cause() {
    let folder = TempDir::new().unwrap();
    let path = |name| folder.path().join(name);
    step().save(path("step.png")).unwrap();
    fs::write(path("text.png"), "not a picture").unwrap();
    for (input, output, expected) in [
        ("missing.png", "out.png", "missing.png as a PNG or JPEG"),
        ("text.png", "out.png", "text.png as a PNG or JPEG"),
        ("step.png", "out.gif", "out.gif: the name must end in .png"),
        ("step.png", "nowhere/out.png", "cannot write"),
    ] {
        let error = run_on(&path(input), &path(output)).unwrap_err().to_string();
        assert!(error.contains(expected), "{error}");
        assert!(!path(output).exists());
    }
}
