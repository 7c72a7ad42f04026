use std::fmt::Debug;

use typecl::Error;
use typecl::algorithms::{Max, Operator, Sum, exclusive_scan, inclusive_scan};
use typecl::prelude::*;
use typecl_tests::device;

use crate::{Compose, affine, at_any_length, at_one_length, both_ways, random, upload};

fn check<T: Element + Copy + Debug + PartialEq>(values: &[T], operator: impl Operator<T>) {
    let mut expected = vec![operator.identity()];
    for (index, &value) in values.iter().enumerate() {
        expected.push(operator.combine(expected[index], value));
    }
    let (input, mut out) = (upload(values), upload(values));
    inclusive_scan(&device(), &input, operator, &mut out).unwrap();
    assert!(out.to_vec().unwrap() == expected[1..]);
    exclusive_scan(&device(), &input, operator, &mut out).unwrap();
    assert!(out.to_vec().unwrap() == expected[..values.len()]);
}

#[test]
fn scans_keep_the_order_of_the_elements() {
    at_any_length(|rng, len| {
        let narrow = |(a, b)| (a as u32, b as u32);
        check(&random(rng, len, |rng| narrow(affine(rng))), Compose);
    });
}

#[test]
fn elements_may_be_large() {
    #[derive(Clone, Copy, DeviceType)]
    struct EachLane;

    #[device]
    impl Operator<[u64; 6]> for EachLane {
        fn identity(self) -> [u64; 6] {
            [0; 6]
        }

        fn combine(self, a: [u64; 6], b: [u64; 6]) -> [u64; 6] {
            std::array::from_fn(|lane| a[lane] ^ b[lane])
        }
    }

    at_one_length(|rng, len| {
        check(&random(rng, len / 4, affine), Compose);
        let lanes = random(rng, len / 8, |rng| [(); 6].map(|()| rng.u64(..)));
        check(&lanes, EachLane);
    });
}

#[test]
fn many_elements_take_more_rounds() {
    let mut rng = fastrand::Rng::with_seed(1);
    let maps = random(&mut rng, 770 * 768, affine);
    both_ways(|| check(&maps, Compose));
}

/// Where groups may wait for each other, they hand on totals through rows of 127 tiles.
#[test]
fn numbers_may_fill_several_rows_of_tiles() {
    let mut rng = fastrand::Rng::with_seed(1);
    for len in [8064, 127 * 8064, 2 * 127 * 8064 + 1] {
        let steps = random(&mut rng, len, |rng| f32::from(rng.i8(-3..=3)));
        let rising = Vec::from_iter((0..len as i32).map(|at| rng.i32(-99..=at) - 5000));
        both_ways(|| {
            check(&steps, Sum);
            check(&rising, Max);
        });
    }
}

#[test]
fn floats_are_close_and_the_same_in_each_run_and_stay_in_their_view() {
    at_one_length(|rng, len| {
        let values = random(rng, len, |rng| rng.f32());
        let found = [(); 2].map(|()| {
            let mut out = upload(&vec![-1.0; len + 2]);
            inclusive_scan(
                &device(),
                &upload(&values),
                Sum,
                &mut out.view_mut(1..=len).unwrap(),
            )
            .unwrap();
            out.to_vec().unwrap()
        });
        assert!(found[0] == found[1]);
        assert_eq!([found[0][0], found[0][len + 1]], [-1.0; 2]);
        let mut total = 0.0;
        for (&value, &found) in values.iter().zip(&found[0][1..]) {
            total += f64::from(value);
            assert!((f64::from(found) / total - 1.0).abs() < 1e-5);
        }
    });
}

#[test]
fn lengths_must_match() {
    let (expected, found) = (2, 1);
    let outcome = inclusive_scan(&device(), &upload(&[1, 2]), Sum, &mut upload(&[0]));
    assert_eq!(outcome, Err(Error::LengthMismatch { expected, found }));
}
