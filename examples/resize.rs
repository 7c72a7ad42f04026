//! Resizes a picture: `cargo run --release --example resize -- IN OUT --width W`.

#[path = "common/picture.rs"]
mod picture;
#[path = "common/result.rs"]
mod result;

use std::num::NonZeroU32;
use std::path::PathBuf;

use clap::Parser;
use typecl::image::*;
use typecl::prelude::*;

/// Resizes a picture with a linear sampler, on an OpenCL device.
#[derive(Parser)]
struct Options {
    /// The PNG or JPEG file to read
    input: PathBuf,
    /// The PNG or JPEG file to write
    output: PathBuf,
    /// The new width in pixels
    #[arg(long)]
    width: NonZeroU32,
    /// The new height in pixels [default: what keeps the proportions]
    #[arg(long)]
    height: Option<NonZeroU32>,
}

/// Keeps the colour of what is transparent from bleeding into its neighbours.
#[kernel]
fn premultiply(id: Id<2>, src: &Image<Rgba<Unorm16>, 2>, dst: &mut OutputImage<Rgba<f32>, 2>) {
    let texel = src.read(id);
    dst.write(id, (texel.xyz() * texel.w()).extend(texel.w()));
}

/// When it shrinks, several samples cover each new pixel, so that no old one is skipped.
#[kernel]
fn resample(id: Id<2>, src: &Image<Rgba<f32>, 2>, dst: &mut OutputImage<Rgba<Unorm16>, 2>) {
    let (old, new) = (Vec2::from(src.shape()), Vec2::from(dst.shape()));
    let samples = (old + new - 1) / new;
    let size = (new * samples).cast::<f32>();
    let first = Vec2::from(id.coordinates()) * samples;
    let mut sum = Vec4::splat(0.0);
    for y in 0..samples.y() {
        for x in 0..samples.x() {
            let at = ((first + [x, y]).cast::<f32>() + 0.5) / size;
            sum += src.sample(Sampler(Linear, ClampToEdge, Normalized), at);
        }
    }
    let alpha = sum.w() / (samples.x() * samples.y()) as f32;
    dst.write(
        id,
        (sum.xyz() / sum.w().max(f32::MIN_POSITIVE)).extend(alpha),
    );
}

fn resize(
    device: &Device,
    image: &Image<Rgba<Unorm16>, 2>,
    shape: [u64; 2],
) -> typecl::Result<DeviceImage<Rgba<Unorm16>, 2>> {
    let src = DeviceImage::from_image(device, image)?;
    let mut weighted = DeviceImage::zeros(device, src.shape())?;
    let mut dst = DeviceImage::zeros(device, shape)?;
    premultiply::launch(device, src.shape(), &src, &mut weighted)?;
    resample::launch(device, shape, &weighted, &mut dst)?;
    Ok(dst)
}

fn main() -> anyhow::Result<()> {
    let options = Options::parse();
    picture::check_name(&options.output)?;
    let picture = picture::open(&options.input)?;
    let image = Image::from_picture(&picture)?;
    let width = u64::from(options.width.get());
    let in_proportion = width as f64 * f64::from(picture.height()) / f64::from(picture.width());
    let height = options
        .height
        .map_or((in_proportion.round() as u64).max(1), |it| it.get().into());
    let device = Device::best()?;
    println!("device: {device}");
    result::save(
        &resize(&device, &image, [width, height])?,
        picture.color(),
        &options.output,
    )
}

#[test]
fn it_blends_without_bleeding() -> typecl::Result<()> {
    let check = |pixels: &[[u16; 4]], expected: &[[u16; 4]]| {
        let image = Image::from_pixels([pixels.len(), 1], pixels.into())?;
        let found =
            resize(&typecl_tests::device(), &image, [expected.len() as u64, 1])?.to_vec()?;
        let mut pairs = found.as_flattened().iter().zip(expected.as_flattened());
        assert!(pairs.all(|(a, &b)| a.abs_diff(b) <= 4), "{found:?}");
        Ok(())
    };
    let grey = |value| [value, value, value, u16::MAX];
    check(&[0, 400].map(grey), &[0, 100, 300, 400].map(grey))?;
    check(
        &[800, 0, 0, 0, 0, 0, 0, 400].map(grey),
        &[200, 100].map(grey),
    )?;
    check(&[[900, 0, 0, 60000], [0, 900, 0, 0]], &[[900, 0, 0, 30000]])
}
