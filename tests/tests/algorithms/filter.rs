use typecl::algorithms::{Map, filter};
use typecl::prelude::*;
use typecl_tests::device;

use crate::{at_any_length, at_one_length, random, upload};

/// Of a draw and the element's index, keeps those with a draw below the limit.
#[derive(Clone, Copy, DeviceType)]
struct Below(u16);

#[device]
impl Map<(u8, usize)> for Below {
    type Output = bool;

    fn apply(self, index: usize, (draw, own): (u8, usize)) -> bool {
        (draw as u16) < self.0 && index == own
    }
}

fn check(rng: &mut fastrand::Rng, len: usize, limit: u16) {
    let mut values = Vec::from_iter(random(rng, len, |rng| rng.u8(..)).into_iter().zip(0..));
    let found = filter(&device(), &upload(&values), Below(limit)).unwrap();
    values.retain(|it| u16::from(it.0) < limit);
    assert!(found.to_vec().unwrap() == values);
}

#[test]
fn a_filter_keeps_what_retain_does() {
    at_any_length(|rng, len| check(rng, len, 100));
}

#[test]
fn it_may_keep_nothing_or_little_or_all() {
    at_one_length(|rng, len| [0, 1, 256].into_iter().for_each(|it| check(rng, len, it)));
}
