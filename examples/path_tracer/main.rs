//! A path tracer with traits and enums: `cargo run --release --example path_tracer -- OUT.png`.

mod tracer;

use std::path::PathBuf;

use anyhow::Context;
use clap::{Parser, value_parser};
use image::ColorType;
use typecl::prelude::*;

/// Renders spheres of glass, metal and chalk on an OpenCL device.
#[derive(Parser)]
struct Options {
    /// The PNG or JPEG file to write
    output: PathBuf,
    /// The width in pixels
    #[arg(long, default_value_t = 640, value_parser = value_parser!(u16).range(1..))]
    width: u16,
    /// The height in pixels
    #[arg(long, default_value_t = 320, value_parser = value_parser!(u16).range(1..))]
    height: u16,
    /// The rays for each pixel
    #[arg(long, default_value_t = 128, value_parser = value_parser!(u32).range(1..))]
    samples: u32,
}

fn main() -> anyhow::Result<()> {
    let Options {
        output,
        width,
        height,
        samples,
    } = Options::parse();
    let device = Device::best()?;

    let world = device.upload(&tracer::scene())?;
    let mut picture = device.zeros([width, height])?;
    tracer::render::launch(&device, [width, height], &world, samples, &mut picture)?;
    let pixels = picture.to_vec()?;

    image::save_buffer(
        &output,
        pixels.as_flattened(),
        width.into(),
        height.into(),
        ColorType::Rgb8,
    )
    .with_context(|| format!("cannot write {}", output.display()))?;
    println!("rendered {} on {device}", output.display());
    Ok(())
}

#[test]
fn the_picture_is_that_of_plain_rust() -> anyhow::Result<()> {
    let (device, world, shape) = (typecl_tests::device(), tracer::scene(), [37, 19]);
    let mut expected = Array::from_vec(shape, vec![[0; 3]; 37 * 19])?;
    tracer::render::on_host(shape, &world, 4, &mut expected);
    let mut picture = device.zeros(shape)?;
    tracer::render::launch(&device, shape, &device.upload(&world)?, 4, &mut picture)?;
    assert_eq!(picture.to_vec()?, expected.as_slice());

    let [red, green, blue] = expected[[9, 8]];
    assert!(red > green && red > blue, "the left sphere is red");
    Ok(())
}
