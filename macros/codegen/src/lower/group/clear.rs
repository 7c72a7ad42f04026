//! A group zeroes its local memory, which may hold what another launch left there.

use super::filled::is_filled_first;
use crate::Scalar;
use crate::ir::{
    BinaryOp, Block, ExprId, Geometry, Handle, Kernel, Memory, Position, Space, StmtKind,
};
use crate::lower::Lowerer;

/// The memory of a `#[local]` parameter.
pub struct Clearing {
    memory: Handle<Memory>,
    len: ExprId,
    /// The number of work items in a group, and a work item's place among them.
    items: ExprId,
    own: ExprId,
    /// The elements for each work item.
    rounds: ExprId,
    position: Position,
}

impl Lowerer {
    /// Has the local memory so far cleared where the kernel turns out to need that.
    pub(in crate::lower) fn clear_local_memory(&mut self) {
        let memories = self.kernel.memories.iter();
        let memories = Vec::from_iter(memories.filter_map(|(handle, memory)| match memory.space {
            Space::Local(size) => Some((handle, size)),
            _ => None,
        }));
        for (memory, size) in memories {
            self.synchronize();
            let (len, items) = (self.size_expr(size), self.geometry(Geometry::Items));
            let clearing = Clearing {
                memory,
                len,
                items,
                own: self.local_index(),
                rounds: self.divide_up(len, items),
                position: self.position,
            };
            self.groups.clearings.push(clearing);
        }
    }
}

/// Clears each memory that the group might read before it has written it.
pub fn clear_first(kernel: &mut Kernel, clearings: &[Clearing]) {
    let mut start = Block::new();
    for clearing in clearings {
        let len = kernel.exprs.bits(clearing.len);
        if !len.is_some_and(|len| is_filled_first(kernel, clearing.memory, len as usize)) {
            start.push(clear(kernel, clearing).at(clearing.position));
        }
    }
    start.extend(start.first().map(|it| StmtKind::Barrier.at(it.position)));
    kernel.body.splice(..0, start);
}

fn clear(kernel: &mut Kernel, clearing: &Clearing) -> StmtKind {
    let Clearing {
        memory, position, ..
    } = *clearing;
    let (label, (counter, round)) = (
        kernel.fresh_label("clear"),
        kernel.fresh_value(Scalar::USIZE),
    );
    let exprs = &mut kernel.exprs;
    let first = exprs.binary(BinaryOp::Mul, round, clearing.items);
    let index = exprs.binary(BinaryOp::Add, first, clearing.own);
    let store = StmtKind::Store {
        memory,
        index,
        expr: exprs.constant(kernel.memories[memory].ty, 0),
    };
    let guarded = StmtKind::If {
        condition: exprs.binary(BinaryOp::Lt, index, clearing.len),
        yes: vec![store.at(position)],
        no: Block::new(),
    };
    StmtKind::For {
        label,
        counter,
        start: exprs.usize(0),
        end: clearing.rounds,
        body: vec![guarded.at(position)],
    }
}
