//! The kernel for GPUs.

use std::array;

use typecl::prelude::*;

use super::Matrix;
use super::runs::{add_products, run_if, store};

/// A row of local memory has one term's factors from `a`, then those from `b`, and then this gap,
/// which spreads a column over the banks.
pub const PADDING: usize = 4;
/// The most runs that a work item fetches from one matrix in a step.
const MOST_RUNS: usize = 16;

/// The kernel with one size of tile.
#[derive(Clone, Copy)]
pub struct Tiled {
    /// The rows and columns of a tile.
    pub tile: [usize; 2],
    /// The terms in a step.
    pub depth: usize,
    /// The work items that make a tile.
    pub items: usize,
    /// It moves so many neighbours at once, so the rows of all matrices must be multiples of that.
    pub run: usize,
    /// Takes a number of parts. `c` has the rows of each, one part below the other.
    pub launch: fn(&Device, usize, f32, &Matrix, &Matrix, f32, &mut Matrix) -> typecl::Result<()>,
}

/// `PITCH` is the length of a row of local memory.
pub const fn tiled<
    const PITCH: usize,
    const HEIGHT: usize,
    const WIDTH: usize,
    const DEPTH: usize,
    const ROWS: usize,
    const COLUMNS: usize,
    const RUN: usize,
>() -> Tiled {
    Tiled {
        tile: [HEIGHT, WIDTH],
        items: HEIGHT / ROWS * (WIDTH / COLUMNS),
        depth: DEPTH,
        run: RUN,
        launch: |device, parts, alpha, a, b, beta, c| {
            let ([depth, rows], [columns, _]) = (a.shape(), b.shape());
            let items = HEIGHT / ROWS * (WIDTH / COLUMNS);
            let grid = [
                columns.div_ceil(WIDTH) * items,
                rows.div_ceil(HEIGHT),
                parts,
            ];
            let steps = depth.div_ceil(DEPTH).div_ceil(parts);
            let launch = multiply_tiles::launch::<PITCH, HEIGHT, WIDTH, DEPTH, ROWS, COLUMNS, RUN>;
            launch(device, grid, steps, alpha, a, b, beta, c)
        },
    }
}

/// A group makes a tile of `c`, of which each work item keeps `ROWS` by `COLUMNS` in registers.
///
/// In each of its `steps`, `DEPTH` terms come from one half of local memory, while the next are on
/// their way to the other. A work item's factors lie there in fours, which it can load at once.
#[kernel(group = [HEIGHT / ROWS * (WIDTH / COLUMNS), 1, 1])]
fn multiply_tiles<
    const PITCH: usize,
    const HEIGHT: usize,
    const WIDTH: usize,
    const DEPTH: usize,
    const ROWS: usize,
    const COLUMNS: usize,
    const RUN: usize,
