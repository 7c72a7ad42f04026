//! Lets a work item that panics still reach its group's next barrier, where the whole group stops.
//!
//! Such an item reports its panic and is *dead* from then on. It skips all statements that vary, and
//! runs those that are uniform, which are all that decide the way to a barrier. A uniform check
//! needs nothing of this, since the whole group fails it together.
//!
//! Where no check can fail, the passes fold all of this away again.

use crate::Scalar;
use crate::ir::{Block, Handle, Kernel, Position, Stmt, StmtKind, Variable, walk, walk_mut};
use crate::passes::guard::{go_on_after_failure, guarded};

/// `is_uniform` has an entry for each statement, in the order of [`walk`].
pub fn reach_barriers_after_panics(kernel: &mut Kernel, is_uniform: &[bool]) {
    let (body, dead) = (
        std::mem::take(&mut kernel.body),
        kernel.fresh_variable("has_panicked", Scalar::Bool),
    );
    let mut guard = Guard {
        kernel,
        is_uniform,
        site: 0,
        dead,
    };
    let mut guarded = vec![guard.set_dead(false, Position::default())];
    guarded.append(&mut guard.block(body));
    kernel.body = guarded;
}

struct Guard<'a> {
    kernel: &'a mut Kernel,
    is_uniform: &'a [bool],
    site: usize,
    dead: Handle<Variable>,
}

impl Guard<'_> {
    fn set_dead(&mut self, is_dead: bool, position: Position) -> Stmt {
        let (variable, expr) = (self.dead, self.kernel.exprs.bool(is_dead));
        StmtKind::Assign { variable, expr }.at(position)
    }

    fn block(&mut self, block: Block) -> Block {
        let (mut out, mut varying) = (Block::new(), Block::new());
        for mut stmt in block {
            let is_barrier = matches!(stmt.kind, StmtKind::Barrier);
            if !(self.is_uniform[self.site]
                || is_barrier
                || matches!(stmt.kind, StmtKind::Shuffle { .. }))
            {
                walk(std::slice::from_ref(&stmt), &mut |_| self.site += 1);
                varying.push(stmt);
                continue;
            }
            self.site += 1;
            self.unless_dead(std::mem::take(&mut varying), &mut out);
            for inner in stmt.kind.blocks_mut() {
                *inner = self.block(std::mem::take(inner));
            }
            out.push(stmt);
            if is_barrier {
                out.push(self.set_dead(false, Position::default()));
            }
        }
        self.unless_dead(varying, &mut out);
        out
    }

    fn unless_dead(&mut self, mut body: Block, out: &mut Block) {
        let Some(position) = body.first().map(|stmt| stmt.position) else {
            return;
        };
        let label = self.kernel.fresh_label("panicked");
        let die = [self.set_dead(true, position).kind, StmtKind::Break(label)];
        walk_mut(&mut body, &mut |stmt| {
            go_on_after_failure(self.kernel, stmt, &die)
        });
        let (value, is_dead) = self.kernel.fresh_value(Scalar::Bool);
        out.push(
            StmtKind::Read {
                value,
                variable: self.dead,
            }
            .at(position),
        );
        let is_alive = self.kernel.exprs.not(is_dead);
        out.append(&mut guarded(self.kernel, is_alive, label, body));
    }
}
