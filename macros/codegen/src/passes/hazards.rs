//! Finds where untrustworthy data steers a kernel, and what drivers get wrong.

use rustc_hash::FxHashSet;

use super::flow::Flow;
use super::jumps;
use crate::ir::{BinaryOp, Expr, ExprId, Kernel, Space, Stmt, StmtKind, walk};

/// Whether garbage in a buffer could keep a loop going for ever, or nearly.
pub fn may_hang_on_garbage(kernel: &Kernel) -> bool {
    let (mut bounds, mut conditions, mut has_open_loop) = (Vec::new(), Vec::new(), false);
    walk(&kernel.body, &mut |stmt| match stmt.kind {
        StmtKind::Loop { .. } => has_open_loop = true,
        StmtKind::For {
            label,
            start,
            end,
            ref body,
            ..
        } => {
            bounds.extend([start, end]);
            has_open_loop |= jumps::escapes(body, label);
        }
        StmtKind::If { condition, .. } => conditions.push(condition),
        _ => {}
    });
    let flow = Flow::of(kernel);
    let mut sources = flow.sources(bounds);
    // A branch can choose what a variable holds, and a `break` can cut a long `for` short.
    if has_open_loop || sources.is_mutable {
        sources.loads.extend(flow.sources(conditions).loads);
    }
    !sources.loads.is_empty()
}

/// For each value, whether it is loaded from a buffer that other work items may write, and an
/// access is only in bounds if all its uses see the same bits.
pub fn steering_loads(kernel: &Kernel) -> Vec<bool> {
    let (mut indices, mut conditions, mut has_check) = (Vec::new(), Vec::new(), false);
    walk(&kernel.body, &mut |stmt| match stmt.kind {
        StmtKind::If { condition, .. } => conditions.push(condition),
        StmtKind::Check { .. } | StmtKind::Fault { .. } => has_check = true,
        ref other => {
            indices.extend(other.access().map(|(_, index)| index));
            indices.extend(other.texel().map_or(&[][..], |(_, at)| at));
        }
    });
    let flow = Flow::of(kernel);
    let mut sources = flow.sources(indices);
    // A discriminant may guard a check in one place and the access in another.
    if has_check || sources.is_mutable {
        let loads = flow.sources(conditions).loads.into_iter();
        sources
            .loads
            .extend(loads.filter(|&(value, _)| !kernel.values[value].ty.is_float()));
    }
    let mut steering = vec![false; kernel.values.len()];
    for (value, memory) in sources.loads {
        steering[value.index()] = matches!(
            kernel.memories[memory].space,
            Space::Global { writable: true, .. } | Space::Local(_)
        );
    }
    steering
}

/// For each value, whether it is loaded from memory that the kernel may write.
pub fn changeable_loads(kernel: &Kernel) -> Vec<bool> {
    let mut changeable = vec![false; kernel.values.len()];
    walk(&kernel.body, &mut |stmt| {
        if let StmtKind::Load { value, memory, .. } = stmt.kind {
            changeable[value.index()] = matches!(
                kernel.memories[memory].space,
                Space::Global { writable: true, .. } | Space::Local(_) | Space::Private { .. }
            );
        }
    });
    changeable
}

/// The comparisons that might end a loop, and whose sides might start a constant apart. If one side
/// then moves away from the other, NVIDIA's compiler ends the loop as if it came closer.
pub fn related_comparisons(kernel: &Kernel) -> FxHashSet<ExprId> {
    use BinaryOp::*;
    let (flow, exprs, mut pending) = (Flow::of(kernel), &kernel.exprs, Vec::new());
    uses_in_loops_with_exits(&kernel.body, &mut pending);
    let (mut seen, mut related) = (FxHashSet::default(), FxHashSet::default());
    while let Some(expr) = pending.pop() {
        if !seen.insert(expr) {
            continue;
        }
        pending.extend(exprs[expr].operands());
        if let Expr::Binary(Lt | Le | Gt | Ge | SubOverflows, left, right) = exprs[expr]
            && exprs.ty(left).is_integer()
            && exprs.bits(left).or(exprs.bits(right)).is_none()
            && (flow.origins(left).zip(flow.origins(right)))
                .is_none_or(|(a, b)| (a.1 || b.1) && !a.0.is_disjoint(&b.0))
        {
            related.insert(expr);
        }
    }
    related
}

fn uses_in_loops_with_exits(block: &[Stmt], all: &mut Vec<ExprId>) {
    for stmt in block {
        let (mut has_exit, before) = (false, all.len());
        for inner in stmt.kind.blocks() {
            if !stmt.kind.is_loop() {
                uses_in_loops_with_exits(inner, all);
                continue;
            }
            walk(inner, &mut |it| {
                all.extend(it.kind.uses());
                has_exit |= matches!(
                    it.kind,
                    StmtKind::Check { .. } | StmtKind::Break(_) | StmtKind::Continue(_)
                );
            });
            all.truncate(if has_exit { all.len() } else { before });
        }
    }
}
