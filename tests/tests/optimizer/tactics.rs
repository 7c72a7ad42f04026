//! Kernels for which each rewrite is made, with that rewrite forced, against plain Rust.

use std::fmt::Debug;

use typecl::prelude::*;
use typecl::tuning::{Mode, inspect};
use typecl::{Element, Error};
use typecl_tests::device;

/// Small whole numbers, so that no mistake hides in rounding.
fn floats(len: usize) -> Vec<f32> {
    (0..len).map(|it| (it * 37 % 23) as f32 - 11.0).collect()
}

/// Launches with `tactic`, compares the output with `expected`, and returns the C.
fn forced<T: Element + Clone + Default + PartialEq + Debug>(
    tactic: &str,
    expected: &[T],
    launch: impl FnOnce(&mut Buffer<T>) -> typecl::Result<()>,
) -> String {
    let mut output = device()
        .upload(&vec![T::default(); expected.len()])
        .unwrap();
    let mode = Mode::Force(tactic.parse().unwrap());
    let launches = mode.scope(|| inspect(|| launch(&mut output))).unwrap();
    assert_eq!(output.to_vec().unwrap(), expected, "with {tactic}");
    launches[0].source().unwrap()
}

#[kernel]
fn product(id: Id<2>, n: usize, k: usize, a: &[f32], b: &[f32], c: &mut [f32]) {
    let mut sum = 0.0;
    for i in 0..k {
        sum += a[id.y() * k + i] * b[i * n + id.x()];
    }
    c[id.y() * n + id.x()] = sum;
}

#[test]
fn a_group_shares_tiles() {
    let device = device();
    for [n, m, k] in [[16, 16, 128], [19, 13, 101]] {
        let (a, b, mut c) = (floats(m * k), floats(k * n), vec![0.0; m * n]);
        product::on_host([n, m], n, k, &a, &b, &mut c);
        let (a, b) = (device.upload(&a).unwrap(), device.upload(&b).unwrap());
        let source = forced("lanes=4x2/unroll=4/group=4x4/stage", &c, |c| {
            product::launch(&device, [n, m], n, k, &a, &b, c)
        });
        assert!(source.contains("__local float a_tile"), "{source}");
        assert!(source.contains("__local float b_tile"), "{source}");
    }
}

#[test]
fn padding_stores_nothing_where_a_gate_comes_before_the_tiles() {
    #[kernel(overflow_checks = false)]
    fn powers(id: Id<3>, [h, d]: [usize; 2], n: usize, a: &[u8], out: &mut [u8]) {
        let [x, y, z] = id.coordinates();
        let mut total = y as u8;
        for k in 0..n {
            total = total.wrapping_add(a[z * n + k].wrapping_mul(a[k]));
        }
        let at = (x * h + y) * d + z;
        out[2 * at] = total;
        out[2 * at + 1] = a[x].wrapping_pow(u32::from(a[y + 1]) % 4);
    }
    let (device, shape, n) = (device(), [9, 16], 48);
    let grid = typecl::Grid::new([18, 7, 4])
        .unwrap()
        .with_offset([5, 2, 1])
        .unwrap();
    // Stores of the padding would land in the spare part.
    let (a, mut out) = (
        Vec::from_iter((0..999).map(|it| (it * 37) as u8)),
        vec![0; 1 << 16],
    );
    powers::on_host(grid, shape, n, &a, &mut out);
    let a = device.upload(&a).unwrap();
    let source = forced("lanes=4x4x2/unroll=4/group=16x16/stage", &out, |out| {
        powers::launch(&device, grid, shape, n, &a, out)
    });
    assert!(
        source.contains("__local") && source.contains("GATE"),
        "{source}"
    );
}

#[test]
fn rows_are_loaded_by_the_whole_group() {
    let (device, [m, k]) = (device(), [21, 131]);
    let (a, b, mut c) = (floats(m * k), floats(k), vec![0.0; m]);

    #[kernel]
    fn rows(id: Id<1>, k: usize, a: &[f32], b: &[f32], c: &mut [f32]) {
        c[id.x()] = (0..k).map(|i| a[id.x() * k + i] * b[i]).sum();
    }
    rows::on_host(m, k, &a, &b, &mut c);
    let (a, b) = (device.upload(&a).unwrap(), device.upload(&b).unwrap());
    let source = forced("group=8/stage", &c, |c| {
        rows::launch(&device, m, k, &a, &b, c)
    });
    assert!(source.contains("__local float a_tile"), "{source}");
}

#[test]
fn columns_are_stored_by_the_whole_group() {
    #[kernel]
    fn turn(id: Id<2>, width: usize, height: usize, src: &[f32], dst: &mut [f32]) {
        dst[id.x() * height + id.y()] = src[id.y() * width + id.x()];
    }
    let (device, [width, height]) = (device(), [11, 37]);
    let (src, mut dst) = (floats(width * height), vec![0.0; width * height]);
    turn::on_host([width, height], width, height, &src, &mut dst);
    let src = device.upload(&src).unwrap();
    let source = forced("lanes=1x4/group=4x4/stage", &dst, |dst| {
        turn::launch(&device, [width, height], width, height, &src, dst)
    });
    assert!(source.contains("__local float dst_tile"), "{source}");
}

