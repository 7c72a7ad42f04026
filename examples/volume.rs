//! Marches rays through a 3-D image: `cargo run --release --example volume -- OUT`.

use std::path::PathBuf;

use anyhow::Context;
use clap::Parser;
use typecl::image::*;
use typecl::prelude::*;

/// The volume fills the cube from 0 to 1, and there is nothing outside it.
const SMOOTH: Sampler<Linear, ClampToBorder, Normalized> =
    Sampler(Linear, ClampToBorder, Normalized);
const VOXELS: usize = 128;
const STEPS: u32 = 256;

/// Renders a ball of gyroid on an OpenCL device.
#[derive(Parser)]
struct Options {
    /// The PNG file to write
    output: PathBuf,
    /// The picture's width and height in pixels
    #[arg(long, default_value_t = 512)]
    size: u32,
}

/// Not every device can write to a 3-D image, so this fills a buffer.
#[kernel]
fn gyroid(id: Id<3>, density: &mut Array<f32, 3>) {
    let at = (Vec3::from(id.coordinates()).cast::<f32>() + 0.5) / VOXELS as f32 - 0.5;
    let (sines, cosines) = (
        at.map(|it| (it * 20.0).sin()),
        at.map(|it| (it * 20.0).cos()),
    );
    let wall = 1.0 - 1.6 * sines.dot(cosines.swizzle([1, 2, 0])).abs();
    density[id] = wall.min((0.48 - at.length()) * 30.0).max(0.0);
}

#[device]
fn slope(volume: &Image<R<f32>, 3>, at: Vec3<f32>, along: [f32; 3]) -> f32 {
    let step = Vec3::from(along) / VOXELS as f32;
    volume.sample(SMOOTH, at + step) - volume.sample(SMOOTH, at - step)
}

#[device]
fn shade(volume: &Image<R<f32>, 3>, at: Vec3<f32>) -> Vec3<f32> {
    let inwards = Vec3::new(
        slope(volume, at, [1.0, 0.0, 0.0]),
        slope(volume, at, [0.0, 1.0, 0.0]),
        slope(volume, at, [0.0, 0.0, 1.0]),
    );
    let light = Vec3::new(-0.3, -0.8, -0.5).dot(inwards) / inwards.length().max(1e-6);
    let depth = (at - 0.5).length() / 0.48;
    let colour = Vec3::new(1.0, 0.3 + 0.5 * depth, 0.1 + 0.3 * depth) * depth * depth;
    colour * (0.3 + 0.8 * light.max(0.0))
}

#[kernel]
fn march(id: Id<2>, volume: &Image<R<f32>, 3>, picture: &mut OutputImage<Rgba<Unorm8>, 2>) {
    let size = Vec2::from(picture.shape()).cast::<f32>();
    let screen = (Vec2::from(id.coordinates()).cast::<f32>() + 0.5) / size - 0.5;
    let forward = Vec3::new(-0.5f32, -0.4, -0.8).normalize();
    let right = forward.cross(Vec3::new(0.0, 1.0, 0.0)).normalize();
    let ray = (forward * 1.8 + right * screen.x() + forward.cross(right) * screen.y()).normalize();

    // The eye is 2 from the centre, so the ball lies between 1.5 and 2.5 along each ray.
    let start = forward * -2.0 + 0.5 + ray * 1.5;
    let (mut colour, mut clear) = (Vec3::splat(0.0), 1.0);
    for step in 0..STEPS {
        let at = start + ray * (step as f32 / STEPS as f32);
        let opacity = (volume.sample(SMOOTH, at) - 0.2).clamp(0.0, 1.0);
        if opacity > 0.0 {
            colour += shade(volume, at) * (opacity * clear);
            clear *= 1.0 - opacity;
        }
        if clear < 0.004 {
            break;
        }
    }
    picture.write(
        id,
        (colour + Vec3::new(0.05, 0.07, 0.12) * clear).extend(1.0),
    );
}

fn volume(device: &Device) -> typecl::Result<DeviceImage<R<f32>, 3>> {
    let shape = [VOXELS; 3];
    let (mut density, mut volume) = (device.zeros(shape)?, DeviceImage::zeros(device, shape)?);
    gyroid::launch(device, shape, &mut density)?;
    volume.copy_from_buffer(Rect::new(shape)?, &density)?;
    Ok(volume)
}

fn render(volume: &DeviceImage<R<f32>, 3>, size: u32) -> typecl::Result<Image<Rgba<Unorm8>, 2>> {
    let mut picture = DeviceImage::zeros(volume.device(), [size; 2])?;
    march::launch(volume.device(), [size; 2], volume, &mut picture)?;
    picture.to_image()
}

fn main() -> anyhow::Result<()> {
    let Options { output, size } = Options::parse();
    let device = Device::best()?;
    println!("device: {device}");
    let picture = render(&volume(&device)?, size)?.into_picture()?;
    picture
        .save(&output)
        .with_context(|| format!("cannot write {}", output.display()))?;
    println!("wrote {}", output.display());
    Ok(())
}

#[test]
fn the_device_draws_what_the_host_does() -> typecl::Result<()> {
    let volume = volume(&typecl_tests::device())?;
    let (found, mut expected) = (render(&volume, 24)?, Image::zeros([24; 2])?);
    march::on_host([24; 2], &volume.to_image()?, expected.as_output());
    let pairs = found
        .pixels()
        .as_flattened()
        .iter()
        .zip(expected.pixels().as_flattened());
    assert!(pairs.map(|(a, &b)| a.abs_diff(b)).max() <= Some(4));
    assert_eq!(expected.pixels()[0], [13, 18, 31, 255]);
    assert!(
        expected
            .pixels()
            .iter()
            .filter(|pixel| pixel[0] > 100)
            .count()
            > 50
    );
    Ok(())
}
