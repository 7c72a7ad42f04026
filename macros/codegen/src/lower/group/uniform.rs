//! Finds what is the same for all work items of a group, and refuses a barrier that only some of
//! them may reach.
//!
//! The analysis is conservative. A variable varies everywhere if it varies anywhere, and so does
//! all that is loaded from memory that work items can write.

use std::collections::{HashMap, HashSet};

use crate::Error;
use crate::ir::{
    Expr, ExprId, Handle, Kernel, Label, Memory, Position, Space, Stmt, StmtKind, UnaryOp,
};

/// For each statement, in the order of [`crate::ir::walk`], whether every work item of a group runs
/// it alike, with no effect outside the item. `known` and `scratch` do not vary.
pub fn analyse(
    kernel: &Kernel,
    known: &HashSet<ExprId>,
    scratch: &HashSet<Handle<Memory>>,
) -> Result<Vec<bool>, Error> {
    let mut analysis = Analysis {
        kernel,
        known,
        scratch,
        values: vec![false; kernel.values.len()],
        variables: vec![false; kernel.variables.len()],
        memories: vec![false; kernel.memories.len()],
        loops: HashMap::new(),
        exprs: Vec::new(),
        is_uniform: Vec::new(),
        has_changed: true,
        refused: None,
    };
    while std::mem::take(&mut analysis.has_changed) {
        (analysis.exprs, analysis.is_uniform) = (vec![None; kernel.exprs.len()], Vec::new());
        analysis.block(&kernel.body, None);
    }
    match analysis.refused {
        None => Ok(analysis.is_uniform),
        Some([position, barrier]) => Err(Error::Untranslatable {
            position,
            reason: format!(
                "this can go different ways for the work items of a group, so some could miss the \
                 barrier or collective at {barrier}; let all reach that, and keep only the work \
                 before and after it under the condition"
            ),
        }),
    }
}

/// A jump that some work items take and others do not: its label, whether it is a `Continue`, and
/// the condition that is to blame.
type Jump = (Handle<Label>, bool, Position);

/// `true` means that something varies.
struct Analysis<'a> {
    kernel: &'a Kernel,
    known: &'a HashSet<ExprId>,
    scratch: &'a HashSet<Handle<Memory>>,
    values: Vec<bool>,
    variables: Vec<bool>,
    memories: Vec<bool>,
    /// The loops that work items may leave after different numbers of trips, and why.
    loops: HashMap<Handle<Label>, Position>,
    exprs: Vec<Option<bool>>,
    is_uniform: Vec<bool>,
    has_changed: bool,
    /// A condition, and the barrier under it.
    refused: Option<[Position; 2]>,
}

/// Returns whether `flag` is set.
fn raise(flag: &mut bool, varies: bool, has_changed: &mut bool) -> bool {
    *has_changed |= varies && !*flag;
    *flag |= varies;
    *flag
}

impl Analysis<'_> {
    fn varies(&mut self, id: ExprId) -> bool {
        if let Some(known) = self.exprs[id.index()] {
            return known;
        }
        let kernel = self.kernel;
        let varies = match &kernel.exprs[id] {
            _ if self.known.contains(&id) => false,
            &Expr::Id(axis) => kernel.grouping.size.is_none_or(|size| size[axis] > 1),
            Expr::Unary(UnaryOp::LocalId(_), _) => true,
            Expr::Value(value) => self.values[value.index()],
            other => other.operands().any(|operand| self.varies(operand)),
        };
        self.exprs[id.index()] = Some(varies);
        varies
    }

    /// `cause` is why not all work items may get here, if so.
    fn block(&mut self, block: &[Stmt], cause: Option<Position>) -> Vec<Jump> {
        let mut jumps: Vec<Jump> = Vec::new();
        for stmt in block {
            let more = self.stmt(stmt, cause.or(jumps.first().map(|it| it.2)));
            jumps.extend(more);
        }
        jumps
    }

    fn stmt(&mut self, stmt: &Stmt, outer: Option<Position>) -> Vec<Jump> {
        let site = self.is_uniform.len();
        self.is_uniform.push(false);
        let uses_vary = stmt.kind.uses().any(|expr| self.varies(expr));
        let own_loop = stmt
            .kind
            .label()
            .and_then(|label| self.loops.get(&label).copied());
        let cause = outer.or(own_loop).or(uses_vary.then_some(stmt.position));
        let varies = self.effect_varies(stmt, outer, cause.is_some());
        for value in stmt.kind.defines() {
            self.values[value.index()] |= varies;
        }
        self.is_uniform[site] = !varies;

        let mut jumps = match (&stmt.kind, cause) {
            (&StmtKind::Break(label), Some(cause)) => vec![(label, false, cause)],
            (&StmtKind::Continue(label), Some(cause)) => vec![(label, true, cause)],
            (kind, _) => kind
                .blocks()
                .flat_map(|inner| self.block(inner, cause))
                .collect(),
        };
        if let Some(label) = stmt.kind.label() {
            jumps.retain(|jump| (jump.0, jump.1) != (label, true));
            if let (true, None, Some(jump)) = (stmt.kind.is_loop(), own_loop, jumps.first()) {
                self.loops.insert(label, jump.2);
                self.has_changed = true;
            }
            jumps.retain(|jump| jump.0 != label);
        }
        jumps
    }

    /// `varies` is about the statement's operands and whether it runs, `outer` about the latter.
    fn effect_varies(&mut self, stmt: &Stmt, outer: Option<Position>, varies: bool) -> bool {
        let has_changed = &mut self.has_changed;
        match stmt.kind {
            StmtKind::Read { variable, .. } => varies || self.variables[variable.index()],
            StmtKind::Assign { variable, .. } => {
                raise(&mut self.variables[variable.index()], varies, has_changed)
            }
            StmtKind::Load { memory, .. } => {
                varies
                    || match self.kernel.memories[memory].space {
                        Space::Global { writable, .. } => writable,
                        Space::Local(_) => !self.scratch.contains(&memory),
                        _ => self.memories[memory.index()],
                    }
            }
            StmtKind::Store { memory, .. } => match self.kernel.memories[memory].space {
                Space::Private { .. } => {
                    raise(&mut self.memories[memory.index()], varies, has_changed)
                }
                _ => true,
            },
            StmtKind::Barrier | StmtKind::Shuffle { .. } => {
                self.refused = self.refused.or(outer.map(|cause| [cause, stmt.position]));
                true
            }
            StmtKind::Name { expr, .. } => varies || self.varies(expr),
            StmtKind::Check { .. }
            | StmtKind::If { .. }
            | StmtKind::Scope { .. }
            | StmtKind::Loop { .. }
            | StmtKind::For { .. }
            | StmtKind::Break(_)
            | StmtKind::Continue(_) => varies,
            _ => true,
        }
    }
}
