//! The parts of expressions and statements, for code that treats all kinds alike.

use std::slice;

use super::{
    Block, Expr, ExprId, Handle, Kernel, Label, Memory, Position, Stmt, StmtKind, Value, Variable,
};
use crate::Scalar;

/// Calls `visit` on each statement in `block`, ahead of the statements inside it.
pub fn walk<'a>(block: &'a [Stmt], visit: &mut dyn FnMut(&'a Stmt)) {
    for stmt in block {
        visit(stmt);
        stmt.kind.blocks().for_each(|inner| walk(inner, visit));
    }
}

/// Like [`walk`], for changing statements.
pub fn walk_mut(block: &mut [Stmt], visit: &mut dyn FnMut(&mut Stmt)) {
    for stmt in block {
        visit(stmt);
        for inner in stmt.kind.blocks_mut() {
            walk_mut(inner, visit);
        }
    }
}

/// Some expressions. A chain of adaptors would be compiled anew for each of its many uses.
#[derive(Default)]
pub struct Operands<'a> {
    fixed: [Option<ExprId>; 3],
    listed: &'a [ExprId],
}

impl Iterator for Operands<'_> {
    type Item = ExprId;

    #[inline(never)]
    fn next(&mut self) -> Option<ExprId> {
        let fixed = self.fixed.iter_mut().find_map(Option::take);
        fixed.or_else(|| self.listed.split_off_first().copied())
    }
}

impl Expr {
    /// Its operands, in order.
    pub fn operands(&self) -> Operands<'_> {
        let (fixed, listed): (_, &[ExprId]) = match *self {
            Self::Unary(_, a) => ([Some(a), None, None], &[]),
            Self::Binary(_, a, b) => ([Some(a), Some(b), None], &[]),
            Self::Select(a, b, c) => ([Some(a), Some(b), Some(c)], &[]),
            Self::Call(_, ref arguments) => ([None; 3], arguments),
            _ => ([None; 3], &[]),
        };
        Operands { fixed, listed }
    }

    /// The same operation on other operands.
    pub fn map(&self, mut replace: impl FnMut(ExprId) -> ExprId) -> Self {
        match *self {
            Self::Unary(op, a) => Self::Unary(op, replace(a)),
            Self::Binary(op, a, b) => Self::Binary(op, replace(a), replace(b)),
            Self::Select(a, b, c) => Self::Select(replace(a), replace(b), replace(c)),
            Self::Call(name, _) => Self::Call(name, self.operands().map(replace).collect()),
            ref leaf => leaf.clone(),
        }
    }

    /// Whether it has no operands.
    pub fn is_leaf(&self) -> bool {
        self.operands().next().is_none()
    }
}

/// The expressions in a statement, borrowed as the statement is.
macro_rules! expressions {
    ($kind:expr) => {{
        use StmtKind::*;
        match $kind {
            Name { expr, .. } | Assign { expr, .. } => (Some(expr), None, None),
            Load { index, .. } | LoadRun { index, .. } => (Some(index), None, None),
            Store { index, expr, .. } => (Some(index), Some(expr), None),
            LoadTexel { at: exprs, .. } | StoreTexel { exprs, .. } => (None, None, Some(exprs)),
            StoreRun { index, exprs, .. } => (Some(index), None, Some(exprs)),
            Check {
                holds, arguments, ..
            } => (Some(holds), None, Some(arguments)),
            Print { arguments, .. } | Fault { arguments, .. } => (None, None, Some(arguments)),
            Shuffle { operands, .. } => (None, None, Some(operands)),
            Atomic {
                index, operands, ..
            } => (Some(index), None, Some(operands)),
            Barrier | Fence => (None, None, None),
            If { condition, .. } => (Some(condition), None, None),
            For { start, end, .. } => (Some(start), Some(end), None),
            Read { .. } | Scope { .. } | Loop { .. } | Break(_) | Continue(_) => (None, None, None),
        }
    }};
}

