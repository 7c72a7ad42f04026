//! `flat_map`, `flatten`, and the functions that make iterators.

use std::iter::{self, zip};

use typecl::prelude::*;

use crate::iterators::{mix, trace};
use crate::{each_same_as_host, edges};

#[device]
fn triangle(rows: usize) -> impl Iterator<Item = usize> {
    (0..rows).flat_map(|row| (0..row).map(move |column| 10 * row + column))
}

#[device]
fn digest(items: impl Iterator<Item = usize>) -> u64 {
    items.fold(0, |hash, item| mix(hash, item as u64))
}

#[device]
fn with_jumps(rows: usize, n: usize) -> u64 {
    let mut hash = 0;
    for (at, item) in zip(0..9, triangle(rows).skip(1)) {
        if item % 3 == n {
            continue;
        }
        if at == n + 2 {
            break;
        }
        hash = mix(hash, item as u64);
    }
    hash
}

/// Which items a chain makes, beside those that it gives.
macro_rules! logged {
    ($($name:ident: |$items:ident, $n:ident| $chain:expr;)*) => {$(
        #[device]
        fn $name(rows: usize, $n: usize) -> u64 {
            let mut log = 0;
            let $items = triangle(rows).inspect(|&it| log = mix(log, it as u64));
            digest($chain) ^ log
        }
    )*};
}

logged! {
    taken: |items, n| items.take(n);
    zipped_first: |items, n| items.zip(0..n).map(|(a, b)| a + b);
    zipped_second: |items, n| (0..n).zip(items).map(|(a, b)| a + b);
}

#[test]
fn nested_loops() {
    let inputs = edges::pairs(&[0, 1, 2, 5], &[0, 1, 2, 3, 10, 11]);
    each_same_as_host!(inputs, |(rows, n): (usize, usize)| -> u64 {
        digest(triangle(rows).filter(|it| it % 2 == 0));
        digest(triangle(rows).enumerate().map(|(at, it)| at * it));
        digest(triangle(rows).skip(n));
        digest(triangle(rows).step_by(n));
        digest(triangle(rows).flat_map(|it| [it, n]).take(7));
        digest((0..rows).flat_map(triangle));
        digest([[rows, n], [3, 4]].iter().flatten().copied());
        digest((0..rows).flat_map(|it| it.checked_sub(n)));
        digest(
            [Some(n), rows.checked_sub(2), None]
                .iter()
                .flatten()
                .copied(),
        );
        digest(triangle(rows).max().into_iter().chain(n.checked_sub(1)));
        digest(triangle(rows).position(|it| it % 10 == n).into_iter());
        triangle(rows).count() as u64 + triangle(n).sum::<usize>() as u64;
        with_jumps(rows, n);
        taken(rows, n);
        zipped_first(rows, n);
        zipped_second(rows, n);
        {
            let mut options = [n.checked_sub(2), Some(rows)];
            options.iter_mut().flatten().for_each(|it| *it += 1);
            digest(options.into_iter().flatten())
        };
    });
}

#[device]
fn squares(mut n: u32) -> impl Iterator<Item = u32> {
    iter::from_fn(move || {
        n = n.checked_sub(1)?;
        Some(n * n)
    })
}

#[test]
fn functions_that_make_iterators() {
    let inputs = edges::pairs(&[0, 1, 6, 27], &[false, true]);
    each_same_as_host!(inputs, |(n, by): (u32, bool)| -> u64 {
        trace(by, iter::once(n).chain(1..3));
        trace(by, iter::repeat_n(7, n as usize));
        trace(by, zip([1, 2, 3], iter::repeat(n)).map(|(a, b)| a * b));
        trace(by, zip(squares(n), squares(n + 2)).map(|(a, b)| a + b));
        trace(
            by,
            iter::successors(Some(n), |&it| (it > 0).then_some(it / 3)),
        );
        trace(by, iter::successors(Some(n), |it| Some(it * 1000)).take(3));
        {
            let mut at = n;
            let powers = iter::repeat_with(|| std::mem::replace(&mut at, 7));
            trace(by, powers.take(3))
        };
    });
}

#[test]
fn taking_one_item_of_nested_loops_is_refused() {
    #[kernel]
    fn first(id: Id<1>, out: &mut [Option<usize>]) {
        out[id.x()] = triangle(id.x()).next();
    }
    let error = first::source().unwrap_err().to_string();
    assert!(error.contains("write nested `for` loops"), "{error}");
}
