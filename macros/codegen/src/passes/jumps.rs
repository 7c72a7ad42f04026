//! Questions about `Break` and `Continue`.

use std::collections::HashSet;

use crate::ir::{Handle, Label, Stmt, StmtKind, walk};

/// Whether a jump in the body of the loop `label` leaves that loop.
pub fn escapes(body: &[Stmt], label: Handle<Label>) -> bool {
    let (mut inner, mut escapes) = (HashSet::new(), false);
    walk(body, &mut |stmt| match stmt.kind {
        StmtKind::Scope { label, .. }
        | StmtKind::Loop { label, .. }
        | StmtKind::For { label, .. } => {
            inner.insert(label);
        }
        StmtKind::Break(target) => escapes |= !inner.contains(&target),
        StmtKind::Continue(target) => escapes |= target != label && !inner.contains(&target),
        _ => {}
    });
    escapes
}
