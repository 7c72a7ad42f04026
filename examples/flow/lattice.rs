//! The lattice-Boltzmann method, with nine velocities on a plane and one relaxation time.

use std::{array, iter};

use typecl::prelude::*;

/// How many velocities a site has. The lattice has one slice for each.
pub const Q: usize = 9;
const VELOCITIES: [(isize, isize); Q] = [
    (0, 0),
    (1, 0),
    (0, 1),
    (-1, 0),
    (0, -1),
    (1, 1),
    (-1, 1),
    (-1, -1),
    (1, -1),
];
const WEIGHTS: [f32; Q] = [
    4. / 9.,
    1. / 9.,
    1. / 9.,
    1. / 9.,
    1. / 9.,
    1. / 36.,
    1. / 36.,
    1. / 36.,
    1. / 36.,
];
const OPPOSITES: [usize; Q] = [0, 3, 4, 1, 2, 7, 8, 5, 6];

#[derive(Clone, Copy, PartialEq, DeviceType)]
pub enum Site {
    Fluid,
    Wall,
    Inlet,
}

#[derive(Clone, Copy, DeviceType)]
pub struct Fluid {
    /// How far a step goes towards equilibrium. The viscosity is `(1 / omega - 1 / 2) / 3`.
    pub omega: f32,
    pub inflow: [f32; 2],
}

#[device]
fn equilibrium(density: f32, [u, v]: [f32; 2]) -> [f32; Q] {
    array::from_fn(|i| {
        let (x, y) = VELOCITIES[i];
        let along = x as f32 * u + y as f32 * v;
        WEIGHTS[i] * density * (1.0 + 3.0 * along + 4.5 * along * along - 1.5 * (u * u + v * v))
    })
}

/// The density and the velocity.
#[device]
fn moments(shares: &[f32; Q]) -> (f32, [f32; 2]) {
    let density = shares.iter().sum::<f32>();
    let (u, v) = iter::zip(shares, VELOCITIES).fold((0.0, 0.0), |(u, v), (share, (x, y))| {
        (u + share * x as f32, v + share * y as f32)
    });
    (density, [u / density, v / density])
}

#[kernel]
pub fn start(id: Id<2>, fluid: Fluid, lattice: &mut Array<f32, 3>) {
    for (i, share) in equilibrium(1.0, fluid.inflow).into_iter().enumerate() {
        lattice[[id.x(), id.y(), i]] = share;
    }
}

/// Each site takes what its neighbours send, around the edges too, and lets that collide.
#[kernel]
pub fn step(
    id: Id<2>,
    fluid: Fluid,
    sites: &Array<Site, 2>,
    old: &Array<f32, 3>,
    new: &mut Array<f32, 3>,
) {
    let [width, height] = sites.shape();
    let (x, y) = (id.x(), id.y());
    let back =
        |at: usize, by: isize, len: usize| (at as isize - by).rem_euclid(len as isize) as usize;
    let mut shares = [0.0; Q];
    for (i, &(dx, dy)) in VELOCITIES.iter().enumerate() {
        shares[i] = old[[back(x, dx, width), back(y, dy, height), i]];
    }
    let shares = match sites[id] {
        Site::Wall => OPPOSITES.map(|i| shares[i]),
        Site::Inlet => equilibrium(1.0, fluid.inflow),
        Site::Fluid => {
            let (density, velocity) = moments(&shares);
            debug_assert!(
                density.is_finite(),
                "the flow blew up at ({x}, {y}): {shares:?}"
            );
            for (share, goal) in shares.iter_mut().zip(equilibrium(density, velocity)) {
                *share += fluid.omega * (goal - *share);
            }
            shares
        }
    };
    for i in 0..Q {
        new[[x, y, i]] = shares[i];
    }
}

#[device]
pub fn velocity(lattice: &Array<f32, 3>, x: usize, y: usize) -> [f32; 2] {
    moments(&array::from_fn(|i| lattice[[x, y, i]])).1
}

/// An inlet on the left, and a cylinder a little off the middle.
pub fn channel([width, height]: [usize; 2]) -> Vec<Site> {
    let site = |x: usize, y: usize| {
        let square = x.abs_diff(height / 2).pow(2) + y.abs_diff(height * 12 / 25).pow(2);
        match x {
            0 => Site::Inlet,
            _ if square < (height / 12).pow(2) => Site::Wall,
            _ => Site::Fluid,
        }
    };
    Vec::from_iter((0..height).flat_map(|y| (0..width).map(move |x| site(x, y))))
}
