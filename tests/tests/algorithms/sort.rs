use typecl::Error;
use typecl::algorithms::{SortKey, sort, sort_pairs};
use typecl::prelude::*;
use typecl_tests::device;

use crate::{TILE, at_any_length, at_one_length, both_ways, random, upload};

/// Each index goes with its key, and those of equal keys stay in order.
fn check_pairs<K: SortKey + Ord>(keys: Vec<K>) {
    let indices = Vec::from_iter(0..keys.len() as u32);
    let (mut on_device, mut values) = (upload(&keys), upload(&indices));
    sort_pairs(&device(), &mut on_device, &mut values).unwrap();
    let mut expected = Vec::from_iter(keys.into_iter().zip(indices));
    expected.sort();
    let found = on_device.to_vec().unwrap().into_iter();
    assert!(found.zip(values.to_vec().unwrap()).eq(expected));
}

#[test]
fn pairs_are_sorted_stably() {
    // Half the bits are clear, so that keys repeat.
    at_any_length(|rng, len| check_pairs(random(rng, len, |rng| rng.i16(..) & !0x0ff0)));
}

#[test]
fn many_elements_take_several_batches_even_if_all_are_equal() {
    both_ways(|| {
        let (rng, len) = (&mut fastrand::Rng::with_seed(1), 17 * TILE + 300);
        check_pairs(random(rng, len, |rng| rng.i16(..)));
        check_pairs(vec![i16::MAX; len]);
    });
}

#[test]
fn keys_may_be_wide() {
    at_one_length(|rng, len| check_pairs(random(rng, len / 4, |rng| rng.i64(..))));
}

#[test]
fn floats_come_in_the_order_of_total_cmp_and_stay_in_their_view() {
    at_one_length(|rng, len| {
        let mut keys = random(rng, len / 2, |rng| f32::from_bits(rng.u32(..)));
        let edges = [0.0, f32::NAN, f32::INFINITY, f32::from_bits(1)];
        keys.splice(9..9, edges.into_iter().flat_map(|it| [it, -it]));
        let (mut buffer, inner) = (upload(&keys), 1..keys.len() - 1);
        sort(&device(), &mut buffer.view_mut(inner.clone()).unwrap()).unwrap();
        keys[inner].sort_by(f32::total_cmp);
        let bits = |keys: Vec<f32>| Vec::from_iter(keys.into_iter().map(f32::to_bits));
        assert!(bits(buffer.to_vec().unwrap()) == bits(keys));
    });
}

#[test]
fn the_bits_of_each_number_keep_its_order() {
    fn check<K: SortKey<Bits: Ord>>(ascending: &[K]) {
        assert!(ascending.is_sorted_by(|a, b| a.sort_bits() < b.sort_bits()));
    }
    macro_rules! integers {
        ($($ty:ident)*) => { $(check(&[$ty::MIN, $ty::MIN + 1, 2, $ty::MAX / 2 + 1, $ty::MAX]);)* };
    }
    integers!(u8 u16 u32 u64 usize i8 i16 i32 i64 isize);
    check(&[
        -f64::NAN,
        f64::MIN,
        -1.0,
        -0.0,
        0.0,
        f64::INFINITY,
        f64::NAN,
    ]);
}

#[test]
fn a_struct_is_sorted_by_its_key() {
    #[derive(Clone, Copy, Debug, PartialEq, DeviceType)]
    struct Card(u8, char);

    #[device]
    impl SortKey for Card {
        type Bits = u8;

        fn sort_bits(self) -> u8 {
            !self.0
        }
    }

    let mut cards = upload(&[Card(2, 'a'), Card(9, 'b'), Card(2, 'c')]);
    sort(&device(), &mut cards).unwrap();
    let expected = [Card(9, 'b'), Card(2, 'a'), Card(2, 'c')];
    assert_eq!(cards.to_vec().unwrap(), expected);
}

#[test]
fn lengths_must_match() {
    let (expected, found) = (2, 1);
    let outcome = sort_pairs(&device(), &mut upload(&[2, 1]), &mut upload(&[0]));
    assert_eq!(outcome, Err(Error::LengthMismatch { expected, found }));
}
