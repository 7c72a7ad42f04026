//! Types that the macros read off the syntax, and names that could mislead them.

use typecl::prelude::*;
use typecl_tests::same_as_host;

use crate::results;

#[test]
fn literals_take_the_types_of_their_neighbours() {
    same_as_host!([3, 200], |n: u8| -> ([u8; 3], u64, f64, [u32; 3]) {
        let wide = n as u64;
        let mut total = 0u64;
        for step in 4_000_000_000..wide + 4_000_000_002 {
            total = total.wrapping_mul(6_364_136_223_846_793_005) ^ step;
        }
        let tenth = match n {
            3 => wide as f64,
            _ => 0.1,
        };
        let bits = [wide.count_ones(), 4_000_000_000, n.rotate_left(300) as u32];
        ([n, 255, n.max(128)], total, tenth.max(0.1), bits)
    });
}

#[test]
fn patterns_and_closures_see_through_references() {
    same_as_host!([[1, -2, 3]], |row: [i16; 3]| -> [i16; 5] {
        let ([first, _, last], (a, b)) = (&row, &(row[1], 7));
        let mut weighted = 0;
        for (at, (x, &y)) in row.iter().zip(row[1..].iter()).enumerate() {
            weighted += x * y - at as i16;
            weighted += x;
        }
        let odd = row.iter().filter(|x| *x % 2 != 0).map(|x| -x * 2).sum();
        [first * 2 + last, 2 * a - b, weighted, odd, first.pow(3)]
    });
}

#[device]
trait Root {
    fn sqrt(self) -> f64;
}

#[device]
impl Root for u32 {
    fn sqrt(self) -> f64 {
        self as f64 / 8.0
    }
}

#[test]
fn a_users_method_may_have_a_name_from_std() {
    let found = same_as_host!([4], |n: u32| -> f64 { n.sqrt().max(0.1) });
    assert_eq!(results(found), [0.5]);
}

#[device]
fn twice<T: Number>(value: T) -> T {
    value + value
}

/// Enough calls that their slots come in groups, which blocks and closures must share.
macro_rules! many_calls {
    ($($step:literal)*) => {
        same_as_host!([1, 77], |n: u32| -> u32 {
            let mut total = n;
            $(
                total = twice(total % 1000) + Some(total).map_or($step, |it| {
                    let inner = [it, twice($step)].map(|x| twice(x % 7));
                    match inner[0] {
                        u32::MIN => twice(inner[1]),
                        other => other,
                    }
                });
            )*
            total
        })
    };
}

#[test]
fn long_functions_keep_their_facts_in_order() {
    many_calls!(1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20);
}
