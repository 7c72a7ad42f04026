//! A pass for CPUs. A work item copies a few lines side by side, where they stay in its cache and
//! one vector instruction serves them all.

use std::array;

use typecl::prelude::*;

use super::pass::{Lines, Shape, joining};
use super::registers::{butterfly, first_radix, transform};
use super::{Complex, other_factors};

const LANES: usize = 8;
const LONGEST: usize = 1024;
/// The twiddles that join a pass to the later ones are products of two, each one of so many.
const ROOTS: usize = LONGEST.isqrt();

/// One point of each of `N` lines.
type Row<const N: usize> = [Complex; N];

pub fn shapes() -> Vec<Shape> {
    let shape = |len| Shape {
        len,
        is_strided: true,
        group: 1,
        local_bytes: 0,
        twiddles: |len, later| {
            let own = (0..len).map(|power| Complex::root(power, len));
            own.chain(joining([ROOTS; 2], len, later)).collect()
        },
        launch: |device, lines, twiddles, source, target| {
            // Spare lanes and spare room, which starts as zeros, both cost time.
            let are_few = lines.count < LANES && lines.from_stride == 1 && lines.to_stride == 1;
            let (each, launch): (_, fn(_, _, _, _, _, _) -> _) = match lines.len {
                len if are_few && len.is_multiple_of(LANES) => {
                    (1, transform_line::launch::<LANES, { LONGEST / LANES }>)
                }
                _ if are_few => (1, transform_line::launch::<1, LONGEST>),
                ..=64 => (LANES, transform_lanes::launch::<64>),
                65..=256 => (LANES, transform_lanes::launch::<256>),
                _ => (LANES, transform_lanes::launch::<LONGEST>),
            };
            launch(
                device,
                lines.count.div_ceil(each),
                lines,
                twiddles,
                source,
                target,
            )
        },
    };
    Vec::from_iter(
        (1..=LONGEST)
            .filter(|&len| other_factors(len) == 1)
            .map(shape),
    )
}

/// Lines have at most `ROOM` points. Each `min`, `max` or `%` on an index leaves one check less.
#[kernel(group = 1)]
fn transform_lanes<const ROOM: usize>(
    id: Id<1>,
    lines: Lines,
    twiddles: &[Complex],
    source: &[Complex],
    target: &mut [Complex],
) {
    let (len, (sign, scale)) = (lines.len, lines.sign_and_scale());
    let mut rows = [[[Complex::ZERO; LANES]; ROOM]; 2];
    // Lanes past the last line repeat it.
    let line = |lane: usize| (id.x() * LANES + lane).min(lines.count - 1);
    let start =
        |lane: usize, stride: usize| line(lane) / stride * len * stride + line(lane) % stride;

    let starts: [usize; LANES] = array::from_fn(|lane| start(lane, lines.from_stride));
    for at in 0..len {
        let offset = at * lines.from_stride;
        let row = match lines.is_in_place {
            true => starts.map(|start| target[start + offset]),
            false => starts.map(|start| source[start + offset]),
        };
        rows[0][at] = row.map(|it| Complex::new(it.re, it.im * sign));
    }

    let side = transform_rows(&mut rows, twiddles, len, 1);
    let starts: [usize; LANES] = array::from_fn(|lane| start(lane, lines.to_stride));
    let roots: [usize; LANES] = array::from_fn(|lane| len + lines.place(line(lane)) * 2 * ROOTS);
    for at in 0..len {
        let mut row = rows[side % 2][at];
        if lines.later > 1 {
            let (low, high) = (at % ROOTS, ROOTS + at / ROOTS);
            row = array::from_fn(|lane| {
                row[lane] * (twiddles[roots[lane] + low] * twiddles[roots[lane] + high])
            });
        }
        for lane in 0..LANES {
            let result = Complex::new(row[lane].re * scale, row[lane].im * (sign * scale));
            target[starts[lane] + at * lines.to_stride] = result;
        }
    }
}

/// For a line of neighbours that is alone on its axis. Each of `N` lanes takes every `N`th point.
#[kernel(group = 1)]
fn transform_line<const N: usize, const ROOM: usize>(
    id: Id<1>,
    lines: Lines,
    roots: &[Complex],
    source: &[Complex],
    target: &mut [Complex],
) {
    let (start, len, (sign, scale)) = (id.x() * lines.len, lines.len / N, lines.sign_and_scale());
    let mut rows = [[[Complex::ZERO; N]; ROOM]; 2];
    for at in 0..len {
        let row: Row<N> = match lines.is_in_place {
            true => array::from_fn(|lane| target[start + at * N + lane]),
            false => array::from_fn(|lane| source[start + at * N + lane]),
        };
        rows[0][at] = row.map(|it| Complex::new(it.re, it.im * sign));
    }
    let side = transform_rows(&mut rows, roots, len, N);
    for at in 0..len {
        let mut row: Row<N> = array::from_fn(|lane| rows[side % 2][at][lane] * roots[at * lane]);
        transform::<N, N>(&mut row);
        for lane in 0..N {
            let result = Complex::new(row[lane].re * scale, row[lane].im * (sign * scale));
            target[start + at + lane * len] = result;
        }
    }
}

/// Transforms the lines on side 0, and returns the side that they end on. Of `roots`, it needs each
/// `spacing`th.
#[device]
fn transform_rows<const N: usize, const ROOM: usize>(
    rows: &mut [[Row<N>; ROOM]; 2],
    roots: &[Complex],
    len: usize,
    spacing: usize,
) -> usize {
    let (mut done, mut side) = (1, 0);
    for _ in 0..ROOM.ilog2() {
        let (radix, state) = (first_radix(len / done.max(1)), [len, done, side, spacing]);
        match radix {
            2 => step::<2, N, ROOM>(rows, roots, state),
            3 => step::<3, N, ROOM>(rows, roots, state),
            4 => step::<4, N, ROOM>(rows, roots, state),
            5 => step::<5, N, ROOM>(rows, roots, state),
            7 => step::<7, N, ROOM>(rows, roots, state),
            _ => break,
        }
        (done, side) = (done * radix, side ^ 1);
    }
    side
}

/// One step of Stockham's algorithm, from one `side` of `rows` to the other. `done` is the product
/// of the earlier radices.
#[device]
fn step<const RADIX: usize, const N: usize, const ROOM: usize>(
    rows: &mut [[Row<N>; ROOM]; 2],
    roots: &[Complex],
    [len, done, side, spacing]: [usize; 4],
) {
    let count = len / RADIX;
    let blocks = count / done.max(1);
    for column in 0..done {
        let twiddles: [Complex; RADIX] =
            array::from_fn(|at| roots[(column * at * blocks * spacing).min(roots.len() - 1)]);
        for block in 0..blocks {
            // No store comes between the loads, or the lanes could not go together.
            let first = block * done + column;
            let mut own: [Row<N>; RADIX] =
                array::from_fn(|at| rows[side % 2][(first + at * count) % ROOM]);
            for lane in 0..N {
                let values = array::from_fn(|at| match at {
                    0 => own[0][lane],
                    _ if at < RADIX => own[at][lane] * twiddles[at],
                    _ => Complex::ZERO,
                });
                let values = butterfly::<RADIX>(values, RADIX);
                #[unroll]
                for at in 0..RADIX {
                    own[at][lane] = values[at];
                }
            }
            for at in 0..RADIX {
                rows[(side ^ 1) % 2][((block * RADIX + at) * done + column) % ROOM] = own[at];
            }
        }
    }
}
