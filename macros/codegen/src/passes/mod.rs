//! Rewrites of the IR that change speed only, and the analyses behind them.

pub mod affine;
pub mod coalesce;
mod compact;
mod dead;
mod flow;
mod forward;
pub mod hazards;
mod jumps;
mod narrow;
mod place;
mod promote;
pub mod ranges;
mod rewriter;
mod settle;
mod sink;
mod structure;
mod thread;
mod unchanging;

pub use compact::compact;
pub use dead::remove_dead_code;
pub use forward::forward;
pub use narrow::narrow;
pub use place::{Placement, Starts, place};
pub use promote::promote;
pub use settle::settle;
pub use sink::sink;
pub use structure::structure;
pub use thread::thread;

use crate::ir::{Kernel, walk};

/// Each pass makes work for the others. A fixed number of rounds keeps the time linear.
const ROUNDS: usize = 6;

/// Makes of lowered code what a person would have written, and removes checks that never fail.
pub fn clean(kernel: &mut Kernel) {
    // Selects come last, since they would hide the constants that tags are set to.
    tidy(kernel, false);
    for _ in 0..ROUNDS {
        let mut changed = false;
        for pass in [sink, thread, promote] {
            if pass(kernel) {
                tidy(kernel, false);
                changed = true;
            }
        }
        if !changed {
            break;
        }
    }
    tidy(kernel, true);
    if let Some(doubts) = ranges::Ranges::new(kernel).doubts(kernel, None) {
        settle(kernel, &doubts);
        tidy(kernel, true);
    }
    compact(kernel);
}

/// Forwards, removes dead code and structures jumps for as long as the kernel shrinks.
pub fn tidy(kernel: &mut Kernel, selects: bool) {
    let mut size = usize::MAX;
    for _ in 0..ROUNDS {
        structure(kernel);
        if kernel.grouping.synchronizes {
            unchanging::restate_unchanging(kernel);
        }
        forward(kernel, selects);
        remove_dead_code(kernel);
        let before = std::mem::take(&mut size);
        walk(&kernel.body, &mut |_| size += 1);
        if size == before {
            break;
        }
    }
}