#[kernel]
#[allow(clippy::needless_range_loop)]
fn spans(id: Id<1>, starts: &[u32], values: &[f32], sums: &mut [f32]) {
    for i in starts[id.x()] as usize..starts[id.x() + 1] as usize {
        sums[id.x()] += values[i];
    }
}

#[test]
fn a_check_that_left_its_loop_still_fails_where_rust_does() {
    let (device, values, mut sums) = (device(), floats(23), vec![0.0; 5]);
    let (good, bad) = ([0, 9, 9, 2, 13, 23], [0, 9, 9, 2, 13, 29]);
    spans::on_host(5, &good, &values, &mut sums);
    let values = device.upload(&values).unwrap();
    for tactic in ["unroll=4", "lanes=2/unroll=2"] {
        let launch = |starts: &[u32], sums: &mut Buffer<f32>| {
            spans::launch(&device, 5, &device.upload(starts)?, &values, sums)
        };
        forced(tactic, &sums, |sums| launch(&good, sums));

        let mut sums = device.upload(&sums).unwrap();
        let mode = Mode::Force(tactic.parse().unwrap());
        let failure = mode.scope(|| launch(&bad, &mut sums).and_then(|()| sums.to_vec()));
        let failure = failure.unwrap_err();
        assert!(matches!(failure, Error::Panic { .. }), "{failure}");
        assert!(
            failure
                .to_string()
                .contains("the len is 23 but the index is 23"),
            "{failure}"
        );
    }
}

#[test]
fn a_radius_that_keeps_changing_stops_getting_variants() {
    #[kernel]
    fn window(id: Id<1>, radius: usize, src: &[f32], dst: &mut [f32]) {
        for i in 0..2 * radius + 1 {
            dst[id.x()] += src[id.x() + i];
        }
    }
    let (device, src) = (device(), floats(64));
    let on_device = device.upload(&src).unwrap();
    let sources = (1..=12).map(|radius| {
        let mut dst = vec![0.0; 32];
        window::on_host(32, radius, &src, &mut dst);
        forced("lanes=2", &dst, |dst| {
            window::launch(&device, 32, radius, &on_device, dst)
        })
    });
    let mut sources: Vec<_> = sources.collect();
    assert!(!sources[0].contains("for ("), "{}", sources[0]);
    sources.dedup();
    assert_eq!(sources.len(), 5);
}

#[test]
fn quick_quotients_and_roots_round_as_rust_does() {
    #[kernel]
    fn all(id: Id<1>, out: &mut [[u32; 3]]) {
        let bits = (id.x() as u32).wrapping_mul(0x0001_0003);
        let noise = (bits ^ bits >> 13).wrapping_mul(0x9e37_79b9);
        // Divisors of all ones are the hardest to round.
        let other = f32::from_bits(if noise & 7 == 0 {
            noise | 0x007f_fffc
        } else {
            noise
        });
        let (own, whole) = (f32::from_bits(bits), (bits as i32 >> (noise >> 27)) as f32);
        let exact = |it: f32| if it.is_nan() { 1 } else { it.to_bits() };
        out[id.x()] = [exact(own.sqrt()), exact(own / other), exact(whole.sqrt())];
    }
    let mut expected = vec![[0; 3]; 1 << 16];
    all::on_host(1 << 16, &mut expected);
    forced("quick", &expected, |out| {
        all::launch(&device(), 1 << 16, out)
    });
}

#[test]
fn an_element_that_is_updated_in_place_is_loaded_and_stored_once() {
    #[kernel]
    fn bounce(id: Id<1>, pushes: &[f32], all: &mut [[f32; 2]]) {
        let own = &mut all[id.x()];
        for push in &pushes[id.x()..] {
            own[0] += own[1] + push;
            if own[0] < 0.0 {
                own[1] = 1.0 - own[1];
            }
        }
    }
    let (pushes, mut all) = (floats(50), vec![[0.0; 2]; 37]);
    bounce::on_host(37, &pushes, &mut all);
    let pushes = device().upload(&pushes).unwrap();
    let launch = |all: &mut Buffer<_>| bounce::launch(&device(), 37, &pushes, all);
    forced("lanes=4", &all, launch);
    let source = forced("plain", &all, launch);
    assert_eq!(source.matches("all[").count(), 2, "{source}");
}

#[test]
fn ids_that_share_an_element_store_only_their_own_fields() {
    #[kernel]
    fn halves(id: Id<1>, pairs: &mut [[u32; 2]]) {
        for step in 0..40 {
            pairs[id.x() / 2][id.x() % 2] += step * id.x() as u32;
        }
    }
    let mut pairs = vec![[0; 2]; 64];
    halves::on_host(128, &mut pairs);
    for tactic in ["plain", "lanes=2", "unroll=4"] {
        forced(tactic, &pairs, |out| halves::launch(&device(), 128, out));
    }
}

