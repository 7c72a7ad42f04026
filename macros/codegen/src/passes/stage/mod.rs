//! Passes data through local memory, so that another work item than the one that needs an access
//! makes it. Then neighbours touch neighbouring bytes, and what a group shares is loaded once.
//!
//! It works on a placed kernel that cannot panic, and gives it barriers and a fixed group. The
//! work items in the grid's padding reach the barriers too, and help.

mod loads;
mod stores;

use super::oracle::Oracle;
use crate::Scalar;
use crate::ir::{
    BinaryOp, Block, Expr, ExprId, Handle, Kernel, LocalSize, Memory, Position, Space, Stmt,
    StmtKind, UnaryOp, walk,
};

/// The local memory that OpenCL promises, less some for the driver.
const LOCAL_BYTES: usize = 30 << 10;

struct Stage<'a, 'o> {
    kernel: &'a mut Kernel,
    oracle: &'a mut Oracle<'o>,
    group: [usize; 2],
    /// The number of work items on each axis, without the padding.
    items: &'a [ExprId],
    /// Whether this work item is one of those.
    inside: ExprId,
}

/// Stages what gains by it, if anything does. `scalar` is the body for one id.
/// `forward` must run next.
pub fn stage(
    kernel: &mut Kernel,
    oracle: &mut Oracle<'_>,
    [width, height, _]: [usize; 3],
    items: &[ExprId],
    scalar: &[Stmt],
) {
    let mut can_panic = false;
    walk(&kernel.body, &mut |stmt| {
        can_panic |= matches!(stmt.kind, StmtKind::Check { .. })
    });
    let (inside, body) = match &kernel.body[..] {
        [stmt] if !can_panic => match &stmt.kind {
            StmtKind::If { condition, yes, no } if no.is_empty() => (*condition, yes.clone()),
            _ => return,
        },
        _ => return,
    };
    let mut stage = Stage {
        kernel,
        oracle,
        group: [width, height],
        items,
        inside,
    };
    if let Some(staged) = stage.loads(&body).or_else(|| stage.stores(body, scalar)) {
        kernel.body = staged;
        kernel.grouping.size = Some([width, height, 1]);
    }
}

impl Stage<'_, '_> {
    fn threads(&self) -> usize {
        self.group[0] * self.group[1]
    }

    /// The work item's place in its group on an axis, as a `u32`.
    fn local_id(&mut self, axis: usize) -> ExprId {
        let exprs = &mut self.kernel.exprs;
        if self.group[axis] == 1 {
            return exprs.constant(Scalar::U32, 0);
        }
        let size = exprs.usize(self.group[axis]);
        let id = Expr::Unary(UnaryOp::LocalId(axis as u8), size);
        let id = exprs.add(id, Scalar::USIZE);
        exprs.cast(id, Scalar::U32)
    }

    /// The number of the slot that this work item serves in a round, when each serves one.
    fn slot(&mut self, round: usize) -> ExprId {
        let (x, y, first) = (self.local_id(0), self.local_id(1), round * self.threads());
        let own = self.sum(y, self.group[0], x);
        self.kernel.exprs.plus(own, first as i128)
    }

    /// `major * stride + minor`.
    fn sum(&mut self, major: ExprId, stride: usize, minor: ExprId) -> ExprId {
        let ahead = self.kernel.exprs.with(BinaryOp::Mul, major, stride as i128);
        self.kernel.exprs.binary(BinaryOp::Add, ahead, minor)
    }

    /// The quotient and the remainder.
    fn split(&mut self, number: ExprId, size: usize) -> [ExprId; 2] {
        [BinaryOp::Div, BinaryOp::Rem].map(|op| self.kernel.exprs.with(op, number, size as i128))
    }

    fn local(
        &mut self,
        like: Handle<Memory>,
        suffix: &str,
        ty: Scalar,
        len: usize,
    ) -> Handle<Memory> {
        self.kernel.memories.add(Memory {
            name: format!("{}_{suffix}", self.kernel.memories[like].name),
            ty,
            space: Space::Local(LocalSize { len, times: None }),
        })
    }
}

fn barrier() -> Block {
    vec![StmtKind::Barrier.at(Position::default())]
}
