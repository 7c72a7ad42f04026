use std::cmp::{self, Ordering};

use typecl::prelude::*;

use crate::{each_same_as_host, edges};

/// Compares by its tens, backwards, and counts its clones in its ones.
#[derive(Copy, Debug, Eq, DeviceType)]
struct Odd(u8);

#[device]
#[allow(clippy::non_canonical_clone_impl)]
impl Clone for Odd {
    fn clone(&self) -> Self {
        Odd(self.0 + 1)
    }
}

#[device]
impl PartialEq for Odd {
    fn eq(&self, other: &Self) -> bool {
        self.0 / 10 == other.0 / 10
    }
}

#[device]
impl PartialOrd for Odd {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

#[device]
impl Ord for Odd {
    fn cmp(&self, other: &Self) -> Ordering {
        (other.0 / 10).cmp(&(self.0 / 10))
    }
}

#[device]
fn partially<T: PartialOrd + ?Sized>(a: &T, b: &T) -> ([bool; 12], Option<Ordering>) {
    let answers = [
        a == b,
        a != b,
        a < b,
        a <= b,
        a > b,
        a >= b,
        a.eq(b),
        a.ne(b),
        a.lt(b),
        a.le(b),
        a.gt(b),
        a.ge(b),
    ];
    (answers, a.partial_cmp(b))
}

#[device]
fn totally<T: Ord + ?Sized>(a: &T, b: &T) -> ([bool; 12], Option<Ordering>) {
    (partially(a, b).0, Some(a.cmp(b)))
}

#[test]
fn comparisons() {
    let values = edges::pairs(&[Odd(0), Odd(1), Odd(20)], &[0.0, -0.0, 1.0, f32::NAN]);
    each_same_as_host!(edges::pairs(&values, &values), |((a, x), (b, y)): (
        (Odd, f32),
        (Odd, f32)
    )|
     -> (
        [bool; 12],
        Option<Ordering>
    ) {
        partially(&(a, x), &(b, y));
        partially(&(x, (), (a,), &y), &(y, (), (b,), &x));
        totally(
            &(a, a.0, 0, 0, 0, 0, 0, 0, 0, 0, 0, x < y),
            &(b, b.0, 0, 0, 0, 0, 0, 0, 0, 0, 0, true),
        );
        partially(&[1.0, x], &[y, y]);
        totally(&[[a, b], [a, a]], &[[b, a], [b, b]]);
        partially(&[x, y][..x as usize + 1], &[y, x][..y as usize + 1]);
        totally(&[a, b][x as usize..], &[b, a][y as usize..]);
        partially(&(a.0 > 0).then_some(x), &(b.0 > 0).then_some(y));
        totally(&(x > 0.0).then_some(a), &(y > 0.0).then_some(b));
        partially(
            &(a.0 > 0).then_some(x).ok_or(a),
            &(b.0 > 0).then_some(y).ok_or(b),
        );
        totally(
            &(x > 0.0).then_some(a).ok_or(b),
            &(y > 0.0).then_some(b).ok_or(a),
        );
        totally(&a.cmp(&b), &x.total_cmp(&y));
        partially(
            &((a..b) == (b..a), (x..=y) != (y..=x)),
            &((a..) == (b..), (..x) == (..y)),
        );
        partially(
            &([a, b] == &[b, a][..], &[a, b][..] != [a, a]),
            &(true, x.classify() == y.classify()),
        );
    });
}

#[test]
fn clones_and_extremes() {
    let values = [Odd(0), Odd(1), Odd(20), Odd(31)];
    each_same_as_host!(
        edges::pairs(&values, &values),
        |(a, b): (Odd, Odd)| -> [u8; 2] {
            [a.min(b).0, a.max(b).0];
            [cmp::min(a, b).0, cmp::max(a, b).0];
            [cmp::min(a.0, b.0), cmp::max(a.0, b.0)];
            [Odd(22).clamp(a, b).0, 0];
            [(a.0, 1).max((b.0, 2)).1, Some(a.0).min(None).unwrap_or(9)];
            [
                [a, b].iter().min().unwrap().0,
                [a, b].into_iter().max().unwrap().0,
            ];
            [
                Some(a).clone().unwrap().0,
                Err::<u8, _>(b).clone().unwrap_err().0,
            ];
            [(a..b).clone().end.0, Some(&b).cloned().unwrap().0];
            [
                [a, b].iter().cloned().fold(0, |sum, it| sum + it.0),
                (a.0..b.0).clone().sum(),
            ];
        }
    );
}

/// `std` copies a tuple or an array of `Copy` values, so these hold one that is not.
#[test]
fn clones_of_tuples_and_arrays() {
    #[derive(Clone, DeviceType)]
    struct Boxed(Odd);

    each_same_as_host!([Odd(0), Odd(7)], |a: Odd| -> [u8; 2] {
        {
            let (x, y, _) = (Boxed(a), 5, Boxed(a)).clone();
            [x.0.0, y]
        };
        [Boxed(a), Boxed(Odd(1))].clone().map(|it| it.0.0);
        {
            let mut all = [Boxed(a), Boxed(a)];
            all.fill(Boxed(a));
            all.map(|it| it.0.0)
        };
    });
}
