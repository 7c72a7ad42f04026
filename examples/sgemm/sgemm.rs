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

/// A kernel for GPUs.
#[derive(Clone, Copy)]
pub struct Tiled {
    /// The rows and columns of its tiles.
    pub tile: [usize; 2],
    /// It moves so many neighbours at once, so the rows of all matrices must be multiples of that.
    pub run: usize,
    pub kernel: Kernel,
}

/// Larger tiles and longer runs need fewer loads, and come first.
pub const TILED: [Tiled; 6] = [
    tiled::<132, 128, 8, 16, 8, 4>(),
    tiled::<132, 128, 8, 16, 8, 1>(),
    tiled::<132, 64, 16, 8, 8, 4>(),
    tiled::<132, 64, 16, 8, 8, 1>(),
    tiled::<68, 64, 16, 8, 4, 1>(),
    tiled::<36, 32, 32, 4, 4, 1>(),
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
        _ => best_tiles([rows, columns, depth], device.limits().compute_units),
    };
    Ok(kernel(device, alpha, a, b, beta, c)?)
}

/// The largest tiles that keep the device busy.
fn best_tiles([rows, columns, depth]: [usize; 3], units: usize) -> Kernel {
    let suits = |it: &Tiled| {
        let groups = rows.div_ceil(it.tile[0]) * columns.div_ceil(it.tile[1]);
        10 * groups >= 9 * units && columns.is_multiple_of(it.run) && depth.is_multiple_of(it.run)
    };
    let smallest = TILED[TILED.len() - 1];
    TILED.into_iter().find(suits).unwrap_or(smallest).kernel
}

/// A row of the tile of `a` is this much longer than the tile is high, to spread it over the banks.
const PADDING: usize = 4;
/// The most runs that a work item fetches from one matrix in a step.
const MOST_RUNS: usize = 16;

pub const fn tiled<
    const PITCH: usize,
    const WIDTH: usize,
    const DEPTH: usize,
    const ROWS: usize,
    const COLUMNS: usize,
    const RUN: usize,
>() -> Tiled {
    Tiled {
        tile: [PITCH - PADDING, WIDTH],
        run: RUN,
        kernel: |device, alpha, a, b, beta, c| {
            let ([columns, rows], height) = (c.shape(), PITCH - PADDING);
            let items = height / ROWS * (WIDTH / COLUMNS);
            let grid = [columns.div_ceil(WIDTH) * items, rows.div_ceil(height)];
            let launch = multiply_tiles::launch::<PITCH, WIDTH, DEPTH, ROWS, COLUMNS, RUN>;
            launch(device, grid, alpha, a, b, beta, c)
        },
    }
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
    const RUN: usize,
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
    let ([depth, rows], [columns, _]) = (a.shape(), b.shape());
    let (height, own) = (PITCH - PADDING, id.local_id().x());
    let (top, left) = (id.group_id().y() * height, id.group_id().x() * WIDTH);
    let (down, across) = (height / ROWS, WIDTH / COLUMNS);
    // A sub-group is 8 work items wide and 4 high, so that it needs few different factors.
    let x = own / 32 % (across / 8) * 8 + own % 8;
    let y = own / 32 / (across / 8) * 4 + own % 32 / 8;

    // The term and the row of each run of `a` that this work item fetches, and so for `b`.
    let fetched = down * across * RUN;
    let (a_runs, b_runs) = (height * DEPTH / fetched, WIDTH * DEPTH / fetched);
    let of_a = |at: usize| {
        let (rounds, in_row) = (height * 8 / fetched, 8 / RUN);
        (
            at / rounds * 8 + own % in_row * RUN,
            at % rounds * (fetched / 8) + own / in_row,
        )
    };
    let of_b = |at: usize| {
        (
            at * (fetched / WIDTH) + own * RUN / WIDTH,
            own % (WIDTH / RUN) * RUN,
        )
    };
    let (mut next_a, mut next_b) = ([[0.0; RUN]; MOST_RUNS], [[0.0; RUN]; MOST_RUNS]);

    let mut sums = [[0.0f32; COLUMNS]; ROWS];
    for step in 0..depth.div_ceil(DEPTH) + 1 {
        let first = step * DEPTH;
        // Rows and columns past the edge may be anything, but terms past it must be zeros.
        let mut fetch = |is_whole: bool| {
            #[unroll]
            for at in 0..a_runs {
                let (term, row) = (first + of_a(at).0, (top + of_a(at).1).min(rows - 1));
                next_a[at] = run_if(is_whole || term + RUN <= depth, a, [term, row]);
            }
            #[unroll]
            for at in 0..b_runs {
                let (term, column) = (first + of_b(at).0, left + of_b(at).1);
                let column = (column / RUN).min(columns / RUN - 1) * RUN;
                next_b[at] = run_if(is_whole || term < depth, b, [column, term]);
            }
        };
        if first + DEPTH <= depth {
            fetch(true);
        } else if first < depth {
            fetch(false);
        }
        if step > 0 {
            let (a_tile, b_tile) = (&a_tiles[(step - 1) % 2], &b_tiles[(step - 1) % 2]);
            #[unroll]
            for term in 0..DEPTH {
                let from_a = array::from_fn(|i| a_tile[term][in_fours(i, y, down)]);
                let from_b = array::from_fn(|j| b_tile[term][in_fours(j, x, across)]);
                add_products(&mut sums, from_a, from_b);
            }
        }
        #[unroll]
        for at in 0..a_runs * RUN {
            let (term, row) = of_a(at / RUN);
            a_tiles[step % 2][term + at % RUN][row] = next_a[at / RUN][at % RUN];
        }
        #[unroll]
        for at in 0..b_runs * RUN {
            let (term, column) = of_b(at / RUN);
            // Without runs, a work item gets columns 8 apart, so that neighbours store neighbours.
            let spread = column / 32 * 32 + column % 8 * 4 + column % 32 / 8;
            let place = if RUN == 1 { spread } else { column + at % RUN };
            b_tiles[step % 2][term][place] = next_b[at / RUN][at % RUN];
        }
        id.group().barrier();
    }

    #[unroll]
    for i in 0..ROWS {
        #[unroll]
        for run in 0..COLUMNS / RUN {
            let spread = run / 4 * 4 * across + x / 8 * 32 + run % 4 * 8 + x % 8;
            let column = if RUN == 1 {
                spread
            } else {
                (run * across + x) * RUN
            };
            let own_sums: [f32; RUN] = array::from_fn(|at| sums[i][run * RUN + at]);
            store(
                c,
                [left + column, top + in_fours(i, y, down)],
                alpha,
                own_sums,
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

/// The index of a run. Rounding the width changes nothing, but shows that the run is aligned.
#[device]
fn start_of<const RUN: usize>(matrix: &Array<f32, 2>, [x, y]: [usize; 2]) -> usize {
    y * (matrix.shape()[0] / RUN * RUN) + x
}

/// The neighbours from `[x, y]` on, or else zeros.
#[device]
fn run_if<const RUN: usize>(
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

/// Updates a run of `c`, unless it lies outside.
#[device]
fn store<const RUN: usize>(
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

/// The rows and columns of `c` that a CPU keeps in its vector registers.
const BLOCK_ROWS: usize = 6;
const BLOCK_COLUMNS: usize = 16;
/// The blocks of one work item, which lie below each other.
const BLOCKS: usize = 24;
/// The terms of `b` that it copies side by side, where they stay in the first cache.
const PANEL: usize = 256;

/// The kernel for CPUs.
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
