//! Stops a whole group at the first barrier after one of its work items has panicked, so that the
//! others do not go on with what that item failed to write.
//!
//! The item sets one of two flags in local memory, and the group reads it after the barrier. The
//! flags take turns, so a fast item cannot set the one that a slow item has yet to read.

use super::guard::when;
use crate::Scalar;
use crate::ir::{
    AtomicOp, BinaryOp, Block, Expr, Handle, Kernel, Label, LocalSize, Memory, Position, Space,
    StmtKind, UnaryOp, Variable, walk,
};

/// The kernel has been placed, and leaves through `end`, a label that is yet to be put around it.
pub fn stop_groups_at_barriers(kernel: &mut Kernel, end: Handle<Label>) {
    let (mut has_fault, mut has_barrier) = (false, false);
    walk(&kernel.body, &mut |stmt| {
        has_fault |= matches!(stmt.kind, StmtKind::Fault { .. });
        has_barrier |= matches!(stmt.kind, StmtKind::Barrier);
    });
    if !(has_fault && has_barrier) {
        return;
    }
    let (name, space) = (
        "failed".into(),
        Space::Local(LocalSize {
            len: 2,
            times: None,
        }),
    );
    let memory = kernel.memories.add(Memory {
        name,
        ty: Scalar::U32,
        space,
    });
    let flags = Flags {
        memory,
        turn: kernel.fresh_variable("turn", Scalar::U32),
        end,
    };
    let body = std::mem::take(&mut kernel.body);
    kernel.body = flags.clear(kernel);
    let mut body = flags.block(kernel, body);
    kernel.body.append(&mut body);
}

#[derive(Clone, Copy)]
struct Flags {
    memory: Handle<Memory>,
    turn: Handle<Variable>,
    end: Handle<Label>,
}

impl Flags {
    fn clear(&self, kernel: &mut Kernel) -> Block {
        let exprs = &mut kernel.exprs;
        let [zero, one, any_size] =
            [0, 1, u32::MAX].map(|it| exprs.constant(Scalar::U32, it.into()));
        let mut all_ids = zero;
        for axis in 0..kernel.dimensions as u8 {
            let id = exprs.add(Expr::Unary(UnaryOp::LocalId(axis), any_size), Scalar::U32);
            all_ids = exprs.binary(BinaryOp::Or, all_ids, id);
        }
        let stores = [zero, one].map(|index| {
            StmtKind::Store {
                memory: self.memory,
                index,
                expr: zero,
            }
            .at(Position::default())
        });
        let kinds = [
            when(exprs.binary(BinaryOp::Eq, all_ids, zero), stores.into()),
            StmtKind::Assign {
                variable: self.turn,
                expr: zero,
            },
            StmtKind::Barrier,
        ];
        kinds.map(|kind| kind.at(Position::default())).into()
    }

    fn block(&self, kernel: &mut Kernel, block: Block) -> Block {
        let mut out = Block::new();
        for mut stmt in block {
            for inner in stmt.kind.blocks_mut() {
                *inner = self.block(kernel, std::mem::take(inner));
            }
            let (position, added) = (stmt.position, self.after(kernel, &stmt.kind, stmt.position));
            out.push(stmt);
            out.extend(added.into_iter().map(|kind| kind.at(position)));
        }
        out
    }

    fn after(&self, kernel: &mut Kernel, kind: &StmtKind, position: Position) -> Vec<StmtKind> {
        if !matches!(kind, StmtKind::Fault { .. } | StmtKind::Barrier) {
            return Vec::new();
        }
        let (
            Self {
                memory,
                turn: variable,
                end,
            },
            one,
        ) = (*self, kernel.exprs.constant(Scalar::U32, 1));
        let [(turn, index), (value, flag)] = [(); 2].map(|()| kernel.fresh_value(Scalar::U32));
        let read = StmtKind::Read {
            value: turn,
            variable,
        };
        if let StmtKind::Fault { .. } = kind {
            return vec![
                read,
                StmtKind::Atomic {
                    value,
                    op: AtomicOp::Or,
                    memory,
                    index,
                    operands: vec![one],
                },
            ];
        }
        vec![
            read,
            StmtKind::Load {
                value,
                memory,
                index,
            },
            when(
                kernel.exprs.binary(BinaryOp::Eq, flag, one),
                vec![StmtKind::Break(end).at(position)],
            ),
            StmtKind::Assign {
                variable,
                expr: kernel.exprs.binary(BinaryOp::Xor, index, one),
            },
        ]
    }
}
