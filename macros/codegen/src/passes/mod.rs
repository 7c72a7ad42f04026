//! Rewrites of the IR that change speed only, and the analyses behind them.

mod abort;
mod algebra;
mod alone;
mod coalesce;
mod compact;
mod dead;
mod flatten;
mod flow;
mod forward;
mod fuse;
pub mod guard;
pub mod hazards;
mod hoist;
mod induction;
mod jumps;
mod keep;
mod narrow;
pub mod oracle;
mod place;
mod postpone;
mod promote;
pub mod quicken;
pub mod ranges;
mod rewriter;
mod runs;
mod settle;
mod sink;
mod speculate;
mod stage;
mod structure;
mod thread;
mod unchanging;
mod unclamp;
pub mod unroll;

pub use compact::compact;
pub use dead::remove_dead_code;
pub use forward::forward;
pub use fuse::can_fuse;
pub use induction::induction;
pub use narrow::narrow;
pub use place::{Dealing, Placement, Starts, place};
pub use postpone::postpone;
pub use promote::promote;
pub use runs::WIDEST;
pub use settle::settle;
pub use sink::sink;
pub use structure::structure;
pub use thread::thread;

use crate::ir::{Kernel, Position, StmtKind, walk};

/// Each pass makes work for the others. A fixed number of rounds keeps the time linear.
const ROUNDS: usize = 6;

/// Makes of lowered code what a person would have written, and removes checks that never fail.
pub fn clean(kernel: &mut Kernel) {
    // Selects come last, since they would hide the constants that tags are set to.
    tidy(kernel, false);
    for _ in 0..ROUNDS {
        let mut changed = false;
        for pass in [sink, thread, induction, promote] {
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
    if postpone(kernel) {
        tidy(kernel, true);
    }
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

/// Makes a placed kernel's barriers stop its group after a panic and, with `flattens`, unconditional.
pub fn finish_barriers(kernel: &mut Kernel, flattens: bool) {
    let label = kernel.fresh_label("group");
    if !(flattens && alone::remove_barriers(kernel, label)) {
        abort::stop_groups_at_barriers(kernel, label);
        if flattens {
            flatten::flatten_barriers(kernel, label);
        }
    }
    let body = std::mem::take(&mut kernel.body);
    kernel.body = vec![StmtKind::Scope { label, body }.at(Position::default())];
    for _ in 0..2 {
        forward(kernel, true);
        remove_dead_code(kernel);
    }
}
