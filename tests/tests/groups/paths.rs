//! Barriers on some paths and not on others, beside branches that differ between work items.

use typecl::atomic::{AtomicU32, Ordering::Relaxed};
use typecl::prelude::*;
use typecl_tests::device;

use crate::{upload, zeros};

/// Each body runs as a kernel, and as plain Rust in which `wait` does nothing. `mode` is the same
/// in a group and `own` is not. `mark(n)` counts how often each work item gets somewhere.
macro_rules! paths {
    ($($name:ident: |$mode:ident, $own:ident, $wait:ident, $mark:ident| $body:block)*) => {$(
        #[test]
        fn $name() {
            #[kernel(group = 8)]
            fn run(id: Id<1>, modes: &[u32], counts: &[AtomicU32]) {
                let ($mode, $own) = (modes[id.group_id().x()], id.local_id().x() as u32);
                let $wait = || id.group().barrier();
                let $mark = |place: u32| {
                    counts[id.x()].fetch_add(1u32.wrapping_shl(4 * place), Relaxed);
                };
                $body
            }
            let expected = (0..8).flat_map(|$mode: u32| (0..8).map(move |$own: u32| {
                let count = std::cell::Cell::new(0);
                let ($wait, $mark) = (|| (), |place: u32| count.set(count.get() + (1 << (4 * place))));
                let body = || $body;
                body();
                count.get()
            }));
            let expected = Vec::from_iter(expected);
            // A longer grid than buffer keeps the checks in the kernel.
            for (items, is_sound) in [(64, true), (72, false)] {
                let mut counts = zeros(64);
                run::launch(&device(), items, &upload(0..8), &mut counts).unwrap();
                assert_eq!(counts.to_vec().ok(), is_sound.then(|| expected.clone()));
            }
        }
    )*};
}

paths! {
    a_branch_ends_an_arm: |mode, own, wait, mark| {
        if mode > 2 {
            wait();
            if own == 0 { mark(0) }
        }
        if mode & 1 == 0 {
            wait();
            if own != 0 { mark(1) }
        } else if own > 4 {
            mark(2);
        }
    }
    returns_before_and_after: |mode, own, wait, mark| {
        if mode == 1 { return; }
        wait();
        if mode == 2 {
            if own == 0 { mark(0) }
            return;
        }
        wait();
        if !own.is_multiple_of(3) { return; }
        mark(1);
    }
    a_return_leaves_two_arms: |mode, own, wait, mark| {
        if mode > 0 {
            if mode != 3 {
                wait();
                if own < mode { return; }
                mark(0);
            }
            if own == 6 { return; }
            mark(1);
        }
        mark(2);
    }
    loops_that_may_not_run: |mode, own, wait, mark| {
        for round in 0..mode {
            wait();
            if own == round { mark(0) }
            if round == 4 { break; }
            wait();
            if own > round { continue; }
            mark(1);
        }
        if own == 0 { mark(2) }
    }
    a_branch_leads_into_a_loop: |mode, own, wait, mark| {
        if own == 0 { mark(0) }
        wait();
        if own != 0 { mark(1) }
        for _ in 0..mode % 3 {
            if mode > 6 {
                wait();
            } else if own & 1 == 1 {
                continue;
            }
            mark(2);
        }
    }
    both_arms_wait_in_a_loop: |mode, own, wait, mark| {
        for _ in 0..mode % 3 {
            if mode > 2 {
                wait();
                if own == 0 { mark(0) }
                continue;
            }
            if own == 0 { mark(1) } else { mark(0) }
            wait();
        }
    }
    nested_loops_and_labels: |mode, own, wait, mark| {
        'outer: for i in 0..mode % 4 {
            let mut j = 0;
            while j < mode {
                if j + i == 5 {
                    wait();
                    if own == 0 { mark(0) }
                    continue 'outer;
                }
                'tried: {
                    if j == 1 { break 'tried; }
                    wait();
                    if own & 1 == 1 { break 'tried; }
                    if j == 0 { mark(1) }
                }
                j += 1;
            }
            for _ in 0..own / 3 { mark(2) }
        }
    }
}
