//! What both kernels do with *runs*, which are a few neighbours in a row.

use std::array;

use typecl::prelude::*;

/// The index of a run. Rounding changes nothing, but shows that the run is aligned.
#[device]
fn start_of<const RUN: usize>(matrix: &Array<f32, 2>, [x, y]: [usize; 2]) -> usize {
    (y * (matrix.shape()[0] / RUN) + x / RUN) * RUN
}

/// The neighbours from `[x, y]` on, or else zeros.
#[device]
pub fn run_if<const RUN: usize>(
    is_wanted: bool,
    matrix: &Array<f32, 2>,
    [x, y]: [usize; 2],
) -> [f32; RUN] {
    match is_wanted {
        true => array::from_fn(|at| matrix.as_slice()[start_of::<RUN>(matrix, [x, y]) + at]),
        false => [0.0; RUN],
    }
}

#[device]
pub fn add_products<const ROWS: usize, const COLUMNS: usize>(
    sums: &mut [[f32; COLUMNS]; ROWS],
    from_a: [f32; ROWS],
    from_b: [f32; COLUMNS],
) {
    #[unroll]
    for i in 0..ROWS {
        #[unroll]
        for j in 0..COLUMNS {
            sums[i][j] = from_a[i].mul_add(from_b[j], sums[i][j]);
        }
    }
}

/// Updates a run of `c`, unless it lies outside.
#[device]
pub fn store<const RUN: usize>(
    c: &mut Array<f32, 2>,
    [x, y]: [usize; 2],
    alpha: f32,
    sums: [f32; RUN],
    beta: f32,
) {
    let [width, height] = c.shape();
    if x + RUN <= width && y < height {
        let old: [f32; RUN] = run_if(beta != 0.0, c, [x, y]);
        let start = start_of::<RUN>(c, [x, y]);
        for at in 0..RUN {
            c.as_mut_slice()[start + at] = alpha.mul_add(sums[at], beta * old[at]);
        }
    }
}
