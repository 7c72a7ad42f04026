//! Programs in which a shadow could come to other types or callees than the original.

use typecl::prelude::*;
use typecl_tests::same_as_host;

use crate::results;

#[device]
fn identity<T>(value: T) -> T {
    value
}

#[derive(Clone, Copy, DeviceType)]
struct Wrapper;

#[device]
impl Wrapper {
    fn pass<T>(self, value: T) -> T {
        value
    }
}

#[device]
fn size<T>(_: T) -> usize {
    size_of::<T>()
}

#[test]
fn an_expected_type_reaches_a_generic_argument() {
    let found = same_as_host!([1], |n: u8| -> usize {
        let array = [n, 2];
        let slice: &[u8] = identity(&array);
        let again: &[u8] = Wrapper.pass(&array);
        slice.len() + again.len()
    });
    assert_eq!(results(found), [4]);
}

#[test]
fn literals_get_the_types_that_rustc_infers() {
    same_as_host!([1], |n: u8| -> ([u64; 4], [usize; 4], [f64; 3], i8) {
        let (late, later) = (200, 0.1);
        let sum = late + n;
        let narrow: f32 = later;
        (
            [
                3_000_000_000 as u64,
                { 4_000_000_000 } as u64,
                -1 as i8 as u64,
                (1 << n) as u64 + sum as u64,
            ],
            [size(1), size(1.0), size(late), size(1 << 2u64)],
            [0.1 as f32 as f64, narrow as f64, 16_777_217 as f32 as f64],
            -128,
        )
    });
}

#[device]
fn twice<T>(value: T, f: impl Fn(T) -> T) -> T {
    f(f(value))
}

#[device]
fn is_ordered<T>(pair: &[T; 2], before: &impl Fn(&T, &T) -> bool) -> bool {
    before(&pair[0], &pair[1])
}

#[test]
fn a_closure_learns_its_signature_from_the_callee() {
    same_as_host!([-3, 4], |n: i32| -> (i32, [bool; 2]) {
        let pair = [n, 1];
        (
            twice(n, |a| a.abs() - 5),
            [is_ordered(&pair, &|a, b| *a < *b), pair[..1] == pair[1..]],
        )
    });
}

macro_rules! hygienic {
    ($name:ident, $outer:ident) => {
        #[device]
        fn $name($outer: u32) -> u32 {
            let x = 100;
            'a: loop {
                break 'a x + $outer;
            }
        }
    };
}

hygienic!(add_hundred, x);

#[test]
fn macros_keep_their_variables_apart() {
    let found = same_as_host!([1], |n: u32| -> u32 { add_hundred(n) });
    assert_eq!(results(found), [101]);
}

mod own {
    #[typecl::device]
    pub fn swap(pair: (u32, u32)) -> (u32, u32) {
        (pair.1, pair.0 + 1)
    }
}

#[test]
fn a_name_from_std_may_be_the_users() {
    use own::swap as exchange;
    same_as_host!([1], |n: u32| -> [(u32, u32); 3] {
        let (mut a, mut b) = (n, 5);
        {
            use std::mem::swap;
            swap(&mut a, &mut b);
        }
        [(a, b), own::swap((a, b)), exchange((b, a))]
    });
}
