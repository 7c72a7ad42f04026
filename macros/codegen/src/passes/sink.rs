//! Moves the copying of an enum or a struct from after a branch to the end of each path through it.
//!
//! Each path then copies a constant tag, which [`super::thread`] needs, and shows which fields it
//! keeps, which [`super::postpone`] needs. The copies run when they did before, and as they end
//! their block, nothing else uses what they define.

use super::jumps::ends_in_jump;
use crate::ir::{Block, Expr, Handle, Kernel, Label, Stmt, StmtKind, walk};
use crate::sorted::SortedSet;

/// The most statements that are copied to each path.
const MOST_COPIED: usize = 48;
/// Without a tag, fewer are not worth the longer code.
const LEAST_FIELDS: usize = 3;
/// The most statements in the branch.
const MOST_LOOKED_AT: usize = 128;

/// Returns whether anything changed. `forward` must run next, as values are defined twice.
pub fn sink(kernel: &mut Kernel) -> bool {
    let mut body = std::mem::take(&mut kernel.body);
    let changed = sink_block(kernel, &mut body);
    kernel.body = body;
    changed
}

fn sink_block(kernel: &Kernel, block: &mut Block) -> bool {
    let mut changed = false;
    for inner in block.iter_mut().flat_map(|stmt| stmt.kind.blocks_mut()) {
        changed |= sink_block(kernel, inner);
    }
    let end = block.len() - usize::from(ends_in_jump(block));
    let Some(branch) = block[..end]
        .iter()
        .rposition(|stmt| !stmt.kind.only_moves())
    else {
        return changed;
    };
    let (source, copies) = (&block[branch], &block[branch + 1..end]);
    if !source.kind.is_branch()
        || copies.len() > MOST_COPIED
        || !is_worth_it(kernel, source, copies)
    {
        return changed;
    }
    let copies: Block = block.drain(branch + 1..end).collect();
    let jump = block.split_off(branch + 1);
    append_to_paths(block, &copies);
    block.extend(jump);
    true
}

/// Whether `copies` copy a variable that the small statement `source` sets to a constant, or
/// several that it sets.
fn is_worth_it(kernel: &Kernel, source: &Stmt, copies: &[Stmt]) -> bool {
    let is_copied = |value| {
        let is_value = |expr| kernel.exprs[expr] == Expr::Value(value);
        copies.iter().any(|stmt| stmt.kind.uses().any(is_value))
    };
    let copied = copies.iter().filter_map(|stmt| match stmt.kind {
        StmtKind::Read { value, variable } if is_copied(value) => Some(variable),
        _ => None,
    });
    let copied: Vec<_> = copied.collect();
    let (mut size, mut sets_a_tag, mut fields) = (0, false, SortedSet::default());
    walk(
        &std::slice::from_ref(source)[..copied.len().min(1)],
        &mut |stmt| {
            size += 1;
            if let StmtKind::Assign { variable, expr } = stmt.kind
                && copied.contains(&variable)
            {
                sets_a_tag |= kernel.exprs.value(expr).is_some();
                fields.add(variable);
            }
        },
    );
    (sets_a_tag || fields.entries().len() >= LEAST_FIELDS) && size <= MOST_LOOKED_AT
}

fn append_to_paths(block: &mut Block, copies: &Block) {
    match block.last_mut().map(|last| &mut last.kind) {
        Some(StmtKind::If { yes, no, .. }) => {
            append_to_paths(yes, copies);
            append_to_paths(no, copies);
        }
        Some(StmtKind::Scope { label, body }) => {
            insert_before_breaks(body, *label, copies);
            append_to_paths(body, copies);
        }
        Some(StmtKind::Break(_) | StmtKind::Continue(_)) => {}
        _ => block.extend_from_slice(copies),
    }
}

fn insert_before_breaks(block: &mut Block, label: Handle<Label>, copies: &Block) {
    for mut stmt in std::mem::take(block) {
        stmt.kind
            .blocks_mut()
            .for_each(|inner| insert_before_breaks(inner, label, copies));
        if matches!(stmt.kind, StmtKind::Break(target) if target == label) {
            block.extend_from_slice(copies);
        }
        block.push(stmt);
    }
}
