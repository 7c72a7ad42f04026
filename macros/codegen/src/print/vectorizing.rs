//! Keeps loops from LLVM 15's vectoriser, whose second vector loop, for the last trips, may count
//! from the first trip again. That takes a vector of counts, so loops that need none are left to it.

use crate::ir::{
    BinaryOp, Expr, ExprId, Exprs, Handle, Kernel, Stmt, StmtKind, UnaryOp, Value, walk,
};
use crate::passes::unroll::{has_loop, leaves};
use crate::sorted::SortedSet;

/// Goes ahead of such a loop.
pub const SCALAR: &str = "TYPECL_SCALAR";
pub const DEFINITION: &str = r#"#if __clang_major__ < 16
#define TYPECL_SCALAR _Pragma("clang loop vectorize(disable)")
#else
#define TYPECL_SCALAR
#endif
"#;

/// Whether a loop counts nothing but `counter`, which only steps through neighbouring scalars.
pub fn only_steps(kernel: &Kernel, counter: Option<Handle<Value>>, body: &[Stmt]) -> bool {
    let Some(counter) = counter.filter(|_| !has_loop(body)) else {
        return false;
    };
    let (exprs, mut reads, mut loads) = (&kernel.exprs, SortedSet::default(), SortedSet::default());
    let has = |expr, test: &dyn Fn(Handle<Value>) -> bool| {
        let leaves = leaves(exprs, vec![expr]);
        (leaves.iter()).any(|&it| matches!(exprs[it], Expr::Value(value) if test(value)))
    };
    let mut only_steps = true;
    walk(body, &mut |stmt| {
        let is_carried = |value| reads.get(&value).is_some();
        let counts = |expr| has(expr, &|it| it == counter);
        let index = stmt.kind.access().map(|it| it.1);
        only_steps = only_steps
            && index.is_none_or(|it| !has(it, &is_carried) && steps(exprs, it, &counts))
            && !stmt
                .kind
                .uses()
                .skip(usize::from(index.is_some()))
                .any(counts)
            && match stmt.kind {
                StmtKind::Assign { expr, .. } if exprs.ty(expr).is_integer() => {
                    !has(expr, &is_carried) || has(expr, &|it| loads.get(&it).is_some())
                }
                _ => true,
            };
        for &value in stmt.kind.defines() {
            match stmt.kind {
                StmtKind::Read { .. } => reads.add(value),
                _ => loads.add(value),
            };
        }
    });
    only_steps
}

/// Whether `index` has the counter at most as one term of a sum.
fn steps(exprs: &Exprs, index: ExprId, counts: &dyn Fn(ExprId) -> bool) -> bool {
    match exprs[index] {
        _ if !counts(index) => true,
        Expr::Value(_) => true,
        Expr::Unary(UnaryOp::Cast, inner) => {
            exprs.ty(index).bits() >= exprs.ty(inner).bits() && steps(exprs, inner, counts)
        }
        Expr::Binary(BinaryOp::Add | BinaryOp::Sub, a, b) if !counts(b) => steps(exprs, a, counts),
        Expr::Binary(BinaryOp::Add, a, b) if !counts(a) => steps(exprs, b, counts),
        _ => false,
    }
}
