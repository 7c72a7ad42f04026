//! Removes statements that no store to a buffer, check, print or jump depends on.
//!
//! Expressions and loads have no effect, and a `for` without an effect in it ends.

use rustc_hash::FxHashSet;

use crate::ir::{Block, Expr, ExprId, Kernel, Space, Stmt, StmtKind};

pub fn remove_dead_code(kernel: &mut Kernel) {
    let mut graph = Graph {
        stmts: Vec::new(),
        definitions: vec![None; kernel.values.len()],
        assigns: vec![Vec::new(); kernel.variables.len()],
        stores: vec![Vec::new(); kernel.memories.len()],
        pending: Vec::new(),
    };
    graph.add(kernel, &kernel.body, None);
    let live = graph.mark(kernel);
    sweep(&mut kernel.body, &live, &mut 0);
}

struct Live {
    stmts: Vec<bool>,
    exprs: Vec<bool>,
}

/// Statements are numbered in the order of [`crate::ir::walk`].
struct Graph<'a> {
    /// Each with the statement that it is in.
    stmts: Vec<(&'a StmtKind, Option<usize>)>,
    definitions: Vec<Option<usize>>,
    assigns: Vec<Vec<usize>>,
    stores: Vec<Vec<usize>>,
    pending: Vec<usize>,
}

impl<'a> Graph<'a> {
    fn add(&mut self, kernel: &Kernel, block: &'a [Stmt], parent: Option<usize>) {
        for Stmt { kind, .. } in block {
            let site = self.stmts.len();
            self.stmts.push((kind, parent));
            for value in kind.defines() {
                self.definitions[value.index()] = Some(site);
            }
            use StmtKind::*;
            match *kind {
                Assign { variable, .. } => self.assigns[variable.index()].push(site),
                Store { memory, .. }
                    if matches!(kernel.memories[memory].space, Space::Private { .. }) =>
                {
                    self.stores[memory.index()].push(site);
                }
                Store { .. }
                | StoreRun { .. }
                | StoreTexel { .. }
                | Check { .. }
                | Print { .. }
                | Fault { .. }
                | Barrier
                | Fence
                | Shuffle { .. }
                | Atomic { .. }
                | Loop { .. }
                | Break(_)
                | Continue(_) => {
                    self.pending.push(site);
                }
                _ => {}
            }
            kind.blocks()
                .for_each(|inner| self.add(kernel, inner, Some(site)));
        }
    }

    fn mark(mut self, kernel: &Kernel) -> Live {
        let mut live = Live {
            stmts: vec![false; self.stmts.len()],
            exprs: vec![false; kernel.exprs.len()],
        };
        let mut exprs: Vec<ExprId> = Vec::new();
        while let Some(site) = self.pending.pop() {
            if std::mem::replace(&mut live.stmts[site], true) {
                continue;
            }
            let (kind, parent) = self.stmts[site];
            self.pending.extend(parent);
            match *kind {
                StmtKind::Read { variable, .. } => {
                    self.pending.append(&mut self.assigns[variable.index()])
                }
                StmtKind::Load { memory, .. } => {
                    self.pending.append(&mut self.stores[memory.index()])
                }
                _ => {}
            }
            exprs.extend(kind.uses());
            while let Some(expr) = exprs.pop() {
                if std::mem::replace(&mut live.exprs[expr.index()], true) {
                    continue;
                }
                exprs.extend(kernel.exprs[expr].operands());
                if let Expr::Value(value) = kernel.exprs[expr] {
                    self.pending.extend(self.definitions[value.index()]);
                }
            }
        }
        live
    }
}

fn sweep(block: &mut Block, live: &Live, site: &mut usize) {
    block.retain_mut(|stmt| {
        let is_live = match stmt.kind {
            StmtKind::Name { expr, .. } => live.exprs[expr.index()],
            _ => live.stmts[*site],
        };
        *site += 1;
        stmt.kind
            .blocks_mut()
            .for_each(|inner| sweep(inner, live, site));
        is_live
    });
    remove_overwritten(block);
}

/// Of two assignments with no read or jump between them, the first is dead.
fn remove_overwritten(block: &mut Block) {
    let mut overwritten = FxHashSet::default();
    block.reverse();
    block.retain(|stmt| {
        match stmt.kind {
            StmtKind::Assign { variable, .. } => return overwritten.insert(variable),
            StmtKind::Read { variable, .. } => drop(overwritten.remove(&variable)),
            ref other if other.blocks().next().is_some() => overwritten.clear(),
            StmtKind::Break(_) | StmtKind::Continue(_) => overwritten.clear(),
            _ => {}
        }
        true
    });
    block.reverse();
}
