//! `c = alpha * a * b + beta * c`, for matrices of `f32` whose shapes are `[columns, rows]`.
//!
//! Each element is one chain of `mul_add`s in the order of its terms, so all kernels and devices
//! give the same bits.

// The index of an unrolled loop is what keeps an array in registers.
#![allow(clippy::needless_range_loop, clippy::too_many_arguments)]

use std::array;

use anyhow::ensure;
use typecl::DeviceKind;
use typecl::prelude::*;

pub type Matrix = Buffer<f32, 2>;

/// Queues a kernel for the arguments of [`sgemm`], whose shapes fit.
pub type Kernel = fn(&Device, f32, &Matrix, &Matrix, f32, &mut Matrix) -> typecl::Result<()>;

/// The kernels for GPUs, each after the rows and columns of its tiles. Larger tiles load less.
pub const TILED: [([usize; 2], Kernel); 4] = [
    ([128, 128], by_tiles::<132, 128, 8, 16, 8>),
    ([128, 64], by_tiles::<132, 64, 16, 8, 8>),
    ([64, 64], by_tiles::<68, 64, 16, 8, 4>),
    ([32, 32], by_tiles::<36, 32, 32, 4, 4>),
];

/// Queues `c = alpha * a * b + beta * c`. If `beta` is 0, what `c` held does not matter.
pub fn sgemm(
    device: &Device,
    alpha: f32,
    a: &Matrix,
    b: &Matrix,
    beta: f32,
    c: &mut Matrix,
) -> anyhow::Result<()> {
    let ([depth, rows], [columns, b_rows]) = (a.shape(), b.shape());
    ensure!(
        depth == b_rows,
        "`a` has {depth} columns but `b` has {b_rows} rows: the two must be equal"
    );
    ensure!(
        c.shape() == [columns, rows],
        "the product has the shape {:?}, but `c` has {:?}",
        [columns, rows],
        c.shape()
    );
    let kernel = match device.kind() {
        DeviceKind::Cpu => by_blocks,
        _ => best_tiles(rows, columns, device.limits().compute_units),
    };
    Ok(kernel(device, alpha, a, b, beta, c)?)
}

/// The largest tiles that keep the device busy.
fn best_tiles(rows: usize, columns: usize, units: usize) -> Kernel {
    let is_enough = |[height, width]: [usize; 2]| {
        10 * rows.div_ceil(height) * columns.div_ceil(width) >= 9 * units
    };
    let found = TILED.into_iter().find(|it| is_enough(it.0));
    found.unwrap_or(TILED[TILED.len() - 1]).1
}

/// A row of the tile of `a` is this much longer than the tile is high, to spread it over the banks.
const PADDING: usize = 4;

pub fn by_tiles<
    const PITCH: usize,
    const WIDTH: usize,
    const DEPTH: usize,
    const ROWS: usize,
    const COLUMNS: usize,
>(
    device: &Device,
    alpha: f32,
    a: &Matrix,
    b: &Matrix,
    beta: f32,
    c: &mut Matrix,
) -> typecl::Result<()> {
    let ([columns, rows], height) = (c.shape(), PITCH - PADDING);
    let items = height / ROWS * (WIDTH / COLUMNS);
    let grid = [columns.div_ceil(WIDTH) * items, rows.div_ceil(height)];
    let launch = multiply_tiles::launch::<PITCH, WIDTH, DEPTH, ROWS, COLUMNS>;
    launch(device, grid, alpha, a, b, beta, c)
}

/// A group makes a tile of `c`, of which each work item keeps `ROWS` by `COLUMNS` in registers.
///
/// In each step `DEPTH` terms come from one half of local memory, while the next are on their way
/// to the other. A work item's factors lie there in fours, which it can load at once.
#[kernel(group = [(PITCH - PADDING) / ROWS * (WIDTH / COLUMNS), 1])]
fn multiply_tiles<
    const PITCH: usize,
    const WIDTH: usize,
    const DEPTH: usize,
    const ROWS: usize,
    const COLUMNS: usize,
