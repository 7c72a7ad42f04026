//! Blurs a picture: `cargo run --release --example blur -- IN OUT --sigma S`.

#[path = "../common/picture.rs"]
mod picture;
#[path = "../common/result.rs"]
mod result;
#[cfg(test)]
mod tests;

use std::path::PathBuf;

use anyhow::ensure;
use clap::Parser;
use typecl::image::*;
use typecl::prelude::*;

const MAX_SIGMA: f64 = 1000.0;

/// Blurs the stored values of each channel of a picture with a Gaussian, on an OpenCL device.
#[derive(Parser)]
struct Options {
    /// The PNG or JPEG file to read
    input: PathBuf,
    /// The PNG or JPEG file to write
    output: PathBuf,
    /// The Gaussian's standard deviation in pixels, from 0 to 1000
    #[arg(long, default_value_t = 2.0, allow_negative_numbers = true)]
    sigma: f64,
}

/// One pass along `step`. Past the border, the outermost pixels repeat.
#[kernel]
fn convolve<A: Channel<Value = f32>, B: Channel<Value = f32>>(
    id: Id<2>,
    step: Vec2<f32>,
    weights: &[f32],
    src: &Image<Rgba<A>, 2>,
    dst: &mut OutputImage<Rgba<B>, 2>,
) {
    let centre = Vec2::new(id.x() as f32, id.y() as f32) + 0.5;
    let mut at = centre - step * (weights.len() / 2) as f32;
    let mut sum = Vec4::splat(0.0);
    for &weight in weights {
        sum += src.sample(Sampler(Nearest, ClampToEdge, Unnormalized), at) * weight;
        at += step;
    }
    dst.write(id, sum);
}

/// A Gaussian out to three standard deviations, which adds up to 1.
fn weights(sigma: f64) -> Vec<f32> {
    let radius = (3.0 * sigma).ceil() as i32;
    let height = |at: i32| match at {
        0 => 1.0,
        _ => (-0.5 * (f64::from(at) / sigma).powi(2)).exp(),
    };
    let total: f64 = (-radius..=radius).map(height).sum();
    (-radius..=radius)
        .map(|at| (height(at) / total) as f32)
        .collect()
}

fn run(
    Options {
        input,
        output,
        sigma,
    }: Options,
) -> anyhow::Result<()> {
    ensure!(
        (0.0..=MAX_SIGMA).contains(&sigma),
        "--sigma must lie between 0 and {MAX_SIGMA}, but it is {sigma}"
    );
    picture::check_name(&output)?;
    let picture = picture::open(&input)?;
    let device = Device::best()?;
    println!("device: {device}");

    // 16 bits hold any file's values, and the floats between the passes are not rounded to them.
    let mut image =
        DeviceImage::<Rgba<Unorm16>, 2>::from_image(&device, &Image::from_picture(&picture)?)?;
    let shape = image.shape();
    let mut between = DeviceImage::<Rgba<f32>, 2>::zeros(&device, shape)?;
    let weights = device.upload(&weights(sigma))?;
    convolve::launch(
        &device,
        shape,
        Vec2::new(1.0, 0.0),
        &weights,
        &image,
        &mut between,
    )?;
    convolve::launch(
        &device,
        shape,
        Vec2::new(0.0, 1.0),
        &weights,
        &between,
        &mut image,
    )?;
    result::save(&image, picture.color(), &output)
}

fn main() -> anyhow::Result<()> {
    run(Options::parse())
}
