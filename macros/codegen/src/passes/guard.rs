//! Puts statements under a condition, for passes that make some work items skip them.

use crate::ir::{Block, ExprId, Handle, Kernel, Label, Position, Stmt, StmtKind, Value};

/// `if condition { label: { body } }`. What `body` defines is defined again after it, as
/// `forward` allows, and is garbage where `body` did not run to its end.
pub fn guarded(
    kernel: &mut Kernel,
    condition: ExprId,
    label: Handle<Label>,
    mut body: Block,
) -> Block {
    let position = body
        .first()
        .map_or(Position::default(), |stmt| stmt.position);
    let outliving = body.iter().filter(|stmt| !stmt.kind.is_loop());
    let values = Vec::from_iter(outliving.flat_map(|stmt| stmt.kind.defines().to_vec()));
    let mut after = Block::new();
    for value in values {
        let (variable, expr) = (
            kernel.fresh_variable("kept", kernel.values[value].ty),
            kernel.value_expr(value),
        );
        body.push(StmtKind::Assign { variable, expr }.at(position));
        after.push(StmtKind::Read { value, variable }.at(position));
    }
    let yes = vec![StmtKind::Scope { label, body }.at(position)];
    after.insert(0, when(condition, yes).at(position));
    after
}

/// An `If` without an `else`.
pub fn when(condition: ExprId, yes: Block) -> StmtKind {
    StmtKind::If {
        condition,
        yes,
        no: Block::new(),
    }
}

/// Makes `stmt`, if it is a `Check`, one that reports its failure and then runs `afterwards`.
pub fn go_on_after_failure(kernel: &mut Kernel, stmt: &mut Stmt, afterwards: &[StmtKind]) {
    if let StmtKind::Check {
        holds,
        report,
        ref mut arguments,
    } = stmt.kind
    {
        let fault = StmtKind::Fault {
            report,
            arguments: std::mem::take(arguments),
        };
        let yes = [fault].into_iter().chain(afterwards.iter().cloned());
        stmt.kind = when(
            kernel.exprs.not(holds),
            yes.map(|kind| kind.at(stmt.position)).collect(),
        );
    }
}

/// Statements that define `value` as `expr`, which `forward` removes.
pub fn define(
    kernel: &mut Kernel,
    value: Handle<Value>,
    expr: ExprId,
    position: Position,
) -> [Stmt; 2] {
    let variable = kernel.fresh_variable("same", kernel.values[value].ty);
    let kinds = [
        StmtKind::Assign { variable, expr },
        StmtKind::Read { value, variable },
    ];
    kinds.map(|kind| kind.at(position))
}
