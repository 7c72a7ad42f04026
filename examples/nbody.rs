//! Gravity between all pairs of bodies, through tiles in local memory:
//! `cargo run --release --example nbody`.

use typecl::Result;
use typecl::prelude::*;

/// The bodies in a tile. A group has a work item for each.
pub const TILE: usize = 256;
/// Added to each squared distance, so that a body at no distance pulls with no force.
pub const SOFTENING: f32 = 0.01;

/// A position in x, y and z, and a mass in w.
pub type Body = Vec4<f32>;

#[device]
fn pull(on: Body, other: Body) -> Vec3<f32> {
    let offset = other.xyz() - on.xyz();
    let square = offset.dot(offset) + SOFTENING;
    offset * (other.w() / (square * square.sqrt()))
}

/// A group fetches each tile once, and all its work items then use all of it. Those past the last
/// body still fetch their share, and the last tile is filled up with bodies without mass.
#[kernel(group = TILE)]
fn pull_by_tiles(
    id: Id<1>,
    bodies: &[Body],
    #[local] tile: &mut [Body; TILE],
    accelerations: &mut [Vec3<f32>],
) {
    let body_at = |index: usize| bodies.get(index).copied().unwrap_or(Body::splat(0.0));
    let (own, body) = (id.local_id().x(), body_at(id.x()));
    let mut total = Vec3::splat(0.0);
    for round in 0..bodies.len().div_ceil(TILE) {
        tile[own] = body_at(round * TILE + own);
        id.group().barrier();
        for &other in tile.iter() {
            total += pull(body, other);
        }
        id.group().barrier();
    }
    if id.x() < bodies.len() {
        accelerations[id.x()] = total;
    }
}

/// Sets the acceleration of each body.
pub fn accelerate(
    device: &Device,
    bodies: &Buffer<Body>,
    accelerations: &mut Buffer<Vec3<f32>>,
) -> Result<()> {
    let grid = bodies.len().next_multiple_of(TILE);
    pull_by_tiles::launch(device, grid, bodies, accelerations)
}

/// The same for one body in plain Rust. It adds in the same order, and so gives the same bits.
pub fn on_host(body: Body, bodies: &[Body]) -> Vec3<f32> {
    let pulls = bodies.iter().map(|&other| pull(body, other));
    pulls.fold(Vec3::splat(0.0), |total, one| total + one)
}

/// `len` bodies on a spiral.
pub fn spiral(len: usize) -> Vec<Body> {
    let body = |t: f32| Body::new(t * t.cos(), t * t.sin(), t / 8.0, 1.0 + t % 1.0);
    (0..len).map(|i| body(i as f32 / 16.0)).collect()
}

pub fn main() -> Result<()> {
    let (device, bodies) = (Device::best()?, spiral(300));

    let mut accelerations = device.zeros(bodies.len())?;
    accelerate(&device, &device.upload(&bodies)?, &mut accelerations)?;

    for (&body, found) in bodies.iter().zip(accelerations.to_vec()?) {
        assert_eq!(found, on_host(body, &bodies));
    }
    println!("accelerated {} bodies on {device}", bodies.len());
    Ok(())
}
