//! Takes the barriers out of a kernel whose groups have one work item, which waits for nobody.
//!
//! PoCL 7 adds barriers of its own to a loop that all work items reach. Under a condition, it then
//! runs the code ahead of them twice for such a group. It adds none under a test of the id.

use super::guard::when;
use super::unroll::inside_out;
use crate::Scalar;
use crate::ir::{BinaryOp, Expr, Handle, Kernel, Label, Position, StmtKind, walk};

/// The kernel leaves through `end`, a label that is yet to be put around it. Returns whether it is
/// such a kernel. `forward` must run next.
pub fn remove_barriers(kernel: &mut Kernel, end: Handle<Label>) -> bool {
    let mut is_alone = kernel.grouping.size == Some([1; 3]);
    walk(&kernel.body, &mut |stmt| {
        is_alone &= !matches!(stmt.kind, StmtKind::Shuffle { .. })
    });
    if !is_alone {
        return false;
    }
    let (mut body, always) = (std::mem::take(&mut kernel.body), kernel.exprs.bool(true));
    inside_out(&mut body, &mut |stmt| match stmt.kind {
        StmtKind::Barrier => stmt.kind = when(always, Vec::new()),
        StmtKind::Fault { .. } => {
            let leave = StmtKind::Break(end).at(stmt.position);
            stmt.kind = when(always, vec![stmt.clone(), leave]);
        }
        _ => {}
    });
    let id = kernel.exprs.add(Expr::Id(0), Scalar::USIZE);
    let is_an_id = kernel.exprs.with(BinaryOp::Ne, id, u64::MAX.into());
    kernel.body = vec![when(is_an_id, body).at(Position::default())];
    true
}
