//! Code that means something else when it is copied word for word into C.

use typecl::prelude::*;
use typecl_tests::{device, same_as_host};

use crate::results;

#[test]
fn integers_keep_their_width_and_precedence() {
    let inputs = [(6, 200, i32::MAX, 386, -7)];
    let found = same_as_host!(inputs, |(six, byte, max, wide, negative): (
        i32,
        u8,
        i32,
        u32,
        i32
    )|
     -> ([bool; 3], [i32; 2], [u8; 3], u32) {
        let inner = {
            let six = six + 1;
            six
        };
        (
            [
                six & 2 == 2,
                max.wrapping_add(1) > max,
                negative.abs() - 10 < 0,
            ],
            [inner, six],
            [
                byte.wrapping_add(100) / 2,
                !byte >> 4,
                (byte / 200).wrapping_shl(9),
            ],
            wide as u8 as u32,
        )
    });
    assert_eq!(
        results(found),
        [([true, false, true], [7, 6], [22, 3, 2], 130)]
    );
}

#[test]
fn floats_saturate_and_round_once() {
    let (a, c) = (1.0 + 2f32.powi(-12), -(1.0 + 2f32.powi(-11)));
    let inputs = [[300.0, -1.5, f32::NAN, -7.5, 0.1, a, c, 0.0]];
    let found = same_as_host!(inputs, |[
        big,
        negative,
        nan,
        dividend,
        tenth,
        a,
        c,
        zero,
    ]: [f32; 8]|
     -> (u8, u32, i32, [f32; 3], [bool; 3], u32) {
        (
            big as u8,
            negative as u32,
            nan as i32,
            [dividend % 2.0, a * a + c, zero.signum()],
            [tenth == 0.1, nan != nan, !(nan < 2.0)],
            (f32::NEG_INFINITY + zero).to_bits(),
        )
    });
    let expected = (255, 0, 0, [-1.5, 0.0, 1.0], [true; 3], 0xFF80_0000);
    assert_eq!(results(found), [expected]);
}

#[test]
fn single_precision_needs_no_double() {
    #[kernel]
    fn is_tenth(id: Id<1>, x: &[f32], out: &mut [bool]) {
        out[id.x()] = x[id.x()] == 0.1;
    }
    let source = is_tenth::source().unwrap();
    assert!(!source.contains("double"), "{source}");
}

#[test]
fn the_right_of_a_true_or_is_not_evaluated() {
    #[kernel]
    fn starts_run(id: Id<1>, a: &[u32], out: &mut [bool]) {
        let i = id.x();
        out[i] = i == 0 || a[i - 1] != a[i];
    }
    let a = device().upload(&[5, 5, 6]).unwrap();
    let mut out = device().zeros(3).unwrap();
    starts_run::launch(&device(), 3, &a, &mut out).unwrap();
    assert_eq!(out.to_vec().unwrap(), [true, false, true]);
}

#[device]
fn at_most_three(n: u32) -> u32 {
    if n > 3 {
        return 3;
    }
    n
}

#[test]
fn loops_end_where_rusts_do() {
    let found = same_as_host!(
        [(6, 250, 255)],
        |(six, low, high): (u32, u8, u8)| -> [u32; 6] {
            let mut counts = [0; 6];
            for i in 0..six {
                match i {
                    3 => break,
                    _ => counts[0] += i,
                }
            }
            'outer: for _ in 0..six {
                for j in 0..six {
                    if j == 2 {
                        break 'outer;
                    }
                    counts[1] += 1;
                }
            }
            counts[2] = at_most_three(six) + 1;
            for _ in low..=high {
                counts[3] += 1;
            }
            for _ in (0..high).step_by(100) {
                counts[4] += 1;
            }
            let mut n = six;
            for _ in 0..n {
                n -= 1;
                counts[5] += 1 + n / 6;
            }
            counts
        }
    );
    assert_eq!(results(found), [[3, 2, 4, 6, 3, 6]]);
}

#[test]
#[allow(non_snake_case)]
fn names_of_opencl_are_free() {
    #[kernel]
    fn kernel(id: Id<1>, local: &[f32], half: f32, kernel: f32, grid: f32, global: &mut [f32]) {
        let (M_PI, mut min, r#loop, größe) = (local[id.x()], half, kernel, grid);
        min += M_PI.min(r#loop);
        global[id.x()] = min.min(größe);
    }
    let local = device().upload(&[1.0, 9.0]).unwrap();
    let mut global = device().zeros(2).unwrap();
    kernel::launch(&device(), 2, &local, 0.5, 4.0, 100.0, &mut global).unwrap();
    assert_eq!(global.to_vec().unwrap(), [1.5, 4.5]);
}
