use typecl::algorithms::{EvenBins, ValueBins, histogram};
use typecl_tests::device;

use crate::{at_any_length, at_one_length, both_ways, random, upload};

fn check(rng: &mut fastrand::Rng, len: usize, bins: u16) {
    let (values, mut expected) = (
        random(rng, len, |rng| rng.u16(..bins)),
        vec![0; bins.into()],
    );
    values.iter().for_each(|&it| expected[usize::from(it)] += 1);
    let found = histogram(&device(), &upload(&values), bins.into(), ValueBins).unwrap();
    assert!(found.to_vec().unwrap() == expected);
}

#[test]
fn each_value_is_counted_once() {
    at_any_length(|rng, len| check(rng, len, 300));
}

#[test]
fn bins_may_be_too_many_for_local_memory() {
    at_one_length(|rng, len| {
        [8128, 20_000]
            .into_iter()
            .for_each(|it| check(rng, len, it))
    });
}

#[test]
fn even_bins_hold_both_ends_and_nothing_outside() {
    let values = upload(&[-1.0, -1.1, 0.0, 0.99, 1.0, 3.0, 3.1, f32::NAN, f32::MAX]);
    let count = |low, high, bins| {
        histogram(&device(), &values, bins, EvenBins { low, high, bins })?.to_vec()
    };
    assert_eq!(count(-1.0, 3.0, 4), Ok(vec![1, 2, 1, 1]));
    assert_eq!(count(f32::MIN, f32::MAX, 3), Ok(vec![0, 7, 1]));
    assert_eq!(count(-1.0, 3.0, 0), Ok(vec![]));
}

#[test]
fn a_value_without_a_bin_is_a_panic() {
    both_ways(|| {
        for (value, end) in [(4, "the index is 4"), (-1, "there is no bin for -1")] {
            let counts = histogram(&device(), &upload(&[0, value, 3]), 4, ValueBins).unwrap();
            let message = counts.to_vec().unwrap_err().to_string();
            assert!(message.ends_with(end), "{message}");
        }
    });
}
