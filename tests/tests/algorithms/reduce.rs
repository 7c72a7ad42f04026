use typecl::Error;
use typecl::algorithms::{self, Map, Operator, Sum, Unchanged};
use typecl::prelude::*;
use typecl_tests::device;

use crate::{Compose, TILE, affine, at_any_length, at_one_length, both_ways, random, upload};

#[test]
fn a_sum_is_that_of_std() {
    at_any_length(|rng, len| {
        let values = random(rng, len, |rng| rng.i64(-1 << 40..1 << 40));
        assert_eq!(
            algorithms::sum(&device(), &upload(&values)),
            Ok(values.iter().sum())
        );
    });
}

#[test]
fn an_operator_that_does_not_commute_sees_the_elements_in_order() {
    at_any_length(|rng, len| {
        let maps = random(rng, len, affine);
        let expected = maps.iter().fold((1, 0), |a, &b| Compose.combine(a, b));
        assert_eq!(
            algorithms::reduce(&device(), &upload(&maps), Compose),
            Ok(expected)
        );
    });
}

#[test]
fn many_elements_take_larger_tiles_or_more_rounds() {
    let values = Vec::from_iter((0..TILE * TILE + 5).map(|index| (index % 251) as u32));
    let (buffer, expected) = (upload(&values), values.iter().sum());
    both_ways(|| assert_eq!(algorithms::sum(&device(), &buffer), Ok(expected)));
}

#[test]
fn extremes_skip_nans_and_are_the_first_of_equals() {
    at_one_length(|rng, len| {
        let mut values = random(rng, len, |rng| rng.i8(..) as f32);
        (0..len).step_by(7).for_each(|at| values[at] = f32::NAN);
        let first = |value| values.iter().position(|&it| it == value).zip(Some(value));
        let buffer = upload(&values);
        assert_eq!(algorithms::arg_min(&device(), &buffer), Ok(first(-128.0)));
        assert_eq!(algorithms::max(&device(), &buffer), Ok(Some(127.0)));
    });
}

#[test]
fn extremes_may_be_the_identity_or_missing() {
    assert_eq!(algorithms::min::<u8>(&device(), &upload(&[])), Ok(None));
    assert_eq!(
        algorithms::min(&device(), &upload(&[u8::MAX])),
        Ok(Some(u8::MAX))
    );
    let least = upload(&[i16::MIN; 3]);
    assert_eq!(
        algorithms::arg_max(&device(), &least),
        Ok(Some((0, i16::MIN)))
    );
    let (index, value) = algorithms::arg_min(&device(), &upload(&[f32::NAN; 3]))
        .unwrap()
        .unwrap();
    assert!(index == 0 && value.is_nan());
}

#[test]
fn a_dot_product_of_views_is_close_and_the_same_in_each_run() {
    at_one_length(|rng, len| {
        let values = random(rng, len + 1, |rng| rng.f32());
        let products = values.windows(2).map(|it| f64::from(it[0] * it[1]));
        let buffer = upload(&values);
        let (a, b) = (buffer.view(..len).unwrap(), buffer.view(1..).unwrap());
        let found = [(); 3].map(|()| algorithms::dot(&device(), &a, &b).unwrap());
        assert_eq!(found, [found[0]; 3]);
        assert!((f64::from(found[0]) / products.sum::<f64>() - 1.0).abs() < 1e-6);
    });
}

#[test]
fn lengths_must_match() {
    let mismatch = |expected, found| Error::LengthMismatch { expected, found };
    let (three, mut two) = (upload(&[1, 2, 3]), upload(&[1, 2]));
    assert_eq!(
        algorithms::dot(&device(), &three, &two),
        Err(mismatch(3, 2))
    );
    let queued = algorithms::map_reduce_into(&device(), &three, Unchanged, Sum, &mut two);
    assert_eq!(queued, Err(mismatch(1, 2)));
}

#[derive(Clone, Copy, DeviceType)]
struct IndexOver(u32);

#[device]
impl Map<u32> for IndexOver {
    type Output = u32;

    fn apply(self, index: usize, value: u32) -> u32 {
        index as u32 / (value - self.0)
    }
}

#[test]
fn a_total_stays_on_the_device_and_carries_the_panic_of_its_map() {
    at_one_length(|_, len| {
        let (mut values, mut totals) = (upload(&vec![7; len]), upload(&[9, 9]));
        let mut queue = |values: &Buffer<u32>| {
            let second = &mut totals.view_mut(1..).unwrap();
            algorithms::map_reduce_into(&device(), values, IndexOver(5), Sum, second).unwrap();
            totals.to_vec()
        };
        let expected = (0..len as u32).map(|index| index / 2).sum();
        assert_eq!(queue(&values), Ok(vec![9, expected]));
        values.write_at(TILE + 3, &[5]).unwrap();
        let message = queue(&values).unwrap_err().to_string();
        assert!(message.ends_with("attempt to divide by zero"), "{message}");
    });
}
