//! A first release build of a program with one kernel, beside CubeCL's.

use std::fs;
use std::process::Command;
use std::time::Duration;

use super::project::Project;
use crate::Result;
use crate::report::{Report, Row};

pub const NAME: &str = "cold-build";

const OURS: &str = r#"
use typecl::prelude::*;

#[kernel]
fn saxpy(id: Id<1>, a: f32, x: &[f32], y: &mut [f32]) {
    y[id.x()] += a * x[id.x()];
}

fn main() -> typecl::Result<()> {
    let device = Device::best()?;
    let x = device.upload(&[1.0f32, 2.0, 3.0, 4.0])?;
    let mut y = device.upload(&[1.0f32; 4])?;
    saxpy::launch(&device, 4, 2.0, &x, &mut y)?;
    println!("{:?}", y.to_vec()?);
    Ok(())
}
"#;

const THEIRS: &str = r#"
use cubecl::cuda::CudaRuntime;
use cubecl::prelude::*;

#[cube(launch)]
fn saxpy(a: f32, x: &Array<f32>, y: &mut Array<f32>) {
    y[ABSOLUTE_POS] += a * x[ABSOLUTE_POS];
}

fn main() {
    let client = CudaRuntime::client(&Default::default());
    let x = client.create_from_slice(f32::as_bytes(&[1.0, 2.0, 3.0, 4.0]));
    let y = client.create_from_slice(f32::as_bytes(&[1.0; 4]));
    // SAFETY: both buffers hold four elements.
    let [xs, ys] = [x, y.clone()].map(|it| unsafe { ArrayArg::from_raw_parts(it, 4) });
    let (count, dim) = (CubeCount::Static(1, 1, 1), CubeDim::new_1d(4));
    saxpy::launch::<CudaRuntime>(&client, count, dim, 2.0, xs, ys);
    println!("{:?}", f32::from_bytes(&client.read_one(y).unwrap()));
}
"#;

pub fn run(report: &mut Report) -> Result {
    let ours = build(&Project::with_typecl("cold-typecl")?, OURS)?;
    let (theirs, note) = cubecl()?;
    report.add(Row {
        name: NAME,
        size: "1 kernel",
        peer: "CubeCL 0.10",
        ours,
        theirs,
        note: note.into(),
    });
    Ok(())
}

/// CubeCL's build takes minutes, so its time is kept until the compiler changes.
fn cubecl() -> Result<(Duration, &'static str)> {
    let dependency = r#"cubecl = { version = "=0.10.0", features = ["cuda"] }"#;
    let project = Project::new("cold-cubecl", dependency)?;
    let compiler = String::from_utf8(Command::new("rustc").arg("-V").output()?.stdout)?;
    let record = project.folder.join("seconds");
    if let Ok(text) = fs::read_to_string(&record)
        && let Some(seconds) = text.strip_prefix(&compiler)
    {
        let time = Duration::try_from_secs_f64(seconds.parse()?)?;
        return Ok((time, "CPU time; the peer's is from an earlier run"));
    }
    let time = build(&project, THEIRS)?;
    fs::write(record, format!("{compiler}{}", time.as_secs_f64()))?;
    Ok((time, "CPU time"))
}

fn build(project: &Project, source: &str) -> Result<Duration> {
    project.write_main(source)?;
    project.cpu_time("cargo fetch && cargo clean")?;
    // With a version given, CubeCL builds without a CUDA toolkit.
    project.cpu_time("CUDARC_CUDA_VERSION=13000 cargo build --release --offline")
}
