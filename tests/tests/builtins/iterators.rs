use typecl::prelude::*;

use crate::slices::digest;
use crate::{each_same_as_host, edges};

#[device]
pub fn mix(hash: u64, item: u64) -> u64 {
    hash.wrapping_mul(1_000_003).wrapping_add(item) ^ 1
}

/// A number that depends on each item and its place. The compiler treats `for` and `next` apart.
#[device]
pub fn trace<T: Int>(by_next: bool, mut items: impl Iterator<Item = T>) -> u64 {
    let mut hash = 0;
    if by_next {
        while let Some(item) = items.next() {
            hash = mix(hash, item.cast());
        }
        return hash;
    }
    for item in items {
        hash = mix(hash, item.cast());
    }
    hash
}

#[device]
fn optional<T: Int>(item: Option<T>) -> u64 {
    item.map_or(0, |it| mix(1, it.cast()))
}

macro_rules! ranges {
    ($($name:ident: $ty:ty;)*) => {$(
        #[test]
        fn $name() {
            type T = $ty;
            let ends = [T::MIN, T::MIN + 1, 5, 11, T::MAX - 5, T::MAX];
            let inputs = edges::pairs(&edges::pairs(&ends, &ends), &[0, 1, 3, 100, 256, usize::MAX]);
            each_same_as_host!(edges::pairs(&inputs, &[false, true]), |(((a, b), n), by): (((T, T), usize), bool)| -> u64 {
                trace(by, (a..b).take(300));
                trace(by, (a..=b).take(300));
                trace(by, (a..b).rev().take(300));
                trace(by, (a..=b).rev().take(300));
                trace(by, (a..b).step_by(n).take(9));
                trace(by, (a..=b).step_by(n).take(9));
                trace(by, (a..=b).rev().step_by(n).take(9));
                trace(by, (a..b).skip(n).take(9));
                trace(by, (a..=b).skip(n).take(9));
                trace(by, (a..b).rev().skip(n).step_by(2).take(9));
                trace(by, (a..=b).map(|x| !x).rev().take(3));
                trace(by, (a..=b).skip(1).step_by(n).take(3));
                trace(by, (a..).take(3));
                (a..=b).count() as u64;
                trace(by, (a..).step_by(n).take(2));
                trace(by, (a..=b).take(4).chain(b..=b).enumerate().map(|(at, x)| x ^ at as T));
                { let mut range = a..b; optional(range.nth(n)) ^ trace(by, range.take(3)) };
                { let mut range = a..=b; optional(range.nth(n)) ^ trace(by, range.take(3)) };
                { let mut range = a..=b; range.next(); optional(range.nth(n)) ^ trace(by, range.rev().take(3)) };
                optional((a..).nth(n));
                optional((a..=b).last()) ^ (a..b).count() as u64;
                (a..=b).take(7).sum::<T>() as u64;
                (a..=b).take(3).product::<T>() as u64;
            });
        }
    )*};
}

ranges! {
    ranges_of_u8: u8;
    ranges_of_i8: i8;
    ranges_of_i32: i32;
    ranges_of_u64: u64;
    ranges_of_i64: i64;
}

type Input = ([u8; 6], usize, usize);

fn inputs() -> impl Iterator<Item = Input> {
    let pairs = edges::pairs(&[0, 1, 2, 5, 6], &[0, 1, 2, 3, 6, 7, usize::MAX]);
    pairs
        .into_iter()
        .map(|(len, n)| ([3, 200, 0, 3, 200, 1], len, n))
}

#[test]
fn adaptors() {
    let inputs = edges::pairs(&Vec::from_iter(inputs()), &[false, true]);
    each_same_as_host!(inputs, |((mut v, len, n), by): (Input, bool)| -> u64 {
        trace(by, v[..len].iter().copied().rev().skip(n));
        trace(by, v[..len].iter().cloned().step_by(n).rev());
        trace(by, v.into_iter().take(n).rev());
        trace(
            by,
            v[..len]
                .iter()
                .enumerate()
                .skip(n)
                .rev()
                .map(|(at, &x)| at + x as usize),
        );
        trace(by, v[..len].iter().zip(&v[2..]).rev().map(|(x, y)| x ^ y));
        trace(by, v[..len].iter().zip(7u8..).map(|(x, y)| x ^ y));
        trace(
            by,
            v[..len]
                .iter()
                .filter(|&&x| x > 2)
                .enumerate()
                .map(|(at, &x)| at + x as usize),
        );
        trace(
            by,
            v[..len]
                .iter()
                .copied()
                .filter(|x| x % 2 == 1)
                .rev()
                .skip(n),
        );
        trace(
            by,
            v[..len].iter().filter_map(|x| x.checked_sub(2)).step_by(n),
        );
        trace(by, v[..len].iter().chain(&v[4..]).copied().rev().take(n));
        trace(
            by,
            v[..len].iter().copied().take_while(|&x| x as usize != n),
        );
        trace(by, v[..len].iter().copied().skip_while(|&x| x as usize > n));
        trace(by, v[..len].iter().map_while(|x| x.checked_sub(n as u8)));
        trace(
            by,
            v[..len].iter().scan(0u8, |sum, &x| {
                *sum = sum.checked_add(x)?;
                Some(*sum)
            }),
        );
        trace(
            by,
            v[..len]
                .iter()
                .map(|x| x / 2)
                .enumerate()
                .step_by(n)
                .rev()
                .map(|(at, x)| at * 256 + x as usize),
        );
        trace(
            by,
            v[..len]
                .iter()
                .map(|x| x / 2)
                .skip(n)
                .zip(&v[3..])
                .rev()
                .rev()
                .map(|(x, y)| x ^ y),
        );
        trace(
            by,
            v[..len]
                .into_iter()
                .copied()
                .chain([7, 8].into_iter().rev()),
        );
        {
            let mut sum = 0;
            for x in v[..len].iter().map(|x| 6 / x).step_by(n) {
                if x == 2 {
                    continue;
                }
                sum += x;
                if x == 0 {
                    break;
                }
            }
            sum as u64
        };
        trace(by, v[..len].chunks(n).map(digest));
        trace(by, v[..len].chunks(n).rev().map(digest));
        trace(by, v[..len].chunks_exact(n).rev().map(digest));
        trace(by, v[..len].windows(n).map(digest));
        {
            for (x, y) in v[..len].iter_mut().rev().zip(1..) {
                *x = y;
            }
            digest(&v)
        };
        {
            v.iter_mut().step_by(n).for_each(|x| *x += 56);
            digest(&v)
        };
        {
            let mut items = v.into_iter();
            let front = items.by_ref().take(n).count();
            trace(by, items) ^ front as u64
        };
        {
            let mut items = v[..len].iter().copied();
            for x in &mut items {
                if x == 0 {
                    break;
                }
            }
            trace(by, items.rev())
        };
        {
            let mut items = v[..len].iter();
            items.nth(n);
            items.len() as u64
        };
    });
}

