//! Undoes a Gaussian blur with Fourier transforms:
//! `cargo run --release --example fft -- IN OUT --sigma S`.

mod fft;
#[path = "../common/picture.rs"]
mod picture;
#[cfg(test)]
mod reference;
#[path = "../common/result.rs"]
mod result;
#[cfg(test)]
mod tests;

use std::f32::consts::PI;
use std::path::PathBuf;

use anyhow::ensure;
use clap::Parser;
use fft::{Complex, Fft, next_length};
use typecl::image::*;
use typecl::prelude::*;

const MAX_SIGMA: f32 = 100.0;
/// The border around the picture, in standard deviations.
const BORDER: f32 = 16.0;

/// Sharpens a picture that a Gaussian has blurred, by Wiener deconvolution on an OpenCL device.
#[derive(Parser)]
struct Options {
    /// The PNG or JPEG file to read
    input: PathBuf,
    /// The PNG or JPEG file to write
    output: PathBuf,
    /// The blur's standard deviation in pixels, from 0 to 100
    #[arg(long, default_value_t = 2.0, allow_negative_numbers = true)]
    sigma: f32,
    /// The noise's share of the picture's power, above 0 and up to 1. Less sharpens more
    #[arg(long, default_value_t = 0.001, allow_negative_numbers = true)]
    noise: f32,
}

/// The filter is real, so each of two complex planes can hold two channels. A transform wraps
/// around, so the planes mirror the picture past its edges, and their seam lies far from it.
#[kernel]
fn split(id: Id<2>, size: [usize; 2], picture: &Image<Rgba<Unorm16>, 2>, planes: &mut [Complex]) {
    let mirrored = |at: usize, len: usize, padded: usize| match at {
        _ if at < len => at,
        _ if at < (len + padded) / 2 => (2 * len - 1).saturating_sub(at),
        _ => (padded - 1 - at).min(len - 1),
    };
    let [width, height] = picture.shape();
    let texel = picture.read([
        mirrored(id.x(), width, size[0]),
        mirrored(id.y(), height, size[1]),
    ]);
    let at = id.y() * size[0] + id.x();
    planes[at] = Complex::new(texel[0], texel[1]);
    planes[at + size[0] * size[1]] = Complex::new(texel[2], texel[3]);
}

/// Divides by the blur's response where that is above the noise, and keeps the mean as it is.
#[kernel]
fn restore(id: Id<3>, size: [usize; 2], sigma: f32, noise: f32, spectra: &mut [Complex]) {
    let frequency = |at: usize, len: usize| at.min(len - at) as f32 / len as f32;
    let (u, v) = (frequency(id.x(), size[0]), frequency(id.y(), size[1]));
    let response = (-2.0 * PI * PI * sigma * sigma * (u * u + v * v)).exp();
    let gain = response * (1.0 + noise) / (response * response + noise);
    let at = (id.z() * size[1] + id.y()) * size[0] + id.x();
    spectra[at] = spectra[at].scale_add(gain, Complex::ZERO);
}

#[kernel]
fn join(
    id: Id<2>,
    size: [usize; 2],
    planes: &[Complex],
    picture: &mut OutputImage<Rgba<Unorm16>, 2>,
) {
    let at = id.y() * size[0] + id.x();
    let (first, second) = (planes[at], planes[at + size[0] * size[1]]);
    picture.write(id, Vec4::new(first.re, first.im, second.re, second.im));
}

fn run(options: Options) -> anyhow::Result<()> {
    let Options { sigma, noise, .. } = options;
    ensure!(
        (0.0..=MAX_SIGMA).contains(&sigma),
        "--sigma must lie between 0 and {MAX_SIGMA}, but it is {sigma}"
    );
    ensure!(
        noise > 0.0 && noise <= 1.0,
        "--noise must be above 0 and at most 1, but it is {noise}"
    );
    picture::check_name(&options.output)?;
    let picture = picture::open(&options.input)?;
    let device = Device::best()?;
    println!("device: {device}");

    let mut image = DeviceImage::from_image(&device, &Image::from_picture(&picture)?)?;
    let size = image
        .shape()
        .map(|len| next_length(len + 2 * (BORDER * sigma) as usize));
    let (fft, len) = (Fft::new(&device, size)?, 2 * size[0] * size[1]);
    let (mut planes, mut spectra) = (device.zeros(len)?, device.zeros(len)?);
    split::launch(&device, size, size, &image, &mut planes)?;
    fft.forward(&device, &planes, &mut spectra)?;
    restore::launch(
        &device,
        [size[0], size[1], 2],
        size,
        sigma,
        noise,
        &mut spectra,
    )?;
    fft.inverse(&device, &spectra, &mut planes)?;
    join::launch(&device, image.shape(), size, &planes, &mut image)?;
    result::save(&image, picture.color(), &options.output)
}

fn main() -> anyhow::Result<()> {
    run(Options::parse())
}
