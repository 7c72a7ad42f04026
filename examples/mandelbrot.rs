//! Renders the Mandelbrot set: `cargo run --release --example mandelbrot -- OUT.png`.

use std::f32::consts::LN_2;
use std::path::PathBuf;

use anyhow::Context;
use clap::Parser;
use image::ColorType;
use typecl::prelude::*;

/// Renders the Mandelbrot set on an OpenCL device.
#[derive(Parser)]
struct Options {
    /// The PNG or JPEG file to write
    output: PathBuf,
    /// The width in pixels
    #[arg(long, default_value_t = 1920, value_parser = clap::value_parser!(u16).range(1..))]
    width: u16,
    /// The height in pixels
    #[arg(long, default_value_t = 1280, value_parser = clap::value_parser!(u16).range(1..))]
    height: u16,
}

const MAX_STEPS: u32 = 500;

/// How many steps `z = z² + c` takes to escape, with a fraction that hides the bands, or 0 if it
/// stays.
#[device]
fn escape_time(re: f32, im: f32) -> f32 {
    let (mut x, mut y) = (0.0f32, 0.0f32);
    for step in 0..MAX_STEPS {
        let norm = x * x + y * y;
        if norm > 256.0 {
            return step as f32 + 3.5 - norm.ln().ln() / LN_2;
        }
        (x, y) = (x * x - y * y + re, 2.0 * x * y + im);
    }
    0.0
}

#[device]
fn shade(time: f32, phase: f32) -> u8 {
    (127.5 - 127.5 * (1.1 * time.sqrt() + phase).cos()) as u8
}

#[kernel]
fn mandelbrot(id: Id<2>, picture: &mut Array<[u8; 3], 2>) {
    let [width, height] = picture.shape();
    let pixel = (3.6 / width as f32).max(2.4 / height as f32);
    let re = (id.x() as f32 - width as f32 / 2.0) * pixel - 0.6;
    let im = (id.y() as f32 - height as f32 / 2.0) * pixel;
    let time = escape_time(re, im);
    picture[id] = if time > 0.0 {
        [shade(time, -1.9), shade(time, -1.4), shade(time, -0.7)]
    } else {
        [0, 0, 0]
    };
}

fn main() -> anyhow::Result<()> {
    let Options {
        output,
        width,
        height,
    } = Options::parse();
    let device = Device::best()?;

    let mut picture = device.zeros([width, height])?;
    mandelbrot::launch(&device, [width, height], &mut picture)?;
    let pixels = picture.to_vec()?;

    image::save_buffer(
        &output,
        pixels.as_flattened(),
        width.into(),
        height.into(),
        ColorType::Rgb8,
    )
    .with_context(|| format!("cannot write {}", output.display()))?;
    println!(
        "rendered {} ({width} × {height}) on {device}",
        output.display()
    );
    Ok(())
}