#[test]
fn consumers() {
    each_same_as_host!(inputs(), |(v, len, n): Input| -> u64 {
        v[..len].iter().sum::<u8>() as u64;
        v[..len].iter().map(|&x| x as u64 + 1).product();
        v[..len]
            .iter()
            .map(|&x| x as f32 * -0.1)
            .sum::<f32>()
            .to_bits() as u64;
        v[..len]
            .iter()
            .fold(n as u64, |hash, &x| mix(hash, x.into()));
        v[..len].iter().filter(|x| **x > 2).count() as u64;
        v[..len].iter().any(|&x| x as usize == n) as u64;
        v[..len].iter().all(|&x| x as usize > n) as u64;
        optional(v[..len].iter().position(|&x| x as usize == n));
        optional(v[..len].iter().find(|&&x| (x as usize) < n).copied());
        optional(v[..len].iter().find_map(|x| x.checked_sub(n as u8)));
        optional(v[..len].iter().min().copied());
        optional(v[..len].iter().map(|x| x / 2).max());
        optional((0..len).min_by_key(|&at| v[at] % 3));
        optional((0..len).max_by_key(|&at| v[at]));
        optional((0..len).min_by(|&x, &y| v[y].cmp(&v[x])));
        optional((0..len).max_by(|&x, &y| v[x].cmp(&v[y])));
        optional(v[..len].iter().copied().reduce(|x, y| x.wrapping_sub(y)));
        optional((0..len).reduce(|x, y| x * 3 + y));
        optional(v[..len].iter().last().copied());
        optional(v[..len].iter().map(|x| 6 / x).last());
        optional(v[..len].iter().map(|x| 6 / x).nth(n));
        {
            let mut items = v[..len].iter().copied();
            items.any(|x| x == 0);
            optional(items.position(|x| x == 1))
        };
    });
}

/// Each case logs the items for which its closure runs.
#[test]
fn closures_run_as_often_as_on_the_host() {
    each_same_as_host!(inputs(), |(v, len, n): Input| -> (u64, usize) {
        {
            let mut log = 0;
            let count = (0..len)
                .inspect(|&x| log = mix(log, x as u64))
                .skip(n)
                .count();
            (log, count)
        };
        {
            let mut log = 0;
            let sum = (0..len)
                .inspect(|&x| log = mix(log, x as u64))
                .step_by(n)
                .sum();
            (log, sum)
        };
        {
            let mut log = 0;
            let sum = (0..len)
                .inspect(|&x| log = mix(log, x as u64))
                .take(n)
                .sum();
            (log, sum)
        };
        {
            let mut log = 0;
            let sum = (0..len)
                .inspect(|&x| log = mix(log, x as u64))
                .rev()
                .take(n)
                .sum();
            (log, sum)
        };
        {
            let mut log = 0;
            let sum = (0..len)
                .inspect(|&x| log = mix(log, x as u64))
                .take(n)
                .rev()
                .sum();
            (log, sum)
        };
        {
            let mut log = 0;
            let sum = (0..len)
                .inspect(|&x| log = mix(log, x as u64))
                .skip(n)
                .rev()
                .sum();
            (log, sum)
        };
        {
            let mut log = 0;
            let sum = (0..len)
                .inspect(|&x| log = mix(log, x as u64))
                .step_by(n)
                .rev()
                .sum();
            (log, sum)
        };
        {
            let mut log = 0;
            let count = (0..len)
                .inspect(|&x| log = mix(log, x as u64))
                .zip(0..n.max(len))
                .count();
            (log, count)
        };
        {
            let mut log = 0;
            let count = (0..n)
                .zip((0..len).inspect(|&x| log = mix(log, x as u64)))
                .count();
            (log, count)
        };
        {
            let mut log = 0;
            let count = (0..len)
                .inspect(|&x| log = mix(log, x as u64))
                .zip(0..n.min(9))
                .rev()
                .count();
            (log, count)
        };
    });
}
