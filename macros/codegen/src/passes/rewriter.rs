//! Substitution in expressions.

use rustc_hash::FxHashMap;

use crate::ir::{ExprId, Exprs, StmtKind};

/// Rebuilds expressions with some leaves replaced. Each is rebuilt once for each binding of the
/// leaves that it depends on.
#[derive(Default)]
pub struct Rewriter {
    done: FxHashMap<ExprId, ExprId>,
    /// For each operand, its last place in `uses`.
    last_uses: FxHashMap<ExprId, u32>,
    /// A user of an operand, and the place of the use before.
    uses: Vec<(ExprId, Option<u32>)>,
}

impl Rewriter {
    /// From now on `leaf` becomes `replacement`, which is not itself rewritten.
    pub fn bind(&mut self, leaf: ExprId, replacement: ExprId) {
        let mut stale = Vec::from_iter(self.last_uses.remove(&leaf));
        while let Some(place) = stale.pop() {
            let (user, earlier) = self.uses[place as usize];
            self.done.remove(&user);
            stale.extend(earlier);
            stale.extend(self.last_uses.remove(&user));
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
            let earlier = self.last_uses.insert(operand, self.uses.len() as u32);
            self.uses.push((id, earlier));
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
