//! Panics have Rust's message, line and column.

use typecl::prelude::*;
use typecl_tests::{device, same_as_host};

use crate::messages;

#[derive(Clone, Copy, Debug, PartialEq, DeviceType)]
struct Sample {
    value: f32,
    tags: [u8; 2],
}

#[test]
fn macros_format_as_on_the_host() {
    let found = same_as_host!(0..14, |n: u32| -> u32 {
        const NAME: &'static [u8; 2] = b"ok";
        let (width, sample) = (
            n as usize + 3,
            Sample {
                value: n as f32 / 3.0,
                tags: [1, 2],
            },
        );
        assert!(n != 0);
        assert!(n != 1, "plain \"text\", 100% {{escaped}}\n");
        assert_eq!(n % 100 + 1, if n == 2 { 0 } else { n + 1 });
        assert_ne!(
            sample,
            Sample {
                value: 1.0,
                ..sample
            },
            "at {n:#06x} and {}",
            "literal"
        );
        debug_assert!(n != 4, "{:>width$.2} {0:e} {NAME:?}", sample.value);
        match n {
            5 => panic!(),
            6 => panic!("{sample:#?} {1} {0} {other:+}", &n, 'é', other = -1.5),
            7 => unreachable!(),
            8 => unreachable!("with {}", n > 3),
            9 => todo!(),
            10 => unimplemented!("{:?}", (Some(n), None::<u8>)),
            11 => None.unwrap(),
            12 => None.expect("a number"),
            _ => n,
        }
    });
    assert_eq!(
        messages(found).len(),
        12 + usize::from(cfg!(debug_assertions))
    );
}

#[test]
fn arithmetic_and_indexing() {
    let values = [0, 1, -1, 40, i32::MIN, i32::MAX];
    let pairs = values.into_iter().flat_map(|a| values.map(|b| (a, b)));
    let inputs = pairs.flat_map(|(a, b)| (0..10).map(move |case| (case, a, b)));
    let found = same_as_host!(inputs, |(case, a, b): (u8, i32, i32)| -> i32 {
        let (mut c, items) = (a, [1, 2, 3]);
        match case {
            0 => 1 + (a / b) % 2,
            1 => a % b,
            2 => a + b,
            3 => -(a - b),
            4 => a * b,
            5 => a << b,
            6 => (a as u8 >> b as i64) as i32,
            7 => items[a as usize],
            8 => items[a as usize..b as usize].len() as i32,
            _ => {
                c /= b;
                c
            }
        }
    });
    let mut kinds = messages(found);
    kinds.retain(|it| it.starts_with("attempt"));
    kinds.sort();
    kinds.dedup();
    assert_eq!(
        kinds.len(),
        if cfg!(debug_assertions) { 10 } else { 4 },
        "{kinds:?}"
    );
}

#[device]
impl std::ops::Index<usize> for Sample {
    type Output = u8;

    fn index(&self, index: usize) -> &u8 {
        &self.tags[index]
    }
}

#[device]
#[track_caller]
fn positive(value: usize) -> usize {
    assert!(value > 0);
    value
}

#[test]
fn tracked_functions_panic_at_their_callers() {
    let found = same_as_host!(0..3, |n: usize| -> u8 {
        Sample {
            value: 0.0,
            tags: [1, 2],
        }[positive(n)]
    });
    assert_eq!(messages(found).len(), 2);
}

#[device]
fn increment(value: u8) -> u8 {
    value + 1
}

#[test]
fn an_option_decides_whether_overflow_panics() {
    #[kernel(overflow_checks = true)]
    fn checked(id: Id<1>, data: &mut [u8]) {
        data[id.x()] = increment(data[id.x()]);
    }
    #[kernel(overflow_checks = false)]
    fn wrapping(id: Id<1>, data: &mut [u8]) {
        data[id.x()] = increment(data[id.x()]);
    }
    let mut data = device().upload(&[254, 255]).unwrap();
    wrapping::launch(&device(), 2, &mut data).unwrap();
    assert_eq!(data.to_vec().unwrap(), [255, 0]);
    checked::launch(&device(), 2, &mut data).unwrap();
    let error = data.to_vec().unwrap_err().to_string();
    assert!(error.ends_with("attempt to add with overflow"), "{error}");
}

#[device]
fn is_even(n: u32) -> bool {
    n == 0 || is_odd(n - 1)
}

#[device]
fn is_odd(n: u32) -> bool {
    n != 0 && is_even(n - 1)
}

#[test]
fn mutual_recursion_is_an_error_at_first_use() {
    #[kernel]
    fn parity(id: Id<1>, out: &mut [bool]) {
        out[id.x()] = is_even(id.x() as u32);
    }
    let error = parity::source().unwrap_err().to_string();
    assert!(
        error.contains(file!()) && error.contains("`is_even` calls itself"),
        "{error}"
    );
}
