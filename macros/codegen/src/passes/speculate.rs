//! Runs several trips of a loop without a counter ahead of their tests, if trips only compute.
//!
//! A batch assigns nothing unless all its trips would have run. The loop itself then runs what is
//! left, so the variables end as they would have.

use super::fuse::joined;
use super::guard::when;
use super::rewriter::Rewriter;
use crate::ir::BinaryOp::*;
use crate::ir::{Block, Expr, ExprId, Exprs, Handle, Kernel, Label, Stmt, StmtKind};
use crate::sorted::SortedMap;

/// A loop of batches to go ahead of the loop `label`, unless its body has effects or loads.
pub fn batches(
    kernel: &mut Kernel,
    label: Handle<Label>,
    body: &[Stmt],
    trips: usize,
) -> Option<StmtKind> {
    let (mut rewriter, mut contents) = (Rewriter::default(), SortedMap::default());
    let (mut kinds, mut exits) = (Vec::new(), Vec::new());
    for stmt in body.iter().cycle().take(trips * body.len()) {
        match stmt.kind {
            StmtKind::Name { .. } => {}
            StmtKind::Read { value, variable } => {
                let content = *contents.get_or_insert_with(variable, || {
                    let (value, expr) = kernel.fresh_value(kernel.variables[variable].ty);
                    kinds.push(StmtKind::Read { value, variable });
                    expr
                });
                rewriter.bind(kernel.value_expr(value), content);
            }
            StmtKind::Assign { variable, expr } => {
                contents.insert(variable, rewriter.expr(&mut kernel.exprs, expr));
            }
            StmtKind::If {
                condition,
                ref yes,
                ref no,
            } if no.is_empty() && leaves(yes, label) => {
                exits.push(rewriter.expr(&mut kernel.exprs, condition));
            }
            _ => return None,
        }
    }
    let (label, position) = (kernel.fresh_label("batches"), body.first()?.position);
    let exits = fewer(&mut kernel.exprs, exits);
    let ends = joined(&mut kernel.exprs, Or, exits.into_iter());
    kinds.push(when(ends, vec![StmtKind::Break(label).at(position)]));
    let results = contents.entries().iter();
    kinds.extend(results.map(|&(variable, expr)| StmtKind::Assign { variable, expr }));
    let body: Block = kinds.into_iter().map(|it| it.at(position)).collect();
    Some(StmtKind::Loop { label, body })
}

/// Whether `arm` ends in a jump out of the loop `label`. What it does first is left to the loop.
fn leaves(arm: &[Stmt], label: Handle<Label>) -> bool {
    let is_straight = arm.iter().all(|it| it.kind.blocks().next().is_none());
    is_straight
        && arm.last().is_some_and(|it| match it.kind {
            StmtKind::Break(_) => true,
            StmtKind::Continue(target) => target != label,
            _ => false,
        })
}

/// Of tests that a count has reached a limit, only the last matters, unless the count wraps.
fn fewer(exprs: &mut Exprs, exits: Vec<ExprId>) -> Vec<ExprId> {
    let (mut kept, mut counts) = (Vec::new(), SortedMap::default());
    for exit in exits {
        if let Expr::Binary(Ge, sum, limit) = exprs[exit]
            && let Expr::Binary(Add, count, step) = exprs[sum]
            && let Some(step @ 1..) = exprs.value(step)
        {
            let last = counts.get_or_insert_with((count, limit), || (step, sum, exit));
            *last = (step, sum, exit).max(*last);
        } else {
            kept.push(exit);
        }
    }
    for &((count, _), (_, sum, exit)) in counts.entries() {
        kept.extend([exit, exprs.binary(Lt, sum, count)]);
    }
    kept
}
