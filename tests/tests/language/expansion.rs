//! Kernels among macros, `cfg`s and nested items.

use typecl::prelude::*;
use typecl_tests::{device, same_as_host};

use crate::results;

macro_rules! elementwise {
    ($name:ident: $ty:ty, |$x:ident| $body:expr) => {
        #[kernel]
        fn $name(id: Id<1>, data: &mut [$ty]) {
            let $x = data[id.x()];
            data[id.x()] = $body * 2 as $ty;
        }
    };
}

elementwise!(shifted: u16, |x| x + 1);
elementwise!(rooted: f32, |id| id.sqrt() - 1.0);

#[test]
fn a_macro_can_write_a_kernel() {
    let mut integers = device().upload(&[1, 2]).unwrap();
    shifted::launch(&device(), 2, &mut integers).unwrap();
    assert_eq!(integers.to_vec().unwrap(), [4, 6]);
    let mut floats = device().upload(&[4.0, 9.0]).unwrap();
    rooted::launch(&device(), 2, &mut floats).unwrap();
    assert_eq!(floats.to_vec().unwrap(), [2.0, 4.0]);
}

#[test]
fn a_block_fragment_may_be_a_statement() {
    macro_rules! counted {
        ($count:ident, $body:block) => {
            same_as_host!([1], |$count: u32| -> u32 {
                let mut $count = $count;
                $body
                $count + 1
            })
        };
    }
    assert_eq!(results(counted!(n, { n *= 5 })), [6]);
}

#[test]
fn a_panic_in_the_text_of_a_macro_is_at_its_call() {
    macro_rules! guarded {
        ($n:ident, $table:ident, $own:expr) => {
            same_as_host!([0, 1, 2, 3, 4, 9], |$n: usize| -> usize {
                let $table = [1, 2, 3, 4, 5];
                assert!($n != 3, "three");
                let four = ($n != 4).then_some($table[$n]).unwrap();
                $own % ($n ^ 2) + $n / $n + four
            })
        };
    }
    let found = guarded!(n, table, table[0] / (n ^ 1));
    assert!(found.iter().all(Result::is_err));
}

#[test]
fn block_fragments_may_follow_each_other() {
    macro_rules! repeated {
        ($n:ident, $condition:expr, $body:block, $step:stmt) => {
            same_as_host!([1, 7], |$n: u32| -> u32 {
                let mut $n = $n;
                $body
                $body
                if $condition $body
                for _ in 0..2 $body
                { $step }
                $body
                let last = $n;
                last
            })
        };
    }
    let found = repeated!(n, n > 9, { n += n / 2 }, n -= 1);
    assert_eq!(results(found), [0, 72]);
}

#[test]
fn cfgs_are_decided() {
    let found = same_as_host!([1], |n: u32| -> u32 {
        #[cfg(test)]
        let mut total = n;
        #[cfg(not(test))]
        let mut total = missing();
        #[cfg(any())]
        {
            total = vec![1].len();
        }
        #[cfg(all())]
        {
            total += 10;
        }
        #[cfg(any())]
        return 0;
        let items = [
            1,
            #[cfg(any())]
            2,
        ];
        total += match n {
            #[cfg(any())]
            1 => 5,
            _ if cfg!(test) => 100,
            _ => 7,
        };
        total + items.len() as u32 * 1000
    });
    assert_eq!(results(found), [1111]);
}

#[test]
fn items_may_be_nested() {
    same_as_host!(0..3, |n: u32| -> u32 {
        use std::u32 as limits;
        type Wide = u64;
        const SHIFT: u32 = 3;
        #[derive(Clone, Copy, PartialEq, DeviceType)]
        enum Side {
            Left,
            Right(Wide),
        }
        use Side::*;
        fn side(n: u32) -> Side {
            if n == 0 {
                Left
            } else {
                Right((n as Wide) << SHIFT)
            }
        }
        match side(n) {
            Left => limits::MAX,
            right @ Right(wide) => wide as u32 + (right == Right(8)) as u32,
        }
    });
}
