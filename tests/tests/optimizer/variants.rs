//! Launches of every kind against plain Rust: small and large, aligned and not, proven and not.

use std::fmt::Debug;

use typecl::prelude::*;
use typecl::{Element, Error, Grid};
use typecl_tests::{HostPanic, device, host_panic};

/// Long enough for the variants that are made for large launches.
const LEN: usize = 20_011;

fn noise(index: usize) -> u32 {
    ((index as u64 + 1).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 29) as u32
}

fn data<T>(len: usize, make: impl Fn(u32) -> T) -> Vec<T> {
    (0..len).map(noise).map(make).collect()
}

/// Grids within `LEN`, of which some end with it.
fn grids() -> impl Iterator<Item = Grid<1>> {
    let spans = [
        (0, 0),
        (0, 1),
        (0, 16_384),
        (0, 16_385),
        (0, LEN),
        (1, LEN - 1),
        (16, 17_000),
        (37, 16_411),
    ];
    let grids = spans.map(|(offset, len)| Grid::new(len).unwrap().with_offset(offset).unwrap());
    grids.into_iter().chain([grids[5].with_group(7).unwrap()])
}

/// Runs a kernel with one input and one output on each of the grids.
fn compare<I: Element, O: Element + Clone + PartialEq + Debug>(
    (input, initial): (Vec<I>, Vec<O>),
    launch: impl Fn(&Device, Grid<1>, &Buffer<I>, &mut Buffer<O>) -> typecl::Result<()>,
    on_host: impl Fn(Grid<1>, &[I], &mut [O]),
) {
    let device = device();
    let on_device = device.upload(&input).unwrap();
    for grid in grids() {
        let (mut output, mut expected) = (device.upload(&initial).unwrap(), initial.clone());
        launch(&device, grid, &on_device, &mut output).unwrap();
        on_host(grid, &input, &mut expected);
        let actual = output.to_vec().unwrap();
        let difference = actual
            .iter()
            .zip(&expected)
            .enumerate()
            .find(|(_, (a, b))| a != b);
        assert_eq!(difference, None, "on {grid:?}");
    }
}

#[test]
fn floats_in_place() {
    #[kernel]
    fn axpy(id: Id<1>, x: &[f32], y: &mut [f32]) {
        y[id.x()] += 0.3 * x[id.x()];
    }
    let buffers = (data(LEN, |it| it as f32), data(LEN, |it| 1.0 / it as f32));
    compare(buffers, axpy::launch, axpy::on_host);
}

#[test]
fn three_bytes_to_one() {
    #[kernel]
    fn grey(id: Id<1>, rgb: &[[u8; 3]], out: &mut [u8]) {
        let [r, g, b] = rgb[id.x()];
        out[id.x()] = ((77 * r as u32 + 150 * g as u32 + 29 * b as u32) >> 8) as u8;
    }
    let rgb = data(LEN, |it| [it as u8, (it >> 8) as u8, (it >> 16) as u8]);
    compare((rgb, vec![7; LEN]), grey::launch, grey::on_host);
}

#[test]
fn some_channels_of_four() {
    #[kernel]
    fn tint(id: Id<1>, from: &[[u8; 4]], to: &mut [[u8; 4]]) {
        let pixel = &mut to[id.x()];
        pixel[0] = pixel[2].wrapping_add(from[id.x()][1]);
        pixel[2] = pixel[0] ^ from[id.x()][2];
    }
    let buffers = (data(LEN, u32::to_le_bytes), data(LEN, u32::to_be_bytes));
    compare(buffers, tint::launch, tint::on_host);
}

#[test]
fn neighbours_in_a_flat_slice() {
    #[kernel]
    fn rises(id: Id<1>, samples: &[i16], out: &mut [bool]) {
        let i = id.x();
        out[i] = samples[2 * i + 3] > samples[2 * i];
    }
    let buffers = (data(2 * LEN + 2, |it| it as i16), vec![true; LEN]);
    compare(buffers, rises::launch, rises::on_host);
}

#[test]
fn gathered() {
    #[kernel]
    fn look_up(id: Id<1>, bytes: &[u8], out: &mut [i64]) {
        let mirror = out.len() - 1 - id.x();
        out[id.x()] = -(bytes[bytes[mirror] as usize] as i64) << 40;
    }
    compare(
        (data(LEN, |it| it as u8), vec![1; LEN]),
        look_up::launch,
        look_up::on_host,
    );
}

#[test]
fn structs_of_mixed_fields() {
    #[derive(Clone, Copy, Debug, PartialEq, DeviceType)]
    struct Particle {
        mass: f32,
        age: u16,
        charge: i8,
    }
    #[kernel]
    fn age(id: Id<1>, steps: &[u8], particles: &mut [Particle]) {
        let particle = &mut particles[id.x()];
        particle.age += steps[id.x()] as u16;
        particle.mass *= particle.charge as f32;
    }
    let particles = data(LEN, |it| Particle {
        mass: it as f32,
        age: it as u16 / 2,
        charge: (it >> 9) as i8,
    });
    compare(
        (data(LEN, |it| it as u8), particles),
        age::launch,
        age::on_host,
    );
}

