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

/// Keeps the time for all of a kernel's expressions linear.
const MOST_FOLLOWED: usize = 256;

/// A driver may merge loads, so all from one memory count as one.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Origin {
    Leaf(ExprId),
    Memory(Handle<Memory>),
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

    /// What `root` starts from as its loops begin, and whether they may change it. `None` if that
    /// is too much to follow.
    pub fn origins(&self, root: ExprId) -> Option<(FxHashSet<Origin>, bool)> {
        let (exprs, mut pending) = (&self.kernel.exprs, vec![root]);
        let (mut seen, mut origins, mut changes) =
            (FxHashSet::default(), FxHashSet::default(), false);
        while let Some(expr) = pending.pop() {
            if seen.len() + pending.len() > MOST_FOLLOWED {
                return None;
            } else if !seen.insert(expr) {
                continue;
            }
            pending.extend(exprs[expr].operands());
            let Expr::Value(value) = exprs[expr] else {
                origins.extend(
                    matches!(exprs[expr], Expr::Input(_) | Expr::Id(_))
                        .then_some(Origin::Leaf(expr)),
                );
                continue;
            };
            let definition = self.definitions[value.index()].expect("a used value is defined");
            let earlier = match (definition, definition.access()) {
                (StmtKind::For { start, .. }, _) => std::slice::from_ref(start),
                (StmtKind::Read { variable, .. }, _) => &self.assigned[variable.index()],
                (_, Some((memory, _))) => {
                    origins.insert(Origin::Memory(memory));
                    &self.stored[memory.index()]
                }
                _ => {
                    origins.insert(Origin::Leaf(expr));
                    &[]
                }
            };
            changes |= !earlier.is_empty();
            pending.extend(earlier);
        }
        Some((origins, changes))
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
