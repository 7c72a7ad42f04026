//! A derived impl works field by field, and one that is written by hand is never replaced by that.

use std::cmp::Ordering;

use typecl::prelude::*;
use typecl_tests::same_as_host;

use crate::results;

/// Equal and ordered by its last digit. Clones count themselves, and the default is not 0.
#[derive(Copy, Debug, DeviceType)]
struct Odd(u32);

#[device]
impl PartialEq for Odd {
    fn eq(&self, other: &Self) -> bool {
        self.0 % 10 == other.0 % 10
    }
}

#[device]
impl PartialOrd for Odd {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        (self.0 % 10).partial_cmp(&(other.0 % 10))
    }
}

#[device]
impl Clone for Odd {
    fn clone(&self) -> Self {
        Self(self.0 + 100)
    }
}

impl Default for Odd {
    fn default() -> Self {
        Self(7)
    }
}

#[derive(Clone, Debug, Default, PartialEq, PartialOrd, DeviceType)]
struct Holder {
    odd: Odd,
    weight: f32,
}

#[test]
fn impls_by_hand_are_honoured() {
    let found = same_as_host!(
        [(3, 13), (9, 12)],
        |(a, b): (u32, u32)| -> ([bool; 5], [u32; 4]) {
            let holder = |n| Holder {
                odd: Odd(n),
                ..Default::default()
            };
            (
                [
                    Odd(a) == Odd(b),
                    &Odd(a) != &Odd(b),
                    Odd(a) <= Odd(b),
                    holder(a) == holder(b),
                    holder(a) > holder(b),
                ],
                [
                    Odd(a).clone().0,
                    holder(a).clone().odd.0,
                    Odd::default().0,
                    Holder::default().odd.0,
                ],
            )
        }
    );
    let equal = ([true, false, true, true, false], [103, 103, 7, 7]);
    let greater = ([false, true, false, false, true], [109, 109, 7, 7]);
    assert_eq!(results(found), [equal, greater]);
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, DeviceType)]
enum Card {
    Number(u8, bool),
    Jack,
    King { age: i16 },
}

#[test]
fn derived_impls_go_field_by_field() {
    let cards = [
        Card::Number(2, true),
        Card::Number(2, false),
        Card::Number(9, false),
        Card::Jack,
        Card::King { age: -1 },
        Card::King { age: 5 },
    ];
    let pairs = cards.into_iter().flat_map(|a| cards.map(|b| (a, b)));
    same_as_host!(
        pairs,
        |(a, b): (Card, Card)| -> ([bool; 4], Ordering, Option<Ordering>, Card) {
            (
                [a == b, a != b, a < b, a >= b],
                a.cmp(&b),
                a.partial_cmp(&b),
                a.clone(),
            )
        }
    );
}

#[derive(Clone, Copy, Debug, PartialEq, DeviceType)]
struct Tagged<Unit>(u8, std::marker::PhantomData<Unit>);

#[typecl::device]
impl<Unit> TryFrom<i32> for Tagged<Unit> {
    type Error = bool;

    fn try_from(value: i32) -> Result<Self, Self::Error> {
        let narrow = value.try_into().map_err(|_| value < 0)?;
        Ok(Self(narrow, std::marker::PhantomData))
    }
}

#[test]
fn a_type_with_a_marker_has_its_own_try_from() {
    type Outcome = Result<Tagged<f32>, bool>;
    let outcomes = same_as_host!([-1, 7, 300], |x: i32| -> (Outcome, bool) {
        (
            x.try_into(),
            Tagged::<f32>::try_from(x).clone() == 7.try_into(),
        )
    });
    let errors = results(outcomes).into_iter().map(|it| it.0.err());
    assert_eq!(Vec::from_iter(errors), [Some(true), None, Some(false)]);
}
