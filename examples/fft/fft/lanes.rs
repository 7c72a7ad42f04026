//! A pass for CPUs. A work item copies a few lines side by side, where they stay in its cache and
//! one vector instruction serves them all.

use std::array;

use typecl::prelude::*;

use super::pass::{Lines, Shape, table};
use super::registers::{butterfly, first_radix};
use super::{Complex, other_factors};

const LONGEST: usize = 1024;
/// The twiddles that join a pass to the earlier ones are products of two, from tables of so many rows.
const ROWS: usize = LONGEST.isqrt();

/// One point of each line.
type Row<const LANES: usize> = [Complex; LANES];

pub fn shapes() -> Vec<Shape> {
    let shape = |len| Shape {
        len,
        is_strided: true,
        group: 1,
        local_bytes: 0,
        twiddles: |len, done| {
            let joining = |step| table(ROWS, done, step, done * len);
            let own = (0..len).map(|power| Complex::root(power, len));
            own.chain(joining(1)).chain(joining(ROWS)).collect()
        },
        launch: |device, lines, twiddles, source, target| {
            // Spare lanes and spare room, which starts as zeros, both cost time.
            let (lanes, launch): (_, fn(_, _, _, _, _, _) -> _) = match (lines.count, lines.len) {
                (..4, _) => (1, transform_lanes::launch::<1, LONGEST>),
                (_, ..=64) => (8, transform_lanes::launch::<8, 64>),
                (_, ..=256) => (8, transform_lanes::launch::<8, 256>),
                _ => (8, transform_lanes::launch::<8, LONGEST>),
            };
            launch(
                device,
                lines.count.div_ceil(lanes),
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
fn transform_lanes<const LANES: usize, const ROOM: usize>(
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
    let columns: [usize; LANES] =
        array::from_fn(|lane| len + line(lane) / lines.axis_stride % lines.done);
    for at in 0..len {
        let offset = at * lines.from_stride;
        let mut row = match lines.is_in_place {
            true => starts.map(|start| target[start + offset]),
            false => starts.map(|start| source[start + offset]),
        };
        row = row.map(|it| Complex::new(it.re, it.im * sign));
        if lines.done > 1 {
            let [low, high] = [at % ROWS, ROWS + at / ROWS].map(|it| it * lines.done);
            row = array::from_fn(|lane| {
                row[lane] * (twiddles[columns[lane] + low] * twiddles[columns[lane] + high])
            });
        }
        rows[0][at] = row;
    }

    let (mut done, mut side) = (1, 0);
    for _ in 0..ROOM.ilog2() {
        let (radix, state) = (first_radix(len / done.max(1)), [len, done, side]);
        match radix {
            2 => step::<2, LANES, ROOM>(&mut rows, twiddles, state),
            3 => step::<3, LANES, ROOM>(&mut rows, twiddles, state),
            4 => step::<4, LANES, ROOM>(&mut rows, twiddles, state),
            5 => step::<5, LANES, ROOM>(&mut rows, twiddles, state),
            7 => step::<7, LANES, ROOM>(&mut rows, twiddles, state),
            _ => break,
        }
        (done, side) = (done * radix, side ^ 1);
    }

    let starts: [usize; LANES] = array::from_fn(|lane| start(lane, lines.to_stride));
    for at in 0..len {
        let row = rows[side % 2][at];
        for lane in 0..LANES {
            let result = Complex::new(row[lane].re * scale, row[lane].im * (sign * scale));
            target[starts[lane] + at * lines.to_stride] = result;
        }
    }
}

/// One step of Stockham's algorithm, from one `side` of `rows` to the other. `done` is the product
/// of the earlier radices.
#[device]
fn step<const RADIX: usize, const LANES: usize, const ROOM: usize>(
    rows: &mut [[Row<LANES>; ROOM]; 2],
    roots: &[Complex],
    [len, done, side]: [usize; 3],
) {
    let count = len / RADIX;
    let blocks = count / done.max(1);
    for column in 0..done {
        let twiddles: [Complex; RADIX] =
            array::from_fn(|at| roots[(column * at * blocks).min(roots.len() - 1)]);
        for block in 0..blocks {
            // No store comes between the loads, or the lanes could not go together.
            let first = block * done + column;
            let mut own: [Row<LANES>; RADIX] =
                array::from_fn(|at| rows[side % 2][(first + at * count) % ROOM]);
            for lane in 0..LANES {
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
