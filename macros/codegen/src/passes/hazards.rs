//! Finds where untrustworthy data steers a kernel.

use std::collections::HashSet;

use super::jumps;
use crate::ir::{Expr, ExprId, Handle, Kernel, Memory, Space, StmtKind, Value, Variable, walk};

/// Whether garbage in a buffer could keep a loop going for ever, or nearly.
pub fn may_hang_on_garbage(kernel: &Kernel) -> bool {
    let (mut bounds, mut conditions, mut has_open_loop) = (Vec::new(), Vec::new(), false);
    walk(&kernel.body, &mut |stmt| match stmt.kind {
        StmtKind::Loop { .. } => has_open_loop = true,
        StmtKind::For { start, end, .. } => bounds.extend([start, end]),
        StmtKind::If { condition, .. } => conditions.push(condition),
        _ => {}
    });
    let flow = Flow::of(kernel);
    let mut sources = flow.sources(bounds);
    // A branch can choose what a variable holds, and a `break` can cut a long `for` short.
    if has_open_loop || sources.is_mutable || flow.leaves_a_for {
        sources.loads.extend(flow.sources(conditions).loads);
    }
    !sources.loads.is_empty()
}

/// For each value, whether it is loaded from a buffer that other work items may write, and an
/// access is only in bounds if all its uses see the same bits.
pub fn steering_loads(kernel: &Kernel) -> Vec<bool> {
    let (mut indices, mut conditions, mut has_check) = (Vec::new(), Vec::new(), false);
    walk(&kernel.body, &mut |stmt| match stmt.kind {
        StmtKind::If { condition, .. } => conditions.push(condition),
        StmtKind::Check { .. } => has_check = true,
        ref other => indices.extend(other.access().map(|(_, index)| index)),
    });
    let flow = Flow::of(kernel);
    let mut sources = flow.sources(indices);
    // A discriminant may guard a check in one place and the access in another.
    if has_check || sources.is_mutable {
        let loads = flow.sources(conditions).loads.into_iter();
        sources
            .loads
            .extend(loads.filter(|&(value, _)| !kernel.values[value].ty.is_float()));
    }
    let mut steering = vec![false; kernel.values.len()];
    for (value, memory) in sources.loads {
        steering[value.index()] = matches!(
            kernel.memories[memory].space,
            Space::Global { writable: true, .. }
        );
    }
    steering
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Node {
    Expr(ExprId),
    Variable(Handle<Variable>),
    Memory(Handle<Memory>),
}

/// What flows into each value, variable and private array.
struct Flow<'a> {
    kernel: &'a Kernel,
    definitions: Vec<Option<&'a StmtKind>>,
    assigned: Vec<Vec<ExprId>>,
    stored: Vec<Vec<ExprId>>,
    leaves_a_for: bool,
}

#[derive(Default)]
struct Sources {
    /// The loads from buffers.
    loads: Vec<(Handle<Value>, Handle<Memory>)>,
    /// Whether a variable or private array is among them.
    is_mutable: bool,
}

impl<'a> Flow<'a> {
    fn of(kernel: &'a Kernel) -> Self {
        let mut flow = Self {
            kernel,
            definitions: vec![None; kernel.values.len()],
            assigned: vec![Vec::new(); kernel.variables.len()],
            stored: vec![Vec::new(); kernel.memories.len()],
            leaves_a_for: false,
        };
        walk(&kernel.body, &mut |stmt| {
            for value in stmt.kind.defines() {
                flow.definitions[value.index()] = Some(&stmt.kind);
            }
            match stmt.kind {
                StmtKind::Assign { variable, expr } => flow.assigned[variable.index()].push(expr),
                StmtKind::Store {
                    memory,
                    index,
                    expr,
                } => {
                    flow.stored[memory.index()].extend([index, expr]);
                }
                StmtKind::For {
                    label, ref body, ..
                } => {
                    flow.leaves_a_for |= jumps::escapes(body, label);
                }
                _ => {}
            }
        });
        flow
    }

    fn sources(&self, roots: Vec<ExprId>) -> Sources {
        let mut sources = Sources::default();
        let mut seen = HashSet::new();
        let mut pending: Vec<_> = roots.into_iter().map(Node::Expr).collect();
        while let Some(node) = pending.pop() {
            if !seen.insert(node) {
                continue;
            }
            let written = match node {
                Node::Variable(variable) => &self.assigned[variable.index()],
                Node::Memory(memory) => &self.stored[memory.index()],
                Node::Expr(expr) => {
                    pending.extend(self.kernel.exprs[expr].operands().map(Node::Expr));
                    if let Expr::Value(value) = self.kernel.exprs[expr] {
                        self.follow(value, &mut pending, &mut sources);
                    }
                    continue;
                }
            };
            sources.is_mutable = true;
            pending.extend(written.iter().copied().map(Node::Expr));
        }
        sources
    }

    fn follow(&self, value: Handle<Value>, pending: &mut Vec<Node>, sources: &mut Sources) {
        let definition = self.definitions[value.index()].expect("a used value is defined");
        pending.extend(definition.uses().map(Node::Expr));
        if let StmtKind::Read { variable, .. } = *definition {
            pending.push(Node::Variable(variable));
        }
        if let Some((memory, _)) = definition.access() {
            match self.kernel.memories[memory].space {
                Space::Global { .. } => sources.loads.push((value, memory)),
                Space::Private { .. } => pending.push(Node::Memory(memory)),
                Space::Constant { .. } => {}
            }
        }
    }
}
