#[path = "../../../examples/path_tracer/tracer.rs"]
mod example;

use std::cell::RefCell;

use example::{Material, Sphere, Vec3, render};
use typecl::prelude::*;

use super::Race;
use crate::Result;
use crate::opencl::{Floats, allocate, product, upload};

/// The host checks one row in this many, since all would take minutes.
const ROW_STEP: usize = 61;

/// The C's `Sphere`.
fn packed(sphere: &Sphere) -> [f32; 9] {
    let (kind, color, parameter) = match sphere.material {
        Material::Diffuse(albedo) => (0, albedo, 0.0),
        Material::Metal { albedo, fuzz } => (1, albedo, fuzz),
        Material::Glass { index } => (2, Vec3::ONE, index),
        Material::Light(color) => (3, color, 0.0),
    };
    let Vec3 { x, y, z } = sphere.center;
    [
        x,
        y,
        z,
        sphere.radius,
        color.x,
        color.y,
        color.z,
        parameter,
        f32::from_bits(kind),
    ]
}

pub fn run(race: &mut Race<'_>) -> Result {
    let (device, world) = (race.device, example::scene());
    let (shape @ [width, height], samples) = race.by_device(([1920, 1080], 16), ([256, 128], 4u32));
    let mut expected = Array::from_vec(shape, vec![[0; 3]; width * height])?;
    let rows = (ROW_STEP / 2..height).step_by(ROW_STEP);
    for y in rows.clone() {
        render::on_host(
            Grid::new([width, 1])?.with_offset([0, y])?,
            &world,
            samples,
            &mut expected,
        );
    }
    let mean_error = |picture: &[u8]| {
        let at = Vec::from_iter(
            rows.clone()
                .flat_map(|y| 3 * width * y..3 * width * (y + 1)),
        );
        let error =
            |&at: &usize| f64::from(picture[at].abs_diff(expected.as_slice().as_flattened()[at]));
        at.iter().map(error).sum::<f64>() / at.len() as f64
    };

    let c_world = upload(
        device,
        Vec::from_iter(world.iter().map(packed)).as_flattened(),
    )?;
    let c_picture = allocate::<u8>(device, 3 * width * height)?;
    let twins = race.twins(include_str!("path_tracer.cl"), &shape, |kernel| {
        kernel
            .arg(c_world.clone())
            .arg(world.len() as u32)
            .arg(samples);
        kernel
            .arg(c_picture.clone())
            .arg(width as u32)
            .arg(height as u32);
    })?;

    let (world, picture) = (device.upload(&world)?, RefCell::new(device.zeros(shape)?));
    race.run(
        &product(&[width, height, samples as usize]),
        Box::new(|| {
            Ok(render::launch(
                device,
                shape,
                &world,
                samples,
                &mut *picture.borrow_mut(),
            )?)
        }),
        || Ok(mean_error(picture.borrow().to_vec()?.as_flattened()) == 0.0),
        twins,
        // Another rounding sends a few rays elsewhere.
        |floats| {
            Ok(mean_error(&super::take(&c_picture)?)
                <= if floats == Floats::Strict { 0.0 } else { 3.0 })
        },
    )
}