>(
    id: Id<3>,
    #[local] halves: &mut [[[f32; PITCH]; DEPTH]; 2],
    steps: usize,
    alpha: f32,
    a: &Array<f32, 2>,
    b: &Array<f32, 2>,
    beta: f32,
    c: &mut Array<f32, 2>,
) {
    let ([depth, rows], [columns, _]) = (a.shape(), b.shape());
    let (own, part) = (id.local_id().x(), id.group_id().z());
    let (top, left) = (id.group_id().y() * HEIGHT, id.group_id().x() * WIDTH);
    let (down, across) = (HEIGHT / ROWS, WIDTH / COLUMNS);
    // A sub-group is 8 work items wide and 4 high, so that it needs few different factors. Each
    // four neighbours are a square, which local memory serves twice as fast as a line.
    let x = own / 32 % (across / 8) * 8 + own / 2 % 8;
    let y = own / 32 / (across / 8) * 4 + own % 32 / 16 * 2 + own % 2;

    // The term and the row of each run of `a` that this work item fetches, and so for `b`.
    let fetched = down * across * RUN;
    let (a_runs, b_runs) = (HEIGHT * DEPTH / fetched, WIDTH * DEPTH / fetched);
    let of_a = |at: usize| {
        let (rounds, in_row) = (HEIGHT * 8 / fetched, 8 / RUN);
        let term = at / rounds * 8 + own % in_row * RUN;
        (term, at % rounds * (fetched / 8) + own / in_row)
    };
    let of_b = |at: usize| {
        let term = at * (fetched / WIDTH) + own * RUN / WIDTH;
        (term, own % (WIDTH / RUN) * RUN)
    };
    // Rows and columns past the edge may be anything, but terms past it must be zeros.
    let fetch = |first: usize, is_whole: bool| {
        let (mut of_rows, mut of_columns) = ([[0.0; RUN]; MOST_RUNS], [[0.0; RUN]; MOST_RUNS]);
        #[unroll]
        for at in 0..a_runs {
            let (term, row) = (first + of_a(at).0, (top + of_a(at).1).min(rows - 1));
            of_rows[at] = run_if(is_whole || term + RUN <= depth, a, [term, row]);
        }
        #[unroll]
        for at in 0..b_runs {
            let (term, column) = (first + of_b(at).0, left + of_b(at).1);
            let column = (column / RUN).min(columns / RUN - 1) * RUN;
            of_columns[at] = run_if(is_whole || term < depth, b, [column, term]);
        }
        (of_rows, of_columns)
    };
    let share = |half: &mut [[f32; PITCH]; DEPTH],
                 next: &([[f32; RUN]; MOST_RUNS], [[f32; RUN]; MOST_RUNS])| {
        #[unroll]
        for at in 0..a_runs * RUN {
            let (term, row) = of_a(at / RUN);
            half[term + at % RUN][row] = next.0[at / RUN][at % RUN];
        }
        #[unroll]
        for at in 0..b_runs * RUN {
            let (term, column) = of_b(at / RUN);
            // Without runs, a work item gets columns 8 apart, so that neighbours store neighbours.
            let spread = column / 32 * 32 + column % 8 * 4 + column % 32 / 8;
            let place = if RUN == 1 { spread } else { column + at % RUN };
            half[term][HEIGHT + place] = next.1[at / RUN][at % RUN];
        }
    };
    let factors = |row: &[f32; PITCH]| {
        let from_a: [f32; ROWS] = array::from_fn(|i| row[in_fours(i, y, down)]);
        let from_b: [f32; COLUMNS] = array::from_fn(|j| row[HEIGHT + in_fours(j, x, across)]);
        (from_a, from_b)
    };

    let mut sums = [[0.0f32; COLUMNS]; ROWS];
    share(&mut halves[0], &fetch(part * steps * DEPTH, false));
    let mut next = fetch((part * steps + 1) * DEPTH, false);
    id.group().barrier();
    // Factors are loaded a term ahead, also across the barrier, so that nothing waits for them.
    let mut now = factors(&halves[0][0]);
    for step in 0..steps.min(depth.div_ceil(DEPTH).saturating_sub(part * steps)) {
        let (half, other) = (step % 2, (step + 1) % 2);
        #[unroll]
        for term in 1..DEPTH {
            let ahead = factors(&halves[half][term]);
            add_products(&mut sums, now.0, now.1);
            now = ahead;
        }
        share(&mut halves[other], &next);
        // Behind the barrier, NVIDIA's compiler may put these loads off until they are needed.
        let first = (part * steps + step + 2) * DEPTH;
        if first + DEPTH <= depth {
            next = fetch(first, true);
        } else if first < depth {
            next = fetch(first, false);
        }
        id.group().barrier();
        let ahead = factors(&halves[other][0]);
        add_products(&mut sums, now.0, now.1);
        now = ahead;
    }

    #[unroll]
    for i in 0..ROWS {
        let row = top + in_fours(i, y, down);
        if row < rows {
            #[unroll]
            for run in 0..COLUMNS / RUN {
                let column = match RUN {
                    1 => run / 4 * 4 * across + x / 8 * 32 + run % 4 * 8 + x % 8,
                    _ => (run * across + x) * RUN,
                };
                let own_sums: [f32; RUN] = array::from_fn(|at| sums[i][run * RUN + at]);
                store(c, [left + column, part * rows + row], alpha, own_sums, beta);
            }
        }
    }
}

/// The place of a work item's element `at`, if so many `items` take turns with four each.
#[device]
fn in_fours(at: usize, item: usize, items: usize) -> usize {
    (at / 4 * items + item) * 4 + at % 4
}
