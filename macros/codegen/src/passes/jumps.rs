//! Questions about `Break` and `Continue`.

use rustc_hash::FxHashSet;

use crate::ir::{Handle, Label, Stmt, StmtKind, walk};

/// Whether a jump in the body of the loop `label` leaves that loop.
pub fn escapes(body: &[Stmt], label: Handle<Label>) -> bool {
    let (mut inner, mut escapes) = (FxHashSet::default(), false);
    walk(body, &mut |stmt| match stmt.kind {
        StmtKind::Break(target) => escapes |= !inner.contains(&target),
        StmtKind::Continue(target) => escapes |= target != label && !inner.contains(&target),
        ref other => inner.extend(other.label()),
    });
    escapes
}

/// Whether the last statement of `block` is a jump.
pub fn ends_in_jump(block: &[Stmt]) -> bool {
    let last = block.last().map(|stmt| &stmt.kind);
    matches!(last, Some(StmtKind::Break(_) | StmtKind::Continue(_)))
}
