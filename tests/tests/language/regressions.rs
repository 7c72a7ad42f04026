//! Differences that random programs have shown, each reduced to its cause.

use typecl::prelude::*;
use typecl_tests::{device, same_as_host};

#[test]
fn large_constants_round_to_themselves() {
    same_as_host!([1.0, -0.0], |x: f32| -> ([f32; 3], [f64; 2]) {
        (
            [
                3e38f32.round_ties_even() * x,
                f32::NAN.round_ties_even() * x,
                (8388607.5 * x).round_ties_even(),
            ],
            [
                3e38f64.round_ties_even() * x as f64,
                f64::INFINITY.fract().round_ties_even() * x as f64,
            ],
        )
    });
}

#[test]
fn exponentials_of_a_constant_nan_are_nan() {
    same_as_host!([1.0], |x: f32| -> ([f32; 5], f64) {
        let nan = f32::NAN;
        let singles = [nan.exp(), nan.exp2(), nan.exp_m1(), nan.sinh(), nan.tanh()];
        (singles.map(|it| it * x), f64::NAN.exp() * x as f64)
    });
}

#[typecl::device]
fn twice<T>(value: T, f: impl Fn(T) -> T) -> T {
    f(f(value))
}

#[test]
fn closures_learn_their_parameters_from_generic_helpers() {
    same_as_host!([[1, -2]], |pair: [i32; 2]| -> ([i32; 2], i32) {
        (
            twice(pair, |[a, b]| [b, a + b]),
            twice(pair[1], |a| a.abs() - 5),
        )
    });
}

#[test]
fn array_literals_turn_into_iterators() {
    same_as_host!([7], |x: u8| -> Option<u8> {
        [x, 1].into_iter().rev().last()
    });
}

#[typecl::device]
fn weigh(pairs: &[(u8, [u16; 2]); 2]) -> u16 {
    u16::from(pairs[0].0) + 10 * pairs[1].1[1]
}

#[test]
fn the_borrowed_rest_of_an_array_is_an_array() {
    same_as_host!(0..2, |row: usize| -> ([[u32; 4]; 2], [u32; 2], bool, u16) {
        let mut rows = [[1, 2, 3, 4], [5, 6, 7, 8]];
        let [first, middle @ .., _] = &mut rows[row];
        let old = *middle;
        *middle = [old[1], *first];
        middle[row] += 100;
        let is_same = *middle == [103, 1];
        let pairs = [(1, [2, 3]), (4, [5, 6]), (row as u8, [8, 9])];
        let [_, rest @ ..] = &pairs;
        (rows, old, is_same, weigh(rest))
    });
}

#[test]
fn a_nan_made_of_constants_rounds_to_nan() {
    same_as_host!([1.0], |x: f64| -> [f64; 5] {
        let nan = f64::INFINITY.fract();
        [
            nan.floor(),
            nan.ceil(),
            nan.trunc(),
            nan.round(),
            (nan % x).round(),
        ]
        .map(|it| it * x)
    });
}

#[test]
fn operands_of_assertions_panic_at_their_own_place() {
    same_as_host!(0..5, |x: usize| -> bool {
        assert_ne!(12 / x, 5);
        assert_eq!(0, [0, 0, 0, 0][x]);
        assert!([true, true, true][x]);
        matches!(7 % (x - 1), 0)
    });
}

#[test]
fn assertions_quote_their_conditions_as_they_are_written() {
    same_as_host!([[1, 9], [9, 1]], |a: [i32; 2]| -> bool {
        assert!(a[0].min(-a[1] + 20) < 5 && !(a[1] as u8 == 0));
        debug_assert!(a[1] <= i32::from(a[0] > 0));
        true
    });
}

#[test]
fn the_least_i16_negates_to_itself() {
    same_as_host!(
        [(i16::MIN, 0), (7, i16::MIN)],
        |(a, b): (i16, i16)| -> [i64; 5] {
            [
                a.wrapping_neg(),
                a.wrapping_abs(),
                a.wrapping_mul(-1),
                b.wrapping_sub(a),
                0i16.wrapping_sub(b).max(a),
            ]
            .map(i64::from)
        }
    );
}

#[kernel]
fn rewrite_and_choose(id: Id<1>, input: &[[u8; 2]], out: &mut [[u8; 4]]) {
    let (input, out) = (&input[id.x()], &mut out[id.x()]);
    out[usize::from(input[0] & 1)] >>= 7;
    out[2] = if input[0] < 100 { out[0] } else { input[1] };
    out[3] = if input[0] >= 50 { input[1] } else { out[1] };
}

#[test]
fn a_choice_between_two_buffers_sees_earlier_writes() {
    let input = Vec::from_iter((0..=255).map(|at| [at, 9]));
    let mut expected = vec![[2, 130, 0, 0]; 256];
    let mut out = device().upload(&expected).unwrap();
    let uploaded = device().upload(&input).unwrap();
    rewrite_and_choose::launch(&device(), 256, &uploaded, &mut out).unwrap();
    rewrite_and_choose::on_host(256, &input, &mut expected);
    assert_eq!(out.to_vec().unwrap(), expected);
}

#[kernel]
fn wrap_rows(id: Id<2>, w: usize, h: usize, input: &[i32], out: &mut [i32]) {
    let (x, y) = (id.x(), id.y());
    if x == 0 || x + 1 >= w {
        return;
    }
    out[y * w + x] = if input[y * w + (x + 1).min(w - 1)] & 3 <= 1 {
        (input[y * w + (x + 2) % w] as f32).floor() as i32
    } else {
        input[(y + 2) % h * w + (w - 1 - x)]
    };
}

#[test]
fn a_division_under_a_condition_can_give_a_row() {
    let (w, h) = (257, 303);
    let input = Vec::from_iter(0..(w * h) as i32);
    let mut expected = vec![0; w * h];
    let mut out = device().upload(&expected).unwrap();
    let uploaded = device().upload(&input).unwrap();
    wrap_rows::launch(&device(), [w, h], w, h, &uploaded, &mut out).unwrap();
    wrap_rows::on_host([w, h], w, h, &input, &mut expected);
    assert!(out.to_vec().unwrap() == expected);
}

#[test]
fn a_loop_goes_on_while_a_number_moves_away_from_its_limit() {
    same_as_host!([(1000, 6), (u64::MAX - 3, 6)], |(start, count): (
        u64,
        u64
    )|
     -> [u64; 4] {
        let mut trips = [0u64; 4];
        for step in 0..count {
            if start.wrapping_add(step) < start {
                break;
            }
            trips[0] += 1;
        }
        for step in 0..count {
            if start.wrapping_sub(step) as i32 > start as i32 {
                break;
            }
            trips[1] += 1;
        }
        for at in start..start + count {
            trips[2] ^= 1 << (at - start);
        }
        for step in 0..count {
            trips[3] ^= start + step;
        }
        trips
    });
}
