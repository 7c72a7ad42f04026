//! A pass for GPUs.
//!
//! Each work item holds `N` points of a line in registers. A line of `N * SECOND * THIRD` points
//! takes up to three stages, between which its work items exchange points through local memory.

use typecl::Group;
use typecl::prelude::*;

use super::Complex;
use super::pass::{Lines, joining};
use super::registers::transform;

/// Further points multiply two of their roots, so that a work item waits for fewer loads.
const MOST_ROOTS: usize = 8;

/// The roots of unity that a pass needs: a table for its second and its third stage, and then the
/// two factors of those that join it to the later passes.
pub fn twiddles([points, second, third]: [usize; 3], later: usize) -> Vec<Complex> {
    let (len, items) = (points * second * third, second * third);
    let table = |rows: usize, columns: usize| {
        let root = move |at| Complex::root(at / columns * (at % columns), rows * columns);
        (0..rows * columns).map(root)
    };
    table(second, points)
        .chain(table(third, points * second))
        .chain(joining([items, points], len, later))
        .collect()
}

/// Whether local memory has a gap after each `points`, which keeps work items in different banks.
/// With these lengths, the gaps before a sum of two places are those before each.
#[device]
const fn has_gaps(points: usize, items: usize) -> bool {
    points.is_multiple_of(2) && (items.is_multiple_of(points) || points.is_multiple_of(items))
}

/// The numbers in local memory for a group with so many `lines`.
pub const fn room([points, second, third]: [usize; 3], lines: usize, is_strided: bool) -> usize {
    let items = second * third;
    let len = (points + has_gaps(points, items) as usize) * items;
    match (items, is_strided) {
        (1, _) => 0,
        (_, false) => lines * len,
        // Neighbouring work items have neighbouring lines, which must start in different banks.
        (_, true) => lines * (len.next_multiple_of(32) + 32usize.div_ceil(lines)),
    }
}

/// A work item's line among those of its group, and its place among the work items of that line.
#[derive(Clone, Copy, DeviceType)]
struct Seat {
    line: usize,
    item: usize,
}

/// Without `STRIDED`, the points of a line are neighbours and this is the only pass on its axis.
#[kernel(group = LINES * SECOND * THIRD)]
pub fn transform_lines<
    const N: usize,
    const SECOND: usize,
    const THIRD: usize,
    const LINES: usize,
    const STRIDED: bool,
    const ROOM: usize,
>(
    id: Id<1>,
    #[local] tile: &mut [f32; ROOM],
    lines: Lines,
    twiddles: &[Complex],
    source: &[Complex],
    target: &mut [Complex],
) {
    let (group, own, items) = (id.group(), id.local_id().x(), SECOND * THIRD);
    let (len, first_line) = (N * items, id.group_id().x() * LINES);
    // Neighbouring work items take neighbours in memory, and can change seats in an exchange.
    let seat_for = |stride: usize| match STRIDED && stride > 1 {
        true => Seat {
            line: own % LINES,
            item: own / LINES,
        },
        false => Seat {
            line: own / items,
            item: own % items,
        },
    };
    let index = |seat: Seat, at: usize, stride: usize| {
        let (line, stride) = (first_line + seat.line, if STRIDED { stride } else { 1 });
        (line / stride * len + seat.item) * stride + line % stride + at * items * stride
    };
    let (sign, scale) = lines.sign_and_scale();
    let roots = (twiddles, lines.is_brief);

    let (seat, last_seat) = (seat_for(lines.from_stride), seat_for(lines.to_stride));
    let mut points = [Complex::ZERO; N];
    if first_line + seat.line < lines.count {
        if lines.is_in_place {
            #[unroll]
            for at in 0..N {
                points[at] = target[index(seat, at, lines.from_stride)];
            }
        } else {
            #[unroll]
            for at in 0..N {
                points[at] = source[index(seat, at, lines.from_stride)];
            }
        }
    }
    #[unroll]
    for at in 0..N {
        points[at].im *= sign;
    }

    transform::<N, N>(&mut points);
    if SECOND > 1 {
        exchange(
            group,
            tile,
            &mut points,
            [seat, last_seat],
            [LINES, items, 1, N],
        );
        later_stage::<N, SECOND>(&mut points, roots, last_seat.item, [items, N, 0]);
    }
    if THIRD > 1 {
        group.barrier();
        exchange(
            group,
            tile,
            &mut points,
            [last_seat; 2],
            [LINES, items, N, SECOND],
        );
        later_stage::<N, THIRD>(
            &mut points,
            roots,
            last_seat.item,
            [items, N * SECOND, N * SECOND],
        );
    }

    // At the start of the next pass, these would make NVIDIA's compiler load the points one by one.
    if STRIDED && lines.later > 1 {
        let row = N * SECOND + len + lines.place(first_line + last_seat.line) * (items + N);
        let of_item = twiddles[row + last_seat.item];
        let of_point = |at: usize| twiddles[row + items + at];
        #[unroll]
        for at in 0..N {
            let (first, rest) = (at / MOST_ROOTS * MOST_ROOTS, at % MOST_ROOTS);
            points[at] = points[at]
                * match (first, items) {
                    (0, 1) => of_point(rest),
                    (0, _) => of_item * of_point(rest),
                    (_, 1) => of_point(first) * of_point(rest),
                    _ => of_item * of_point(first) * of_point(rest),
                };
        }
    }
    if first_line + last_seat.line < lines.count {
        #[unroll]
        for at in 0..N {
            let result = Complex::new(points[at].re * scale, points[at].im * (sign * scale));
            target[index(last_seat, at, lines.to_stride)] = result;
        }
    }
}

/// `done` is the product of the earlier stages' radices, and `table` where its twiddles start.
#[device]
fn later_stage<const N: usize, const RADIX: usize>(
    points: &mut [Complex; N],
    (twiddles, is_brief): (&[Complex], bool),
    item: usize,
    [items, done, table]: [usize; 3],
) {
    let sequences = N / RADIX;
    #[unroll]
    for at in sequences..N {
        let column = (item + at % sequences * items) % done;
        points[at] = points[at]
            * match is_brief {
                true => Complex::quick_root(at / sequences * column, RADIX * done),
                false => twiddles[table + column + at / sequences * done],
            };
    }
    transform::<N, RADIX>(points);
}

/// Hands the results of a stage with this `radix` to those who need them next. The real parts go
/// first and then the imaginary ones, so that local memory holds lines twice as long.
#[device]
fn exchange<const N: usize, const ROOM: usize>(
    group: Group,
    tile: &mut [f32; ROOM],
    points: &mut [Complex; N],
    [from, to]: [Seat; 2],
    [lines, items, done, radix]: [usize; 4],
) {
    let (pitch, sequences) = (ROOM / lines, N / radix);
    let place = |at: usize| if has_gaps(N, items) { at + at / N } else { at };
    let written = |at: usize| {
        let own = from.item + at % sequences * items;
        let first = own / done * done * radix + own % done;
        from.line * pitch + place(first) + place(at / sequences * done)
    };
    let read = |at: usize| to.line * pitch + place(to.item) + place(at * items);
    #[unroll]
    for at in 0..N {
        tile[written(at)] = points[at].re;
    }
    group.barrier();
    #[unroll]
    for at in 0..N {
        points[at].re = tile[read(at)];
    }
    group.barrier();
    #[unroll]
    for at in 0..N {
        tile[written(at)] = points[at].im;
    }
    group.barrier();
    #[unroll]
    for at in 0..N {
        points[at].im = tile[read(at)];
    }
}
