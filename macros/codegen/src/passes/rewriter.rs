//! Substitution in expressions.

use rustc_hash::FxHashMap;

use crate::ir::{ExprId, Exprs, StmtKind};

/// Rebuilds expressions with some leaves replaced. Each is rebuilt once for each binding of the
/// leaves that it depends on.
#[derive(Default)]
pub struct Rewriter {
    done: FxHashMap<ExprId, ExprId>,
    users: FxHashMap<ExprId, Vec<ExprId>>,
}

impl Rewriter {
    /// From now on `leaf` becomes `replacement`, which is not itself rewritten.
    pub fn bind(&mut self, leaf: ExprId, replacement: ExprId) {
        let mut stale = self.users.remove(&leaf).unwrap_or_default();
        while let Some(expr) = stale.pop() {
            self.done.remove(&expr);
            stale.extend(self.users.remove(&expr).unwrap_or_default());
        }
        self.done.insert(leaf, replacement);
    }

    pub fn expr(&mut self, exprs: &mut Exprs, id: ExprId) -> ExprId {
        if let Some(&done) = self.done.get(&id) {
            return done;
        }
        if exprs[id].is_leaf() {
            return id;
        }
        let rebuilt = exprs[id].clone().map(|operand| {
            self.users.entry(operand).or_default().push(id);
            self.expr(exprs, operand)
        });
        let rebuilt = if rebuilt == exprs[id] {
            id
        } else {
            exprs.add(rebuilt, exprs.ty(id))
        };
        self.done.insert(id, rebuilt);
        rebuilt
    }

    /// Rewrites the statement's own expressions, and not those in its blocks.
    pub fn stmt(&mut self, exprs: &mut Exprs, kind: &mut StmtKind) {
        kind.exprs_mut()
            .for_each(|expr| *expr = self.expr(exprs, *expr));
    }
}
