//! Gives a block's divisions and square roots one test for unusual operands, on NVIDIA's devices.
//!
//! There each is a short sequence that rounds correctly for operands of ordinary size, and a branch
//! to a long one for the others. The branches cost as much as the sequences, and keep them from
//! overlapping. So the block uses the short ones, and works its results out again if any operand
//! was unusual.

use rustc_hash::FxHashMap;

use super::fuse::joined;
use super::guard::when;
use super::rewriter::Rewriter;
use crate::Scalar::F32;
use crate::ir::{BinaryOp, Block, Expr, ExprId, Exprs, Kernel, StmtKind, UnaryOp, walk, walk_mut};

/// The names of the short sequences, which the printer defines.
pub const QUICK_DIVIDE: &str = "rust_quick_divide";
pub const QUICK_ROOT: &str = "rust_quick_root";
/// For a whole number, of any size or sign.
pub const WHOLE_ROOT: &str = "rust_whole_root";

/// With operands between 2 to the power of minus and plus this, no step overflows or underflows.
const ORDINARY: i32 = 60;

/// `forward` must run next.
pub fn quicken(kernel: &mut Kernel) {
    let mut body = std::mem::take(&mut kernel.body);
    block(kernel, &mut body);
    kernel.body = body;
}

/// Rewrites what `stmts` assign and store once all their values are defined.
fn block(kernel: &mut Kernel, stmts: &mut Block) {
    let last = stmts.iter().rposition(|stmt| {
        let mut defines = false;
        walk(std::slice::from_ref(stmt), &mut |it| {
            defines |= !it.kind.defines().is_empty()
        });
        defines
    });
    let mut tail = stmts.split_off(last.map_or(0, |it| it + 1));
    for inner in stmts.iter_mut().flat_map(|it| it.kind.blocks_mut()) {
        block(kernel, inner);
    }
    let mut roots = Vec::new();
    walk(&tail, &mut |stmt| match &stmt.kind {
        StmtKind::Assign { expr, .. } | StmtKind::Store { expr, .. } => roots.push(*expr),
        StmtKind::StoreRun { exprs, .. } => roots.extend(exprs),
        _ => {}
    });
    roots.sort_unstable();
    roots.dedup();
    let mut quick = Quick::default();
    let pairs = roots
        .into_iter()
        .map(|it| (it, quick.expr(&mut kernel.exprs, it)));
    let pairs: Vec<_> = pairs.filter(|(exact, quick)| exact != quick).collect();
    let position = tail.first().map(|it| it.position).unwrap_or_default();
    let mut rewriter = Rewriter::default();
    let [mut tries, mut again, mut reads] = [(); 3].map(|()| Block::new());
    for (exact, guess) in pairs {
        let ty = kernel.exprs.ty(exact);
        let (variable, (value, result)) =
            (kernel.fresh_variable("result", ty), kernel.fresh_value(ty));
        let assign = |expr| StmtKind::Assign { variable, expr }.at(position);
        tries.push(assign(guess));
        again.push(assign(exact));
        reads.push(StmtKind::Read { value, variable }.at(position));
        rewriter.bind(exact, result);
    }
    let all = joined(&mut kernel.exprs, BinaryOp::And, quick.tests.into_iter());
    tries.push(when(kernel.exprs.not(all), again).at(position));
    walk_mut(&mut tail, &mut |stmt| {
        rewriter.stmt(&mut kernel.exprs, &mut stmt.kind)
    });
    // A name would have the exact form worked out where it stands.
    let is_quick = |expr| quick.done.get(&expr).is_some_and(|&it| it != expr);
    stmts.retain(|it| !matches!(it.kind, StmtKind::Name { expr, .. } if is_quick(expr)));
    tail.retain(|it| !matches!(it.kind, StmtKind::Name { expr, .. } if is_quick(expr)));
    stmts.extend([tries, reads, tail].concat());
}

#[derive(Default)]
struct Quick {
    done: FxHashMap<ExprId, ExprId>,
    /// What must hold for the quick forms to be right.
    tests: Vec<ExprId>,
}

impl Quick {
    fn expr(&mut self, exprs: &mut Exprs, id: ExprId) -> ExprId {
        if let Some(&done) = self.done.get(&id) {
            return done;
        }
        let (ty, expr) = (
            exprs.ty(id),
            exprs[id].clone().map(|it| self.expr(exprs, it)),
        );
        let expr = match expr {
            Expr::Binary(BinaryOp::Div, a, b) if ty == F32 => {
                for operand in [a, b] {
                    let size = exprs.add(Expr::Call("fabs", [operand].into()), F32);
                    self.require_ordinary(exprs, size);
                }
                Expr::Call(QUICK_DIVIDE, [a, b].into())
            }
            Expr::Call("sqrt", operand) if ty == F32 => match exprs[operand[0]] {
                Expr::Unary(UnaryOp::Cast, whole) if exprs.ty(whole).is_integer() => {
                    Expr::Call(WHOLE_ROOT, operand)
                }
                _ => {
                    self.require_ordinary(exprs, operand[0]);
                    Expr::Call(QUICK_ROOT, operand)
                }
            },
            other => other,
        };
        let quick = exprs.add(expr, ty);
        self.done.insert(id, quick);
        quick
    }

    fn require_ordinary(&mut self, exprs: &mut Exprs, size: ExprId) {
        for (op, power) in [(BinaryOp::Ge, -ORDINARY), (BinaryOp::Le, ORDINARY)] {
            let bound = exprs.constant(F32, 2f32.powi(power).to_bits().into());
            self.tests.push(exprs.binary(op, size, bound));
        }
    }
}
