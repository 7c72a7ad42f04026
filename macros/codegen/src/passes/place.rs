//! Maps the user's grid onto OpenCL's.
//!
//! OpenCL's grid starts at 0 and is padded to whole groups, so that any size runs at full speed.
//! The user's offset and extents become inputs, and work items past the extents do nothing.

use super::rewriter::Rewriter;
use crate::Scalar;
use crate::ir::{BinaryOp, Expr, Input, Kernel, Position, Stmt, StmtKind, walk_mut};

/// After this, `Id` is OpenCL's global id, and checks send the user's id ahead of their arguments.
pub fn place(kernel: &mut Kernel) {
    let ty = Scalar::USIZE;
    let [offsets, extents] = ["offset", "grid"].map(|stem| {
        ["x", "y", "z"].map(|axis| {
            let name = format!("{stem}_{axis}");
            let input = kernel.inputs.add(Input { name, ty });
            kernel.exprs.add(Expr::Input(input), ty)
        })
    });
    let exprs = &mut kernel.exprs;
    let mut rewriter = Rewriter::default();
    let mut inside = exprs.bool(true);
    let mut ids = Vec::new();
    for axis in 0..kernel.dimensions {
        let item = exprs.add(Expr::Id(axis), ty);
        let id = exprs.binary(BinaryOp::Add, offsets[axis], item);
        let is_inside = exprs.binary(BinaryOp::Lt, item, extents[axis]);
        inside = exprs.binary(BinaryOp::And, inside, is_inside);
        rewriter.bind(item, id);
        ids.push(id);
    }
    walk_mut(&mut kernel.body, &mut |stmt| {
        rewriter.stmt(exprs, &mut stmt.kind);
        if let StmtKind::Check { arguments, .. } = &mut stmt.kind {
            arguments.splice(..0, ids.iter().copied());
        }
    });
    let kind = StmtKind::If {
        condition: inside,
        yes: std::mem::take(&mut kernel.body),
        no: Vec::new(),
    };
    let position = Position::default();
    kernel.body = vec![Stmt { kind, position }];
}
