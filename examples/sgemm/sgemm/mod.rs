//! `c = alpha * a * b + beta * c`, for matrices of `f32` whose shapes are `[columns, rows]`.
//!
//! Each element is a chain of `mul_add`s in the order of its terms. Where `c` is too small to keep
//! a GPU busy, the terms are cut into a few parts, whose sums are added in order.

// The index of an unrolled loop is what keeps an array in registers.
#![allow(clippy::needless_range_loop, clippy::too_many_arguments)]

mod blocks;
pub mod plan;
mod runs;
pub mod tiles;

use anyhow::ensure;
use plan::Plan;
use typecl::DeviceKind;
use typecl::prelude::*;

pub type Matrix = Buffer<f32, 2>;

/// What it takes to multiply matrices of some sizes.
pub struct Sgemm {
    sizes: [usize; 3],
    /// A CPU has none.
    plan: Option<Plan>,
    /// The sums of each part, one below the other, if there are several.
    sums: Option<Matrix>,
}

impl Sgemm {
    /// For an `a` with `m` rows and `k` columns, and a `b` with `k` rows and `n` columns.
    pub fn new(device: &Device, [m, n, k]: [usize; 3]) -> typecl::Result<Self> {
        let units = device.limits().compute_units;
        let plan = (device.kind() != DeviceKind::Cpu).then(|| Plan::best([m, n, k], units));
        Self::with_plan(device, [m, n, k], plan)
    }

    pub fn with_plan(
        device: &Device,
        sizes: [usize; 3],
        plan: Option<Plan>,
    ) -> typecl::Result<Self> {
        let ([m, n, _], parts) = (sizes, plan.map_or(1, |it| it.parts));
        let sums = (parts > 1)
            .then(|| device.zeros([n, m.saturating_mul(parts)]))
            .transpose()?;
        Ok(Self { sizes, plan, sums })
    }

    /// Queues `c = alpha * a * b + beta * c`. If `beta` is 0, what `c` held does not matter.
    pub fn run(
        &mut self,
        device: &Device,
        alpha: f32,
        a: &Matrix,
        b: &Matrix,
        beta: f32,
        c: &mut Matrix,
    ) -> anyhow::Result<()> {
        let [m, n, k] = self.sizes;
        for (name, matrix, expected) in [("a", a, [k, m]), ("b", b, [n, k]), ("c", c, [n, m])] {
            let shape = matrix.shape();
            ensure!(
                shape == expected,
                "`{name}` has the shape {shape:?}, but needs {expected:?} for m, n, k = {m}, {n}, {k}"
            );
        }
        match (self.plan, &mut self.sums) {
            (None, _) => blocks::by_blocks(device, alpha, a, b, beta, c)?,
            (Some(Plan { tiled, .. }), None) => (tiled.launch)(device, 1, alpha, a, b, beta, c)?,
            (Some(Plan { tiled, parts }), Some(sums)) => {
                (tiled.launch)(device, parts, 1.0, a, b, 0.0, sums)?;
                add_parts::launch(device, [n, m], parts, alpha, sums, beta, c)?;
            }
        }
        Ok(())
    }
}

#[kernel]
fn add_parts(
    id: Id<2>,
    parts: usize,
    alpha: f32,
    sums: &Array<f32, 2>,
    beta: f32,
    c: &mut Array<f32, 2>,
) {
    let mut sum = 0.0;
    for part in 0..parts {
        sum += sums[[id.x(), part * c.shape()[1] + id.y()]];
    }
    runs::store(c, id.coordinates(), alpha, [sum], beta);
}