#[test]
fn inexact_built_ins_have_the_same_bits_in_each_variant() {
    #[kernel]
    fn wave(id: Id<1>, x: &[f32], y: &mut [f32]) {
        y[id.x()] = x[id.x()].exp() + x[id.x()].sin();
    }
    let device = device();
    let x = device.upload(&data(LEN, |it| it as f32 / 1e9)).unwrap();
    let grid = Grid::new(LEN).unwrap();
    let [tuned, plain] = [grid, grid.with_group(1).unwrap()].map(|grid| {
        let mut y = device.zeros(LEN).unwrap();
        wave::launch(&device, grid, &x, &mut y).unwrap();
        y.to_vec().unwrap()
    });
    assert!(tuned == plain);
}

#[test]
fn rows_of_a_picture() {
    #[kernel]
    fn blur(id: Id<2>, src: &Array<u8, 2>, dst: &mut Array<u16, 2>) {
        let ([width, height], x, y) = (src.shape(), id.x(), id.y());
        if x == 0 || y == height - 1 {
            return;
        }
        let right = (x + 1).min(width - 1);
        dst[id] = src[[x - 1, y + 1]] as u16 + src[[right, y.saturating_sub(1)]] as u16;
    }
    let (device, shape) = (device(), [211, 101]);
    let src = Array::from_vec(shape, data(211 * 101, |it| it as u8)).unwrap();
    let on_device = device
        .upload(src.as_slice())
        .unwrap()
        .reshape(shape)
        .unwrap();
    for (offset, extents) in [
        ([0, 0], shape),
        ([0, 0], [1, 1]),
        ([0, 3], [211, 98]),
        ([0, 2], [209, 95]),
    ] {
        let grid = Grid::new(extents).unwrap().with_offset(offset).unwrap();
        let (mut dst, mut expected) = (
            device.zeros(shape).unwrap(),
            Array::filled(shape, 0).unwrap(),
        );
        blur::launch(&device, grid, &on_device, &mut dst).unwrap();
        blur::on_host(grid, &src, &mut expected);
        assert!(dst.to_vec().unwrap() == expected.as_slice(), "on {grid:?}");
    }
}

#[test]
fn ids_past_32_bits() {
    #[kernel]
    fn ids(id: Id<1>, first: usize, out: &mut [u64]) {
        out[id.x() - first] = id.x() as u64 / 3;
    }
    let device = device();
    for first in [
        5,
        (1 << 32) - LEN,
        (1 << 32) - 100,
        isize::MAX as usize - LEN,
    ] {
        let grid = Grid::new(LEN).unwrap().with_offset(first).unwrap();
        let (mut out, mut expected) = (device.zeros(LEN).unwrap(), vec![0; LEN]);
        ids::launch(&device, grid, first, &mut out).unwrap();
        ids::on_host(grid, first, &mut expected);
        assert!(out.to_vec().unwrap() == expected, "from {first}");
    }
}

/// A launch in which one work item fails comes between launches that need no check.
#[test]
fn a_proof_holds_only_for_the_launches_that_it_is_true_of() {
    #[kernel(overflow_checks = cfg!(debug_assertions))]
    fn scale(id: Id<1>, shift: usize, factor: u32, x: &[u8], y: &mut [u32]) {
        let i = id.x();
        y[i] = x[i + shift] as u32 / (factor - 1) + i as u32 * factor;
    }
    let device = device();
    let x = data(LEN + 2, |it| it as u8);
    let on_device = device.upload(&x).unwrap();
    let overflowing = u32::MAX / (LEN as u32 - 1) + 1;
    let cases = [
        (2, 5),
        (3, 5),
        (0, 5),
        (0, 1),
        (0, overflowing),
        (1, overflowing - 1),
    ];
    let mut failures = 0;
    for (shift, factor) in cases {
        let (mut y, mut expected) = (device.zeros(LEN).unwrap(), vec![0; LEN]);
        scale::launch(&device, LEN, shift, factor, &on_device, &mut y).unwrap();
        match (
            y.to_vec(),
            host_panic(|| scale::on_host(LEN, shift, factor, &x, &mut expected)),
        ) {
            (Ok(actual), None) => assert!(actual == expected, "with {shift} and {factor}"),
            (Err(Error::Panic(panic)), Some(expected)) => {
                assert_eq!(HostPanic::from(&panic), expected);
                failures += 1;
            }
            (actual, expected) => panic!(
                "with {shift} and {factor}: {:?}, not {expected:?}",
                actual.err()
            ),
        }
    }
    assert_eq!(failures, 2 + usize::from(cfg!(debug_assertions)));
}

#[test]
fn an_array_that_long_loops_go_over_is_kept_in_variables() {
    #[kernel]
    fn schedule(id: Id<1>, seeds: &[u32], out: &mut [[u32; 24]]) {
        let mut words = [seeds[id.x()]; 64];
        for at in 3..64 {
            words[at] ^= words[at - 3].rotate_left(5).wrapping_add(words[at - 1]);
        }
        out[id.x()] = std::array::from_fn(|at| words[at + 40]);
    }
    assert!(!schedule::source().unwrap().contains("words["));
    let buffers = (data(LEN, |it| it), vec![[0; 24]; LEN]);
    compare(buffers, schedule::launch, schedule::on_host);
}
