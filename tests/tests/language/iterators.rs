//! Users' own code around iterators: functions that return them, `Sum` and `Product`.

use std::iter::{Product, Sum};
use std::ops::{Add, BitXor, Mul, Range};

use typecl::prelude::*;
use typecl_tests::same_as_host;

use crate::{messages, results};

/// Its product depends on the order.
#[derive(Clone, Copy, Debug, PartialEq, DeviceType)]
struct Affine<T>(T, T);

#[device]
impl<T: Number> Mul for Affine<T> {
    type Output = Self;

    fn mul(self, other: Self) -> Self {
        Self(self.0 * other.0, self.0 * other.1 + self.1)
    }
}

#[device]
impl<T: Number> Product for Affine<T> {
    fn product<I: Iterator<Item = Self>>(maps: I) -> Self {
        maps.fold(Self(T::ONE, T::ZERO), Mul::mul)
    }
}

#[device]
impl<'a> Sum<&'a u8> for Affine<u8> {
    fn sum<I>(bytes: I) -> Self
    where
        I: Iterator<Item = &'a u8>,
    {
        let mut total = Affine(0, 0);
        for byte in bytes {
            total = Affine(total.0 + 1, total.1 + byte);
        }
        total
    }
}

#[device]
fn compose<T: Product + Copy>(items: &[T]) -> T {
    items.iter().copied().product()
}

#[test]
fn sums_and_products_run_their_own_impls() {
    let outcomes = same_as_host!(
        [[2, 3], [0, 9]],
        |bytes: [u8; 2]| -> (Affine<u8>, Affine<u8>) {
            (compose(&bytes.map(|it| Affine(it, 1))), bytes.iter().sum())
        }
    );
    assert_eq!(results(outcomes)[0], (Affine(6, 3), Affine(2, 5)));
}

#[test]
fn an_operator_by_name_is_the_operator() {
    let outcomes = same_as_host!([[1, 2], [200, 100]], |bytes: [u8; 2]| -> (u8, Option<u8>) {
        (
            bytes.iter().fold(0, Add::add),
            bytes.into_iter().reduce(BitXor::bitxor),
        )
    });
    assert_eq!(messages(outcomes), ["attempt to add with overflow"]);
}

#[derive(DeviceType)]
struct Rows<'a> {
    spans: &'a [Range<u8>],
    items: &'a [u8],
}

#[device]
trait Table {
    fn row(&self, at: usize) -> impl DoubleEndedIterator<Item = &u8>;

    fn doubled(&self, at: usize) -> impl Iterator<Item = u8> {
        self.row(at).rev().map(|it| it * 2)
    }
}

#[device]
impl Table for Rows<'_> {
    fn row(&self, at: usize) -> impl DoubleEndedIterator<Item = &u8> {
        let Some(span) = self.spans.get(at) else {
            return self.items.iter();
        };
        self.items[span.start.into()..span.end.into()].iter()
    }
}

#[device]
fn first_doubled(table: &impl Table, at: usize) -> Option<u8> {
    table.doubled(at).next()
}

/// Only the signature says what type the numbers have.
#[device]
fn inverted() -> impl Iterator<Item = u8> {
    (0..2).map(|it| !it)
}

#[test]
fn functions_and_methods_return_iterators() {
    let outcomes = same_as_host!(0..3, |at: usize| -> (Option<u8>, Option<u8>) {
        let rows = Rows {
            spans: &[0..2, 2..2],
            items: &[5, 6, 7],
        };
        (first_doubled(&rows, at), inverted().nth(at))
    });
    let expected = [(Some(12), Some(255)), (None, Some(254)), (Some(14), None)];
    assert_eq!(results(outcomes), expected);
}

#[test]
fn a_buffer_holds_ranges() {
    #[kernel]
    fn shift(id: Id<1>, by: Range<u16>, spans: &mut [Range<u16>]) {
        let span = spans[id.x()].clone();
        spans[id.x()] = span.start + by.start..span.end + by.end;
    }
    let device = typecl_tests::device();
    let mut spans = device.upload(&[0..1, 7..9]).unwrap();
    shift::launch(&device, 2, 10..20, &mut spans).unwrap();
    assert_eq!(spans.to_vec().unwrap(), [10..21, 17..29]);
}
