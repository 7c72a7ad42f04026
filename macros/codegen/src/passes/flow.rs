//! Follows expressions back through variables and private arrays to where their data comes from.

use rustc_hash::FxHashSet;

use crate::ir::{
    Expr, ExprId, Handle, Input, Kernel, Memory, Space, StmtKind, Value, Variable, walk,
};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Node {
    Expr(ExprId),
    Variable(Handle<Variable>),
    Memory(Handle<Memory>),
}

/// What flows into each value, variable and private array.
pub struct Flow<'a> {
    kernel: &'a Kernel,
    definitions: Vec<Option<&'a StmtKind>>,
    assigned: Vec<Vec<ExprId>>,
    stored: Vec<Vec<ExprId>>,
}

#[derive(Default)]
pub struct Sources {
    pub inputs: Vec<Handle<Input>>,
    /// The loads from buffers.
    pub loads: Vec<(Handle<Value>, Handle<Memory>)>,
    /// Whether a variable or private array is among them.
    pub is_mutable: bool,
}

impl<'a> Flow<'a> {
    pub fn of(kernel: &'a Kernel) -> Self {
        let mut flow = Self {
            kernel,
            definitions: vec![None; kernel.values.len()],
            assigned: vec![Vec::new(); kernel.variables.len()],
            stored: vec![Vec::new(); kernel.memories.len()],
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
                _ => {}
            }
        });
        flow
    }

    /// All that `roots` are computed from.
    pub fn sources(&self, roots: Vec<ExprId>) -> Sources {
        let mut sources = Sources::default();
        let mut seen = FxHashSet::default();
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
                    match self.kernel.exprs[expr] {
                        Expr::Value(value) => self.follow(value, &mut pending, &mut sources),
                        Expr::Input(input) => sources.inputs.push(input),
                        _ => {}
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
        let image = definition.texel().map(|(image, _)| image);
        if let Some(memory) = image.or(definition.access().map(|(memory, _)| memory)) {
            match self.kernel.memories[memory].space {
                Space::Global { .. } | Space::Image { .. } | Space::Local(_) => {
                    sources.loads.push((value, memory))
                }
                Space::Private { .. } => pending.push(Node::Memory(memory)),
                Space::Constant { .. } => {}
            }
        }
    }
}
