//! Turns early exits into nested `if`s, so that scopes dissolve and the C has few `goto`s.
//!
//! A jump to where control would go anyway does nothing. What follows `if c { ...; jump }` runs
//! only when `c` is false, so it can be the `else` arm, which makes that jump the last thing to run.

use super::jumps::ends_in_jump;
use crate::ir::{Block, Handle, Kernel, Label, Stmt, StmtKind, walk_mut};

/// Nesting hurts the time of other passes, so a long run of exits keeps its jumps.
const DEEPEST: usize = 16;

pub fn structure(kernel: &mut Kernel) {
    shorten_jumps(&mut kernel.body);
    walk_mut(&mut kernel.body, &mut |stmt| match &mut stmt.kind {
        StmtKind::Scope { label, body } => drop_jumps(body, &mut vec![Jump::Break(*label)], 0),
        StmtKind::Loop { label, body } | StmtKind::For { label, body, .. } => {
            drop_jumps(body, &mut vec![Jump::Continue(*label)], 0);
        }
        _ => {}
    });
}

/// Leaving a scope that a jump follows is that jump.
fn shorten_jumps(block: &mut Block) {
    if ends_in_jump(block)
        && let [
            ..,
            Stmt {
                kind: StmtKind::Scope { label, body },
                ..
            },
            jump,
        ] = &mut block[..]
    {
        walk_mut(body, &mut |stmt| {
            if is_one_of(stmt, &[Jump::Break(*label)]) {
                stmt.kind = jump.kind.clone();
            }
        });
    }
    block
        .iter_mut()
        .flat_map(|stmt| stmt.kind.blocks_mut())
        .for_each(shorten_jumps);
}

#[derive(Clone, Copy, PartialEq)]
enum Jump {
    Break(Handle<Label>),
    Continue(Handle<Label>),
}

fn is_one_of(stmt: &Stmt, jumps: &[Jump]) -> bool {
    match stmt.kind {
        StmtKind::Break(label) => jumps.contains(&Jump::Break(label)),
        StmtKind::Continue(label) => jumps.contains(&Jump::Continue(label)),
        _ => false,
    }
}

/// Each of `idle` goes where the end of `block` does.
fn drop_jumps(block: &mut Block, idle: &mut Vec<Jump>, depth: usize) {
    block.pop_if(|last| is_one_of(last, idle));
    if depth >= DEEPEST {
        return;
    }
    let exits = |arm: &Block| arm.last().is_some_and(|last| is_one_of(last, idle));
    let is_exit = |stmt: &Stmt| matches!(&stmt.kind, StmtKind::If { yes, .. } if exits(yes));
    if let Some(first) = block.iter().position(is_exit) {
        let mut rest = block.split_off(first + 1);
        if let StmtKind::If { no, .. } = &mut block[first].kind {
            no.append(&mut rest);
        }
    }
    match block.last_mut().map(|last| &mut last.kind) {
        Some(StmtKind::If { yes, no, .. }) => {
            drop_jumps(yes, idle, depth + 1);
            drop_jumps(no, idle, depth + 1);
        }
        Some(StmtKind::Scope { label, body }) => {
            idle.push(Jump::Break(*label));
            drop_jumps(body, idle, depth + 1);
            idle.pop();
        }
        Some(StmtKind::Loop { label, body } | StmtKind::For { label, body, .. }) => {
            walk_mut(body, &mut |stmt| {
                if is_one_of(stmt, idle) {
                    stmt.kind = StmtKind::Break(*label);
                }
            });
        }
        _ => {}
    }
}