#[test]
fn rows_and_columns_of_flat_ids_on_a_torus() {
    #[kernel]
    fn torus(id: Id<1>, width: usize, src: &[f32], dst: &mut [f32]) {
        let (x, y) = (id.x() % width, id.x() / width);
        dst[id.x()] = src[y * width + (x + width - 1) % width] - src[y * width + (x + 1) % width];
    }
    for width in [1, 8, 12, 13] {
        let (src, mut dst) = (floats(5 * width), vec![0.0; 5 * width]);
        torus::on_host(5 * width, width, &src, &mut dst);
        let src = device().upload(&src).unwrap();
        let source = forced("lanes=4", &dst, |dst| {
            torus::launch(&device(), 5 * width, width, &src, dst)
        });
        assert!(width != 8 || source.matches(" % ").count() == 1, "{source}");
    }
}

#[test]
fn a_bisection_needs_no_check() {
    #[kernel]
    fn find(id: Id<1>, table: &[u32], places: &mut [usize]) {
        let (mut low, mut high) = (0, table.len());
        while low < high {
            let middle = (low + high) / 2;
            match table[middle] < id.x() as u32 {
                true => low = middle + 1,
                false => high = middle,
            }
        }
        places[id.x()] = low;
    }
    let (table, mut places) = (Vec::from_iter((0..19).map(|it| it * it)), vec![0; 400]);
    find::on_host(400, &table, &mut places);
    let table = device().upload(&table).unwrap();
    let source = forced("plain", &places, |out| {
        find::launch(&device(), 400, &table, out)
    });
    assert!(!source.contains("CHECK"), "{source}");
}

#[test]
fn floats_become_indices_without_wide_conversions() {
    #[kernel]
    fn bins(id: Id<1>, at: &[f32], table: &[f32], out: &mut [f32]) {
        let bin = (at[id.x()] as usize).min(table.len() - 1);
        out[id.x()] = table[bin] + bin as f32;
    }
    let at = [f32::NAN, -1e30, -0.5, 0.99, 4.5, 3e9, 1e30, f32::INFINITY];
    let (table, mut out) = (floats(7), vec![0.0; 8]);
    bins::on_host(8, &at, &table, &mut out);
    let [at, table] = [&at[..], &table].map(|it| device().upload(it).unwrap());
    let source = forced("lanes=4", &out, |out| {
        bins::launch(&device(), 8, &at, &table, out)
    });
    assert!(!source.contains("rust_float_as_ulong"), "{source}");
}

#[test]
fn trips_that_run_ahead_of_their_tests_leave_no_trace() {
    #[kernel]
    fn collatz(id: Id<1>, limit: u8, out: &mut [[u32; 2]]) {
        let (mut number, mut steps) = (id.x() as u32, 200u8);
        while steps < limit && number > 1 {
            let odd = number.wrapping_mul(3).wrapping_add(1);
            number = if number & 1 == 0 { number >> 1 } else { odd };
            steps = steps.wrapping_add(1);
        }
        out[id.x()] = [number, steps.into()];
    }
    for limit in [201, 209, 255] {
        let mut out = vec![[0; 2]; 99];
        collatz::on_host(99, limit, &mut out);
        for tactic in ["unroll=8", "lanes=2/unroll=4"] {
            let source = forced(tactic, &out, |out| {
                collatz::launch(&device(), 99, limit, out)
            });
            assert_eq!(source.matches("for (;;)").count(), 2, "{source}");
        }
    }
}

/// With AVX2, LLVM 15 runs 8 of the last 29 trips in a second vector loop.
#[test]
fn the_last_trips_of_a_row_count_on_from_the_others() {
    #[kernel]
    fn edges(id: Id<2>, width: usize, src: &[u8], dst: &mut [u8]) {
        let (x, y) = (id.x(), id.y());
        let (left, right) = (x.saturating_sub(1), (x + 1).min(width - 1));
        let at = |x: usize, row: usize| src[(y + row) * width + x] as i32;
        let column = |x| at(x, 0) + 2 * at(x, 1) + at(x, 2);
        let row = |row| at(left, row) + 2 * at(x, row) + at(right, row);
        let (across, down) = (column(right) - column(left), row(2) - row(0));
        let square = across
            .wrapping_mul(across)
            .wrapping_add(down.wrapping_mul(down));
        dst[y * width + x] = (square as f32).sqrt() as u8;
    }
    let src = Vec::from_iter((0..125 * 4u32).map(|it| (it * it % 61) as u8));
    let mut dst = vec![0; 125 * 2];
    edges::on_host([125, 2], 125, &src, &mut dst);
    let src = device().upload(&src).unwrap();
    forced("lanes=32/split", &dst, |dst| {
        edges::launch(&device(), [125, 2], 125, &src, dst)
    });
}