>(
    id: Id<2>,
    #[local] a_tiles: &mut [[[f32; PITCH]; DEPTH]; 2],
    #[local] b_tiles: &mut [[[f32; WIDTH]; DEPTH]; 2],
    alpha: f32,
    a: &Array<f32, 2>,
    b: &Array<f32, 2>,
    beta: f32,
    c: &mut Array<f32, 2>,
) {
    let (height, own) = (PITCH - PADDING, id.local_id().x());
    let (down, across) = (height / ROWS, WIDTH / COLUMNS);
    let (top, left) = (id.group_id().y() * height, id.group_id().x() * WIDTH);
    let items = down * across;
    // A sub-group is 8 work items wide and 4 high, so that it needs few different factors.
    let (lane, sub_group) = (own % 32, own / 32);
    let x = sub_group % (across / 8) * 8 + lane % 8;
    let y = sub_group / (across / 8) * 4 + lane / 8;

    // The term and the row of each element of `a` that this work item fetches, and so for `b`.
    let of_a = |at: usize| {
        let rounds = height * 8 / items;
        (
            at / rounds * 8 + own % 8,
            at % rounds * (items / 8) + own / 8,
        )
    };
    let of_b = |at: usize| (at * (items / WIDTH) + own / WIDTH, own % WIDTH);
    let (a_count, b_count) = (height * DEPTH / items, WIDTH * DEPTH / items);
    let (mut next_a, mut next_b) = ([0.0; 32], [0.0; 32]);

    let mut sums = [[0.0f32; COLUMNS]; ROWS];
    let steps = a.shape()[0].div_ceil(DEPTH);
    for step in 0..steps + 1 {
        if step < steps {
            #[unroll]
            for at in 0..a_count {
                let (term, row) = of_a(at);
                next_a[at] = or_zero(a, [step * DEPTH + term, top + row]);
            }
            #[unroll]
            for at in 0..b_count {
                let (term, column) = of_b(at);
                next_b[at] = or_zero(b, [left + column, step * DEPTH + term]);
            }
        }
        if step > 0 {
            let (a_tile, b_tile) = (&a_tiles[(step - 1) % 2], &b_tiles[(step - 1) % 2]);
            #[unroll]
            for term in 0..DEPTH {
                let from_a: [f32; ROWS] = array::from_fn(|i| a_tile[term][in_fours(i, y, down)]);
                let from_b: [f32; COLUMNS] =
                    array::from_fn(|j| b_tile[term][in_fours(j, x, across)]);
                add_products(&mut sums, from_a, from_b);
            }
        }
        #[unroll]
        for at in 0..a_count {
            let (term, row) = of_a(at);
            a_tiles[step % 2][term][row] = next_a[at];
        }
        #[unroll]
        for at in 0..b_count {
            // Columns that are 8 apart become neighbours, so neighbours store neighbours in `c`.
            let (term, column) = of_b(at);
            b_tiles[step % 2][term][column / 32 * 32 + column % 8 * 4 + column % 32 / 8] =
                next_b[at];
        }
        id.group().barrier();
    }

    #[unroll]
    for i in 0..ROWS {
        #[unroll]
        for j in 0..COLUMNS {
            let column = j / 4 * 4 * across + x / 8 * 32 + j % 4 * 8 + x % 8;
            store(
                c,
                [left + column, top + in_fours(i, y, down)],
                alpha,
                sums[i][j],
                beta,
            );
        }
    }
}

/// The place of a work item's element `at`, if so many `items` take turns with four each.
#[device]
fn in_fours(at: usize, item: usize, items: usize) -> usize {
    (at / 4 * items + item) * 4 + at % 4
}

#[device]
fn or_zero(matrix: &Array<f32, 2>, [x, y]: [usize; 2]) -> f32 {
    let [width, height] = matrix.shape();
    if x < width && y < height {
        matrix[[x, y]]
    } else {
        0.0
    }
}

#[device]
fn add_products<const ROWS: usize, const COLUMNS: usize>(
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

#[device]
fn store(c: &mut Array<f32, 2>, [x, y]: [usize; 2], alpha: f32, sum: f32, beta: f32) {
    let [width, height] = c.shape();
    if x < width && y < height {
        let kept = if beta == 0.0 { 0.0 } else { beta * c[[x, y]] };
        c[[x, y]] = alpha.mul_add(sum, kept);
    }
}

/// The rows and columns of `c` that fill a CPU's vector registers.
const BLOCK_ROWS: usize = 6;
const BLOCK_COLUMNS: usize = 16;

/// The kernel for CPUs.
pub fn by_blocks(
    device: &Device,
    alpha: f32,
    a: &Matrix,
    b: &Matrix,
    beta: f32,
    c: &mut Matrix,
) -> typecl::Result<()> {
    let grid = Grid::new(c.shape()[0].div_ceil(BLOCK_COLUMNS))?.with_group(1)?;
    multiply_blocks::launch(device, grid, alpha, a, b, beta, c)
}

/// A work item makes some columns of `c`, block by block.
#[kernel]
fn multiply_blocks(
    id: Id<1>,
    alpha: f32,
    a: &Array<f32, 2>,
    b: &Array<f32, 2>,
    beta: f32,
    c: &mut Array<f32, 2>,
) {
    let ([depth, rows], left) = (a.shape(), id.x() * BLOCK_COLUMNS);
    for block in 0..rows.div_ceil(BLOCK_ROWS) {
        let (top, mut sums) = (block * BLOCK_ROWS, [[0.0f32; BLOCK_COLUMNS]; BLOCK_ROWS]);
        let from_a = |term| array::from_fn(|i| a[[term, (top + i).min(rows - 1)]]);
        for term in 0..depth {
            let from_b = array::from_fn(|j| or_zero(b, [left + j, term]));
            add_products(&mut sums, from_a(term), from_b);
        }
        for i in 0..BLOCK_ROWS {
            for j in 0..BLOCK_COLUMNS {
                store(c, [left + j, top + i], alpha, sums[i][j], beta);
            }
        }
    }
}