impl StmtKind {
    /// The expressions that it uses itself, which leaves out the one in a `Name`.
    pub fn uses(&self) -> Operands<'_> {
        match (self, expressions!(self)) {
            (Self::Name { .. }, _) => Operands::default(),
            (_, (first, second, listed)) => Operands {
                fixed: [first.copied(), second.copied(), None],
                listed: listed.map_or(&[], |it| &it[..]),
            },
        }
    }

    /// The expressions that it holds itself, the one in a `Name` too.
    pub fn exprs_mut(&mut self) -> impl Iterator<Item = &mut ExprId> {
        let (first, second, listed) = expressions!(self);
        let listed = listed.map_or(&mut [][..], |it| &mut it[..]);
        first.into_iter().chain(second).chain(listed)
    }

    /// The values that it defines.
    pub fn defines(&self) -> &[Handle<Value>] {
        match self {
            Self::Read { value, .. }
            | Self::Load { value, .. }
            | Self::Shuffle { value, .. }
            | Self::Atomic { value, .. } => slice::from_ref(value),
            Self::For { counter, .. } => slice::from_ref(counter),
            Self::LoadRun { values, .. } | Self::LoadTexel { values, .. } => values,
            _ => &[],
        }
    }

    /// Like [`defines`](Self::defines), for renaming them.
    pub fn defines_mut(&mut self) -> &mut [Handle<Value>] {
        match self {
            Self::Read { value, .. }
            | Self::Load { value, .. }
            | Self::Shuffle { value, .. }
            | Self::Atomic { value, .. }
            | Self::For { counter: value, .. } => slice::from_mut(value),
            Self::LoadRun { values, .. } | Self::LoadTexel { values, .. } => values,
            _ => &mut [],
        }
    }

    /// The memory that it loads from or stores to, and the index.
    pub fn access(&self) -> Option<(Handle<Memory>, ExprId)> {
        match *self {
            Self::Load { memory, index, .. }
            | Self::Store { memory, index, .. }
            | Self::Atomic { memory, index, .. }
            | Self::LoadRun { memory, index, .. }
            | Self::StoreRun { memory, index, .. } => Some((memory, index)),
            _ => None,
        }
    }

    /// The image that it reads or writes, and the coordinates.
    pub fn texel(&self) -> Option<(Handle<Memory>, &[ExprId])> {
        match self {
            Self::LoadTexel { memory, at, .. } => Some((*memory, at)),
            Self::StoreTexel { memory, exprs } => Some((*memory, &exprs[..exprs.len() - 4])),
            _ => None,
        }
    }

    /// The blocks directly inside this statement.
    pub fn blocks(&self) -> impl Iterator<Item = &Block> {
        let blocks = match self {
            Self::If { yes, no, .. } => [Some(yes), Some(no)],
            Self::Scope { body, .. } | Self::Loop { body, .. } | Self::For { body, .. } => {
                [Some(body), None]
            }
            _ => [None, None],
        };
        blocks.into_iter().flatten()
    }

    /// The label of a scope or a loop.
    pub fn label(&self) -> Option<Handle<Label>> {
        match *self {
            Self::Scope { label, .. } | Self::Loop { label, .. } | Self::For { label, .. } => {
                Some(label)
            }
            _ => None,
        }
    }

    /// Whether it only reads or assigns a variable, or names something.
    pub fn only_moves(&self) -> bool {
        matches!(
            self,
            Self::Read { .. } | Self::Assign { .. } | Self::Name { .. }
        )
    }

    /// Whether it is an `If` or a `Scope`, after which paths meet.
    pub fn is_branch(&self) -> bool {
        matches!(self, Self::If { .. } | Self::Scope { .. })
    }

    /// Whether it is a `Loop` or a `For`.
    pub fn is_loop(&self) -> bool {
        matches!(self, Self::Loop { .. } | Self::For { .. })
    }

    /// The statement that does this, for the Rust code at `position`.
    pub fn at(self, position: Position) -> Stmt {
        Stmt {
            kind: self,
            position,
        }
    }
}

impl Kernel {
    /// The expression that stands for `value`.
    pub fn value_expr(&mut self, value: Handle<Value>) -> ExprId {
        self.exprs.add(Expr::Value(value), self.values[value].ty)
    }

    /// A value for a statement to define, and the expression that stands for it.
    #[inline(never)]
    pub fn fresh_value(&mut self, ty: Scalar) -> (Handle<Value>, ExprId) {
        let value = self.values.add(Value { ty });
        (value, self.value_expr(value))
    }

    /// A new label.
    #[inline(never)]
    pub fn fresh_label(&mut self, name: &str) -> Handle<Label> {
        self.labels.add(Label { name: name.into() })
    }

    /// A new variable.
    pub fn fresh_variable(&mut self, name: &str, ty: Scalar) -> Handle<Variable> {
        let name = name.into();
        self.variables.add(Variable { name, ty })
    }
}
