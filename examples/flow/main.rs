//! The vortices behind a cylinder: `cargo run --release --example flow -- OUT.png`.

mod lattice;

use std::path::PathBuf;

use anyhow::Context;
use clap::Parser;
use image::ColorType;
use lattice::{Fluid, Q, Site, velocity};
use typecl::prelude::*;

/// Simulates a flow around a cylinder on an OpenCL device, and draws its vorticity.
#[derive(Parser)]
struct Options {
    /// The PNG or JPEG file to write
    output: PathBuf,
    /// The channel's height in sites. It is four times as long
    #[arg(long, default_value_t = 120, value_parser = clap::value_parser!(u16).range(96..=4096))]
    height: u16,
    /// The steps of time
    #[arg(long, default_value_t = 20_000)]
    steps: u32,
}

/// Red where the fluid turns one way, and blue where it turns the other.
#[kernel]
fn draw(
    id: Id<2>,
    sites: &Array<Site, 2>,
    lattice: &Array<f32, 3>,
    picture: &mut Array<[u8; 3], 2>,
) {
    let ([width, height], x, y) = (sites.shape(), id.x(), id.y());
    let [u, v] = velocity(lattice, x, y);
    let curl = (velocity(lattice, (x + 1).min(width - 1), y)[1] - v)
        - (velocity(lattice, x, (y + 1) % height)[0] - u);
    let strength = (curl.abs() * height as f32 / 1.5).min(1.0);
    let ink = if curl > 0.0 {
        [190.0, 30.0, 40.0]
    } else {
        [30.0, 80.0, 170.0]
    };
    picture[id] = match sites[id] {
        Site::Wall => [60; 3],
        _ => ink.map(|ink| (255.0 + strength * (ink - 255.0)) as u8),
    };
}

fn simulate(sites: &Buffer<Site, 2>, fluid: Fluid, steps: u32) -> typecl::Result<Buffer<f32, 3>> {
    let (device, [width, height]) = (sites.device(), sites.shape());
    let mut old = device.zeros([width, height, Q])?;
    let mut new = device.zeros([width, height, Q])?;
    lattice::start::launch(device, [width, height], fluid, &mut old)?;
    for _ in 0..steps {
        lattice::step::launch(device, [width, height], fluid, sites, &old, &mut new)?;
        std::mem::swap(&mut old, &mut new);
    }
    Ok(old)
}

fn main() -> anyhow::Result<()> {
    let Options {
        output,
        height,
        steps,
    } = Options::parse();
    let device = Device::best()?;

    let shape = [4 * usize::from(height), height.into()];

    let mut picture = device.zeros(shape)?;
    let sites = device.upload(&lattice::channel(shape))?.reshape(shape)?;
    // The Reynolds number is 150.
    let viscosity = 0.1 * f32::from(height / 6) / 150.0;
    let fluid = Fluid {
        omega: 1.0 / (3.0 * viscosity + 0.5),
        inflow: [0.1, 0.0],
    };
    let lattice = simulate(&sites, fluid, steps)?;
    draw::launch(&device, shape, &sites, &lattice, &mut picture)?;

    let [width, height] = shape.map(|extent| extent as u32);
    image::save_buffer(
        &output,
        picture.to_vec()?.as_flattened(),
        width,
        height,
        ColorType::Rgb8,
    )
    .with_context(|| format!("cannot write {}", output.display()))?;
    println!(
        "simulated {steps} steps on {device}, and wrote {}",
        output.display()
    );
    Ok(())
}

/// Between two walls, the slowest wave of the velocity decays as `exp(-viscosity · (π / gap)² · t)`.
#[test]
fn a_flow_between_walls_slows_as_its_viscosity_says() -> anyhow::Result<()> {
    let (device, shape) = (typecl_tests::device(), [2, 18]);
    let mut sites = vec![Site::Fluid; 2 * 18];
    sites[..4].fill(Site::Wall);
    let sites = device.upload(&sites)?.reshape(shape)?;
    let fluid = Fluid {
        omega: 1.25,
        inflow: [0.02, 0.0],
    };
    let speed = |steps| {
        let lattice = Array::from_vec([2, 18, Q], simulate(&sites, fluid, steps)?.to_vec()?)?;
        anyhow::Ok(velocity(&lattice, 0, 9)[0])
    };
    let rate = (speed(150)? / speed(250)?).ln() / 100.0;
    let expected = 0.1 * (std::f32::consts::PI / 16.0).powi(2);
    assert!(
        (rate / expected - 1.0).abs() < 0.02,
        "{rate} for {expected}"
    );
    Ok(())
}
