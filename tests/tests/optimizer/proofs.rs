//! What the first variant of a large launch has proved, or keeps in variables.

use std::fmt::Debug;

use typecl::prelude::*;
use typecl::tuning::{Inspection, Mode, inspect};
use typecl::{Element, Error};
use typecl_tests::device;

const WIDTH: usize = 131;
const LEN: usize = WIDTH * 127;

/// Compares a launch over `LEN` ids with plain Rust.
fn first_variant<T: Element + Copy + Default + PartialEq + Debug>(
    make: impl Fn(usize) -> T,
    launch: impl Fn(&Buffer<T>, &mut Buffer<T>) -> typecl::Result<()>,
    on_host: impl Fn(&[T], &mut [T]),
) -> Inspection {
    let (input, mut expected) = (Vec::from_iter((0..LEN).map(make)), vec![T::default(); LEN]);
    let (from, mut to) = (
        device().upload(&input).unwrap(),
        device().upload(&expected).unwrap(),
    );
    let mut launches = Mode::Off
        .scope(|| inspect(|| launch(&from, &mut to)))
        .unwrap();
    on_host(&input, &mut expected);
    assert_eq!(to.to_vec().unwrap(), expected);
    launches.remove(0)
}

fn byte(index: usize) -> u8 {
    (index * index % 251) as u8
}

#[kernel]
fn cross(id: Id<1>, [width, height]: [usize; 2], reach: usize, from: &[u8], to: &mut [u8]) {
    let (i, x, y) = (id.x(), id.x() % width, id.x() / width);
    if x >= reach && x + reach < width {
        to[i] = from[i - reach] ^ from[i + reach];
    }
    if y >= reach && y + reach < height {
        to[i] ^= from[i - reach * width] ^ from[i + reach * width];
    }
}

#[test]
fn tests_of_a_row_and_a_column_bound_a_flat_id() {
    let shape = [WIDTH, LEN / WIDTH];
    let variant = first_variant(
        byte,
        |from, to| cross::launch(&device(), LEN, shape, 2, from, to),
        |from, to| cross::on_host(LEN, shape, 2, from, to),
    );
    assert_eq!(variant.checks().unwrap(), []);
}

#[test]
fn a_remainder_is_at_most_its_dividend() {
    #[kernel]
    fn starts(id: Id<1>, width: usize, from: &[u8], to: &mut [u8]) {
        let i = id.x();
        to[i] = from[i - i % width] ^ from[i - (i & 7)] ^ from[i - i.min(3)];
    }
    let variant = first_variant(
        byte,
        |from, to| starts::launch(&device(), LEN, WIDTH, from, to),
        |from, to| starts::on_host(LEN, WIDTH, from, to),
    );
    assert_eq!(variant.checks().unwrap(), []);
}

#[test]
fn an_input_that_is_one_too_short_still_panics() {
    let (from, mut to) = (
        device().zeros(LEN - 1).unwrap(),
        device().zeros(LEN).unwrap(),
    );
    cross::launch(&device(), LEN, [WIDTH, LEN / WIDTH], 2, &from, &mut to).unwrap();
    let Err(Error::Panic(panic)) = to.to_vec() else {
        panic!("no access strayed")
    };
    assert!(
        panic
            .message()
            .ends_with(&format!("the index is {}", LEN - 1))
    );
}

#[test]
fn sorts_of_small_arrays_stay_in_variables() {
    #[kernel]
    fn ranks(id: Id<1>, from: &[u8], to: &mut [u8]) {
        let mut by_hand: [u8; 7] = std::array::from_fn(|k| from[(id.x() + k) % from.len()]);
        let mut stable = by_hand;
        stable.sort_by_key(|it| it % 4);
        for done in 0..7 {
            for k in 0..6 - done {
                if by_hand[k] > by_hand[k + 1] {
                    by_hand.swap(k, k + 1);
                }
            }
        }
        to[id.x()] = by_hand[3] ^ stable[0] ^ stable[4].rotate_left(3);
    }
    let variant = first_variant(
        byte,
        |from, to| ranks::launch(&device(), LEN, from, to),
        |from, to| ranks::on_host(LEN, from, to),
    );
    let source = variant.source().unwrap();
    assert!(
        !source.contains("by_hand[") && !source.contains("stable["),
        "{source}"
    );
}

