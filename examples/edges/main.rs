//! Finds the edges in a picture: `cargo run --release --example edges -- IN OUT`.

#[path = "../common/picture.rs"]
mod picture;
#[cfg(test)]
mod tests;

use std::path::PathBuf;
use std::time::{Duration, Instant};

use anyhow::{Context, ensure};
use clap::Parser;
use image::ColorType;
use typecl::prelude::*;

/// Finds the edges in a picture on an OpenCL device, and checks them against the host's.
#[derive(Parser)]
struct Options {
    /// The PNG or JPEG file to read
    input: PathBuf,
    /// The PNG or JPEG file to write
    output: PathBuf,
}

/// Rec. 601 luma. What is transparent becomes mid-grey, against which both black and white show.
#[kernel]
fn grey(id: Id<1>, rgba: &[[u8; 4]], out: &mut [u8]) {
    let [r, g, b, a] = rgba[id.x()];
    let luma = (77 * r as u32 + 150 * g as u32 + 29 * b as u32 + 128) >> 8;
    let alpha = a as u32;
    out[id.x()] = ((luma * alpha + 128 * (255 - alpha) + 127) / 255) as u8;
}

/// Three pixels, of which the middle one counts twice.
#[device]
fn weigh(first: u8, middle: u8, last: u8) -> i32 {
    first as i32 + 2 * middle as i32 + last as i32
}

/// The size of the Sobel gradient. Past the border, the outermost pixels repeat.
#[kernel]
fn sobel(id: Id<2>, src: &Array<u8, 2>, dst: &mut Array<u8, 2>) {
    let [width, height] = src.shape();
    let (x, y) = (id.x(), id.y());
    let (left, right) = (x.saturating_sub(1), (x + 1).min(width - 1));
    let (up, down) = (y.saturating_sub(1), (y + 1).min(height - 1));
    let across = weigh(src[[right, up]], src[[right, y]], src[[right, down]])
        - weigh(src[[left, up]], src[[left, y]], src[[left, down]]);
    let along = weigh(src[[left, down]], src[[x, down]], src[[right, down]])
        - weigh(src[[left, up]], src[[x, up]], src[[right, up]]);
    dst[id] = (across.abs() + along.abs()).min(255) as u8;
}

/// Returns the edges, and the time of the kernels alone.
fn on_device(
    device: &Device,
    rgba: &[[u8; 4]],
    shape: [u32; 2],
) -> typecl::Result<(Vec<u8>, Duration)> {
    let rgba = device.upload(rgba)?;
    let mut luma = device.zeros(rgba.len())?;
    let mut edges = device.zeros(shape)?;
    device.finish()?;

    let start = Instant::now();
    grey::launch(device, rgba.len(), &rgba, &mut luma)?;
    let luma = luma.reshape(shape)?;
    sobel::launch(device, shape, &luma, &mut edges)?;
    device.finish()?;
    let kernels = start.elapsed();

    Ok((edges.to_vec()?, kernels))
}

/// The same two functions as plain Rust.
fn on_host(rgba: &[[u8; 4]], shape: [u32; 2]) -> typecl::Result<(Vec<u8>, Duration)> {
    // Not zeros, whose pages the system would only provide while the clock runs.
    let mut luma = vec![1; rgba.len()];
    let mut edges = Array::from_vec(shape, vec![1; rgba.len()])?;

    let start = Instant::now();
    grey::on_host(rgba.len(), rgba, &mut luma);
    sobel::on_host(shape, &Array::from_vec(shape, luma)?, &mut edges);
    let kernels = start.elapsed();

    Ok((edges.into_vec(), kernels))
}

fn run(Options { input, output }: Options) -> anyhow::Result<()> {
    picture::check_name(&output)?;
    let picture = picture::open(&input)?.into_rgba8();
    let (width, height) = picture.dimensions();
    let (rgba, _) = picture.as_chunks();
    let device = Device::best()?;
    println!("{}: {width} × {height} pixels", input.display());
    println!("device: {device}");

    let (_, first_run) = on_device(&device, rgba, [width, height])?;
    let start = Instant::now();
    let (edges, kernels) = on_device(&device, rgba, [width, height])?;
    let with_transfers = start.elapsed();
    let (expected, host) = on_host(rgba, [width, height])?;

    for (time, what) in [
        (first_run, "device, first run, which builds the kernels"),
        (
            with_transfers,
            "device, second run, with allocation and transfers",
        ),
        (kernels, "device, second run, kernels alone"),
        (host, "host, the same functions on one core"),
    ] {
        println!("{:10.3} ms  {what}", time.as_secs_f64() * 1e3);
    }
    ensure!(
        edges == expected,
        "the device's pixels differ from the host's"
    );
    println!("the pixels of device and host are identical");

    image::save_buffer(&output, &edges, width, height, ColorType::L8)
        .with_context(|| format!("cannot write {}", output.display()))?;
    println!("wrote {}", output.display());
    Ok(())
}

fn main() -> anyhow::Result<()> {
    run(Options::parse())
}
