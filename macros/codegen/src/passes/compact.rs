//! Drops the expressions and values that earlier passes left behind, so that planning a launch
//! costs what the kernel is now, not what it has been.

use rustc_hash::FxHashMap;

use crate::ir::{Arena, Expr, ExprId, Exprs, Handle, Kernel, Value, walk_mut};

pub fn compact(kernel: &mut Kernel) {
    let mut copy = Copy {
        old_exprs: std::mem::take(&mut kernel.exprs),
        old_values: std::mem::take(&mut kernel.values),
        exprs: &mut kernel.exprs,
        values: &mut kernel.values,
        new_exprs: FxHashMap::default(),
        new_values: FxHashMap::default(),
    };
    walk_mut(&mut kernel.body, &mut |stmt| {
        stmt.kind
            .exprs_mut()
            .for_each(|expr| *expr = copy.expr(*expr));
        for value in stmt.kind.defines_mut() {
            *value = copy.value(*value);
        }
    });
}

struct Copy<'a> {
    old_exprs: Exprs,
    old_values: Arena<Value>,
    exprs: &'a mut Exprs,
    values: &'a mut Arena<Value>,
    new_exprs: FxHashMap<ExprId, ExprId>,
    new_values: FxHashMap<Handle<Value>, Handle<Value>>,
}

impl Copy<'_> {
    fn value(&mut self, old: Handle<Value>) -> Handle<Value> {
        let add = || self.values.add(self.old_values[old].clone());
        *self.new_values.entry(old).or_insert_with(add)
    }

    fn expr(&mut self, old: ExprId) -> ExprId {
        if let Some(&new) = self.new_exprs.get(&old) {
            return new;
        }
        let expr = match self.old_exprs[old].clone() {
            Expr::Value(value) => Expr::Value(self.value(value)),
            other => other.map(|operand| self.expr(operand)),
        };
        let new = self.exprs.add(expr, self.old_exprs.ty(old));
        self.new_exprs.insert(old, new);
        new
    }
}
