//! Removes the checks that cannot fail and the arms that cannot run.
//!
//! The result is right for each launch whose doubts are among those given.

use super::ranges::Doubts;
use crate::ir::{Kernel, StmtKind, walk_mut};

/// Makes their conditions constant, for `forward` to remove.
pub fn settle(kernel: &mut Kernel, doubts: &Doubts) {
    let mut site = 0;
    walk_mut(&mut kernel.body, &mut |stmt| {
        match &mut stmt.kind {
            StmtKind::Check { holds, .. } if !doubts.checks.contains(site) => {
                *holds = kernel.exprs.bool(true);
            }
            StmtKind::If { condition, .. } => {
                match doubts.arms.each_ref().map(|it| it.contains(site)) {
                    [true, true] => {}
                    [yes, _] => *condition = kernel.exprs.bool(yes),
                }
            }
            _ => {}
        }
        site += 1;
    });
}
