//! How soon a new process has its first result, once the device is open.

use std::process::Command;
use std::time::{Duration, Instant};
use std::{env, fs, path};

use typecl::prelude::*;
use typecl::tuning::inspect;

use crate::Result;
use crate::opencl::{Floats, build};
use crate::report::{Report, Row};

pub const NAME: &str = "start";
/// In a child, what it times.
const PART: &str = "TYPECL_BENCH_START";
const CACHE: &str = "target/bench/cache";
const SIDE: usize = 512;

/// A step of an edge-preserving filter. It has about 50 lines.
#[kernel]
fn denoise(id: Id<2>, strength: f32, src: &Array<[f32; 3], 2>, dst: &mut Array<[f32; 3], 2>) {
    let [width, height] = src.shape();
    let (x, y) = (id.x(), id.y());
    let centre = src[id];
    if x < 2 || y < 2 || x + 2 >= width || y + 2 >= height {
        dst[id] = centre;
        return;
    }
    let mut mean = 0.0;
    let mut squares = 0.0;
    for j in 0..3 {
        for i in 0..3 {
            let [r, g, b] = src[[x + i - 1, y + j - 1]];
            let luma = 0.299 * r + 0.587 * g + 0.114 * b;
            mean += luma / 9.0;
            squares += luma * luma / 9.0;
        }
    }
    let variance = (squares - mean * mean).max(1e-4);
    let mut sums = [0.0f32; 3];
    let mut total = 0.0;
    for j in 0..5 {
        for i in 0..5 {
            let other = src[[x + i - 2, y + j - 2]];
            let mut distance = 0.0;
            for channel in 0..3 {
                let gap = other[channel] - centre[channel];
                distance += gap * gap;
            }
            let reach = (i as f32 - 2.0).abs() + (j as f32 - 2.0).abs();
            let weight = 1.0 / (1.0 + reach + distance / variance);
            for channel in 0..3 {
                sums[channel] += weight * other[channel];
            }
            total += weight;
        }
    }
    let mut result = centre;
    for channel in 0..3 {
        let smooth = sums[channel] / total;
        let mixed = centre[channel] + strength * (smooth - centre[channel]);
        let change = (mixed - centre[channel]).abs();
        if change < 0.5 {
            result[channel] = mixed.clamp(0.0, 1.0);
        } else {
            result[channel] = mean;
        }
    }
    dst[id] = result;
}

/// The time of `part`, and how much of it turned Rust into C.
fn child(device: &Device, part: &str) -> Result<[Duration; 2]> {
    let pixels = (0..SIDE * SIDE).map(|_| [(); 3].map(|()| fastrand::f32()));
    let src = Array::from_vec([SIDE; 2], pixels.collect())?;
    let (mut expected, mut dst) = (src.clone(), device.zeros([SIDE; 2])?);
    denoise::on_host([SIDE; 2], 0.5, &src, &mut expected);
    let src = device.upload(src.as_slice())?.reshape([SIDE; 2])?;
    device.finish()?;

    if part == "build" {
        let (source, start) = (denoise::source()?, Instant::now());
        return build(device, &source, Floats::Strict).map(|_| [start.elapsed(), Duration::ZERO]);
    }
    let start = Instant::now();
    let seen = inspect(|| denoise::launch(device, [SIDE; 2], 0.5, &src, &mut dst))?;
    device.finish()?;
    let time = start.elapsed();
    if dst.to_vec()? != expected.as_slice() {
        return Err("typecl differs from plain Rust".into());
    }
    Ok([time, seen[0].translation_time()])
}

/// The median of three processes. A cold one has no cache, not even the driver's own.
fn time(part: &str, is_cold: bool) -> Result<[Duration; 2]> {
    let mut command = Command::new(env::current_exe()?);
    command.args(["runtime", NAME]).env(PART, part);
    match is_cold {
        true => command.envs([
            ("TYPECL_CACHE", "off"),
            ("CUDA_CACHE_DISABLE", "1"),
            ("POCL_KERNEL_CACHE", "0"),
        ]),
        false => command.env("TYPECL_CACHE", path::absolute(CACHE)?),
    };
    let mut once = || -> Result<[Duration; 2]> {
        let output = command.output()?;
        let text = String::from_utf8(output.stdout)?;
        let seconds = (text.lines().last()).and_then(|it| serde_json::from_str(it).ok());
        let seconds: [f64; 2] =
            seconds.ok_or_else(|| String::from_utf8_lossy(&output.stderr).into_owned())?;
        Ok(seconds.map(Duration::from_secs_f64))
    };
    if !is_cold {
        once()?;
    }
    let mut times = [once()?, once()?, once()?];
    times.sort();
    Ok(times[1])
}

pub fn run(device: &Device, report: &mut Report) -> Result {
    if let Ok(part) = env::var(PART) {
        report.discard();
        println!("{:?}", child(device, &part)?.map(|it| it.as_secs_f64()));
        return Ok(());
    }
    let _ = fs::remove_dir_all(CACHE);
    let [ours, translation] = time("result", false)?;
    let peers = [
        (
            "typecl, no cache",
            time("result", true)?[0],
            format!("of ours, Rust to C is {translation:.2?}"),
        ),
        (
            "ocl, the build alone",
            time("build", false)?[0],
            "with the driver's own cache".into(),
        ),
    ];
    for (peer, theirs, note) in peers {
        report.add(Row {
            name: NAME,
            size: "50 lines",
            peer,
            ours,
            theirs,
            note,
        });
    }
    Ok(())
}
