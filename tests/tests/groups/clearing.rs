//! Local memory is cleared unless the group is sure to write all that it reads.

use typecl::prelude::*;
use typecl_tests::device;

use crate::{upload, zeros};

/// Each case fills `tile` with ones, and then reads the element that its expression names.
macro_rules! cases {
    ($($name:ident: cleared = $cleared:literal, |$own:ident, $n:ident, $tile:ident, $group:ident| $fill:block $read:expr => $expected:expr;)*) => {$(
        #[test]
        fn $name() {
            #[kernel(group = 4)]
            #[allow(unused_variables)]
            fn case(id: Id<1>, $n: usize, #[local] $tile: &mut [u32; 9], out: &mut [u32]) {
                let ($own, $group) = (id.local_id().x(), id.group());
                $fill;
                $group.barrier();
                out[id.x()] = $tile[$read];
            }
            let source = case::source().unwrap();
            let clears = |line: &str| line.contains("tile[") && line.ends_with("] = 0u;");
            assert_eq!(source.lines().any(clears), $cleared, "{source}");
            soil::launch(&device(), 64, &mut upload([3; 64])).unwrap();
            let mut out = zeros(64);
            case::launch(&device(), 64, 2, &mut out).unwrap();
            assert_eq!(out.to_vec().unwrap(), $expected.repeat(16));
        }
    )*};
}

/// Leaves something to find.
#[kernel(group = 4)]
fn soil(id: Id<1>, #[local] tile: &mut [u32; 64], data: &mut [u32]) {
    for step in 0..16 {
        tile[id.local_id().x() + 4 * step] = 77;
    }
    id.group().barrier();
    data[id.x()] = tile[data[id.x()] as usize];
}

cases! {
    all_written: cleared = false, |own, n, tile, group| {
        for i in (own..9).step_by(4) {
            tile[i] = 1;
        }
    } own * n => [1; 4];
    a_gap_that_is_not_read: cleared = false, |own, n, tile, group| {
        if n > own { tile[own] = 1 } else { tile[own] = 2 }
    } 3 - own => [2, 2, 1, 1];
    a_gap_that_is_read: cleared = true, |own, n, tile, group| {
        tile[own] = 1;
    } own + 1 => [1, 1, 1, 0];
    a_gap_that_may_be_read: cleared = true, |own, n, tile, group| {
        tile[own] = 1;
    } own * n => [1, 1, 0, 0];
    a_guarded_write: cleared = true, |own, n, tile, group| {
        if own < n {
            tile[own] = 1;
        }
    } 3 - own => [0, 0, 1, 1];
    an_update: cleared = true, |own, n, tile, group| {
        tile[own] += 1;
    } 3 - own => [1; 4];
    a_loop_that_may_not_run: cleared = true, |own, n, tile, group| {
        for _ in 2..n {
            tile[own] = 1;
            group.barrier();
        }
    } 3 - own => [0; 4];
    a_loop_that_may_stop_early: cleared = true, |own, n, tile, group| {
        for step in 0..2 {
            tile[own + 4 * step] = 1;
            if own == n {
                break;
            }
        }
    } own + 4 => [1, 1, 0, 1];
    a_barrier_above_all_writes: cleared = false, |own, n, tile, group| {
        group.barrier();
        tile[own] = 1;
    } 3 - own => [1; 4];
    a_read_between_a_barrier_and_the_writes: cleared = true, |own, n, tile, group| {
        group.barrier();
        tile[own] = tile[own + 4] + 1;
    } 3 - own => [1; 4];
    much_other_work: cleared = false, |own, n, tile, group| {
        let mut bits = n as u32;
        for i in 0..64 {
            for j in 0..64 {
                for k in 0..64 {
                    bits |= i & j & k;
                }
            }
        }
        tile[own] = bits;
    } 3 - own => [63; 4];
    an_index_that_a_loop_moves: cleared = true, |own, n, tile, group| {
        let mut index = own;
        for _ in 1..n {
            index += 4;
        }
        tile[index] = 1;
    } own => [0; 4];
}
