//! Finds the variables that are only ever given one constant, which `forward` loses sight
//! of in a loop. Such is the flag of a work item that has panicked, once no check is left.
//!
//! A variable starts undefined, so it may as well hold that constant from the start.

use crate::ir::{Block, ExprId, Kernel, StmtKind, walk, walk_mut};

/// Assigns the constant again ahead of each read, for `forward` to pass on.
pub fn restate_unchanging(kernel: &mut Kernel) {
    // `Some(None)` once a variable is known to change.
    let mut constants: Vec<Option<Option<ExprId>>> = vec![None; kernel.variables.len()];
    walk(&kernel.body, &mut |stmt| {
        if let StmtKind::Assign { variable, expr } = stmt.kind {
            let own = kernel.exprs.bits(expr).map(|_| expr);
            let all = constants[variable.index()].get_or_insert(own);
            *all = all.filter(|_| *all == own);
        }
    });
    let restate = |block: &mut Block| {
        for stmt in std::mem::take(block) {
            if let StmtKind::Read { variable, .. } = stmt.kind
                && let Some(Some(expr)) = constants[variable.index()]
            {
                block.push(StmtKind::Assign { variable, expr }.at(stmt.position));
            }
            block.push(stmt);
        }
    };
    restate(&mut kernel.body);
    walk_mut(&mut kernel.body, &mut |stmt| {
        stmt.kind.blocks_mut().for_each(restate)
    });
}