#[test]
fn a_float_that_is_an_index_is_checked_as_rust_does() {
    #[kernel]
    fn look_up(id: Id<1>, from: &[f32], to: &mut [f32]) {
        let found = from[from[id.x()] as usize];
        to[id.x()] = if found.is_nan() { 0.0 } else { found };
    }
    let inside = [f32::NAN, -1e30, -0.9, 3.7, LEN as f32 - 0.01];
    first_variant(
        |index| inside[index % inside.len()],
        |from, to| look_up::launch(&device(), LEN, from, to),
        |from, to| look_up::on_host(LEN, from, to),
    );
    for stray in [LEN as f32, 2f32.powi(32), 1e19, f32::INFINITY] {
        let (mut from, mut to) = (device().zeros(LEN).unwrap(), device().zeros(LEN).unwrap());
        from.fill_range(77..78, stray).unwrap();
        look_up::launch(&device(), LEN, &from, &mut to).unwrap();
        let message = to.to_vec().unwrap_err().to_string();
        assert!(
            message.ends_with(&format!("the index is {}", stray as usize)),
            "{message}"
        );
    }
}

#[test]
fn windows_of_every_spelling_need_no_check() {
    #[kernel(overflow_checks = false)]
    fn windows(id: Id<1>, reach: usize, from: &[u8], to: &mut [u8]) {
        let (x, len, mut hash) = (id.x(), from.len(), 0u8);
        let mut add = |at: usize| hash = hash.rotate_left(1) ^ from[at];
        (x.saturating_sub(reach)..(x + reach + 1).min(len)).for_each(&mut add);
        (x.saturating_sub(1)..=(x + 1).min(len - 1)).for_each(&mut add);
        ((x as i32 - 2).max(0)..=(x as i32 + 1).min(len as i32 - 1))
            .for_each(|at| add(at as usize));
        (if x > 0 { x - 1 } else { 0 }..x + 1).for_each(&mut add);
        if x >= reach && x + reach < len {
            (x - reach..=x + reach).for_each(&mut add);
        }
        to[x] = hash;
    }
    for reach in [0, 2, 40] {
        let variant = first_variant(
            byte,
            |from, to| windows::launch(&device(), LEN, reach, from, to),
            |from, to| windows::on_host(LEN, reach, from, to),
        );
        assert_eq!(variant.checks().unwrap(), []);
    }
}

#[test]
fn a_difference_of_ordered_numbers_needs_no_check() {
    #[kernel]
    fn echo(id: Id<1>, taps: usize, from: &[u8], to: &mut [u8]) {
        let x = id.x();
        for back in 0..taps {
            if back <= x {
                to[x] ^= from[x - back];
            }
        }
        for back in 0..=x.min(taps) {
            to[x] = to[x].wrapping_add(from[x - back]);
        }
    }
    let variant = first_variant(
        byte,
        |from, to| echo::launch(&device(), LEN, 50, from, to),
        |from, to| echo::on_host(LEN, 50, from, to),
    );
    assert_eq!(variant.checks().unwrap(), []);
}

#[test]
fn indices_that_a_loop_carries_need_no_check() {
    #[kernel(overflow_checks = false)]
    fn walk(id: Id<1>, step: usize, from: &[u8], to: &mut [u8]) {
        let (mut up, mut down, mut at, mut hash) = (3, 40, id.x() % 100, 0u8);
        while up < 50 {
            hash = hash.rotate_left(1) ^ from[up] ^ from[at];
            (up, at) = (up + 1, at + step);
        }
        while down > id.x() % 64 {
            down -= 1;
            hash = hash.rotate_left(3) ^ from[down];
        }
        to[id.x()] = hash ^ (up + down + at) as u8;
    }
    let variant = first_variant(
        byte,
        |from, to| walk::launch(&device(), LEN, 7, from, to),
        |from, to| walk::on_host(LEN, 7, from, to),
    );
    assert_eq!(variant.checks().unwrap(), []);
    assert!(!variant.source().unwrap().contains("for (;;)"));
}
