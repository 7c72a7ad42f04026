//! The kernel for CPUs.

use std::array;

use typecl::prelude::*;

use super::Matrix;
use super::runs::{add_products, store};

/// The rows and columns of `c` that a CPU keeps in its vector registers.
const BLOCK_ROWS: usize = 6;
const BLOCK_COLUMNS: usize = 16;
/// The blocks of one work item, which lie below each other.
const BLOCKS: usize = 24;
/// The terms of `b` that it copies side by side, where they stay in the first cache.
const PANEL: usize = 256;

pub fn by_blocks(
    device: &Device,
    alpha: f32,
    a: &Matrix,
    b: &Matrix,
    beta: f32,
    c: &mut Matrix,
) -> typecl::Result<()> {
    let [columns, rows] = c.shape();
    let grid = [
        columns.div_ceil(BLOCK_COLUMNS),
        rows.div_ceil(BLOCKS * BLOCK_ROWS),
    ];
    multiply_blocks::launch(device, grid, alpha, a, b, beta, c)
}

#[kernel(group = [1, 1])]
fn multiply_blocks(
    id: Id<2>,
    alpha: f32,
    a: &Array<f32, 2>,
    b: &Array<f32, 2>,
    beta: f32,
    c: &mut Array<f32, 2>,
) {
    let ([depth, rows], [columns, _]) = (a.shape(), b.shape());
    let (left, top) = (id.x() * BLOCK_COLUMNS, id.y() * BLOCKS * BLOCK_ROWS);
    let blocks = (rows - top).div_ceil(BLOCK_ROWS).min(BLOCKS);
    let mut all_sums = [[[0.0f32; BLOCK_COLUMNS]; BLOCK_ROWS]; BLOCKS];
    let mut panel = [[0.0f32; BLOCK_COLUMNS]; PANEL];
    for step in 0..depth.div_ceil(PANEL) {
        let terms = step * PANEL..((step + 1) * PANEL).min(depth);
        for term in terms.clone() {
            panel[term % PANEL] = match left + BLOCK_COLUMNS <= columns {
                true => array::from_fn(|j| b[[left + j, term]]),
                false => array::from_fn(|j| b[[(left + j).min(columns - 1), term]]),
            };
        }
        for block in 0..blocks {
            let (row, mut sums) = (top + block * BLOCK_ROWS, all_sums[block]);
            for term in terms.clone() {
                let from_a = array::from_fn(|i| a[[term, (row + i).min(rows - 1)]]);
                add_products(&mut sums, from_a, panel[term % PANEL]);
            }
            all_sums[block] = sums;
        }
    }
    for row in 0..blocks * BLOCK_ROWS {
        for j in 0..BLOCK_COLUMNS {
            let sum = all_sums[row / BLOCK_ROWS][row % BLOCK_ROWS][j];
            store(c, [left + j, top + row], alpha, [sum], beta);
        }
    }
}
