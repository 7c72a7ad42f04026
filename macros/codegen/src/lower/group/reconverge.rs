//! Makes the work items of a group meet before paths with and without a barrier do.
//!
//! PoCL copies the code after such a join for each way into it. If two of those ways are the arms of
//! a branch that varies, it takes that branch for uniform, and all work items follow the first. So
//! each block with a barrier ends in a `Reconverge`, as does varying code ahead of a uniform jump.
//!
//! All work items must reach that, so a varying jump out of such a block becomes a note of where the
//! item is going, and the item skips what lies between.

use crate::Scalar;
use crate::ir::{
    BinaryOp, Block, Handle, Kernel, Label, Position, Stmt, StmtKind, Variable, walk, walk_mut,
};

/// `is_uniform` has an entry for each statement, in the order of [`walk`].
pub fn meet_before_joins(kernel: &mut Kernel, is_uniform: &[bool]) {
    let (body, going) = (
        std::mem::take(&mut kernel.body),
        kernel.fresh_variable("going_to", Scalar::U32),
    );
    let mut pass = Pass {
        kernel,
        is_uniform,
        site: 0,
        going,
        pending: Vec::new(),
    };
    let mut out = vec![pass.go(None)];
    out.append(&mut pass.block(body));
    kernel.body = out;
}

fn synchronizes(stmt: &Stmt) -> bool {
    let mut found = false;
    walk(std::slice::from_ref(stmt), &mut |it| {
        found |= it.kind.is_collective()
    });
    found
}

struct Pass<'a> {
    kernel: &'a mut Kernel,
    is_uniform: &'a [bool],
    site: usize,
    /// One more than the index of the label that the work item is going to, or 0.
    going: Handle<Variable>,
    /// The labels that some work items may be going to.
    pending: Vec<Handle<Label>>,
}

impl Pass<'_> {
    fn go(&mut self, label: Option<Handle<Label>>) -> Stmt {
        let expr = self
            .kernel
            .exprs
            .constant(Scalar::U32, label.map_or(0, |it| it.index() as u64 + 1));
        StmtKind::Assign {
            variable: self.going,
            expr,
        }
        .at(Position::default())
    }

    /// Runs `body` in the work items that are going to `label`, or nowhere.
    fn if_going(&mut self, label: Option<Handle<Label>>, body: Block) -> [Stmt; 2] {
        let (value, going) = self.kernel.fresh_value(Scalar::U32);
        let number = self
            .kernel
            .exprs
            .constant(Scalar::U32, label.map_or(0, |it| it.index() as u64 + 1));
        let condition = self.kernel.exprs.binary(BinaryOp::Eq, going, number);
        let kinds = [
            StmtKind::Read {
                value,
                variable: self.going,
            },
            StmtKind::If {
                condition,
                yes: body,
                no: Block::new(),
            },
        ];
        kinds.map(|kind| kind.at(Position::default()))
    }

    fn block(&mut self, block: Block) -> Block {
        let (mut out, mut skippable) = (Block::new(), Block::new());
        let (skip, outer) = (
            self.kernel.fresh_label("skipped"),
            std::mem::take(&mut self.pending),
        );
        let (mut is_split, mut has_waited) = (false, false);
        for mut stmt in block {
            if synchronizes(&stmt) {
                self.site += 1;
                (is_split, has_waited) = (false, true);
                self.inside(&mut stmt);
                out.push(stmt);
                continue;
            }
            let (varies, jumps_alike) = self.redirect(&mut stmt, skip);
            if jumps_alike && std::mem::take(&mut is_split) {
                out.push(StmtKind::Reconverge.at(stmt.position));
            }
            is_split |= varies;
            if self.pending.is_empty() {
                &mut out
            } else {
                &mut skippable
            }
            .push(stmt);
        }
        if !skippable.is_empty() {
            let scope = StmtKind::Scope {
                label: skip,
                body: skippable,
            };
            out.extend(self.if_going(None, vec![scope.at(Position::default())]));
        }
        if has_waited && (is_split || !self.pending.is_empty()) {
            out.push(StmtKind::Reconverge.at(Position::default()));
        }
        self.pending.extend(outer);
        out
    }

    /// For a statement with a barrier. Work items that were going to its end have arrived there.
    fn inside(&mut self, stmt: &mut Stmt) {
        let label = stmt.kind.label();
        for inner in stmt.kind.blocks_mut() {
            *inner = self.block(std::mem::take(inner));
            if self.pending.extract_if(.., |it| Some(*it) == label).count() > 0 {
                let arrive = vec![self.go(None)];
                inner.extend(self.if_going(label, arrive));
                inner.push(StmtKind::Reconverge.at(Position::default()));
            }
        }
    }

    /// Turns the varying jumps out of `stmt` into jumps to `skip`. Returns whether anything in it
    /// varies, and whether it has a uniform jump out.
    fn redirect(&mut self, stmt: &mut Stmt, skip: Handle<Label>) -> (bool, bool) {
        let (mut inner, mut varies, mut jumps_alike) = (Vec::new(), false, false);
        let mut added = 0;
        walk_mut(std::slice::from_mut(stmt), &mut |stmt| {
            if added > 0 {
                added -= 1;
                return;
            }
            let is_uniform = self.is_uniform[self.site];
            self.site += 1;
            varies |= !is_uniform;
            inner.extend(stmt.kind.label());
            let (StmtKind::Break(label) | StmtKind::Continue(label)) = stmt.kind else {
                return;
            };
            if inner.contains(&label) || is_uniform {
                jumps_alike |= !inner.contains(&label);
                return;
            }
            self.pending.push(label);
            let body = vec![
                self.go(Some(label)),
                StmtKind::Break(skip).at(stmt.position),
            ];
            added = body.len();
            stmt.kind = StmtKind::Scope {
                label: self.kernel.fresh_label("leaving"),
                body,
            };
        });
        (varies, jumps_alike)
    }
}
