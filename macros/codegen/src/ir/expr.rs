use std::hash::BuildHasher;
use std::ops::Index;

use rustc_hash::FxBuildHasher;

use super::{Arena, Handle, Input, Value, fold};
use crate::Scalar;

/// An expression in [`Exprs`]. Its operands always have smaller handles.
pub type ExprId = Handle<Expr>;

/// A pure scalar expression. [`Exprs::ty`] gives its type.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Expr {
    /// The bits of a constant.
    Constant(u64),
    /// A scalar that the launch supplies.
    Input(Handle<Input>),
    /// The work item's `usize` coordinate on an axis, the launch's offset included.
    Id(usize),
    /// What a statement defined.
    Value(Handle<Value>),
    /// An operation on one operand.
    Unary(UnaryOp, ExprId),
    /// An operation on two operands of one type.
    Binary(BinaryOp, ExprId, ExprId),
    /// The second operand if the first is true, else the third.
    Select(ExprId, ExprId, ExprId),
    /// The pure OpenCL C built-in of this name, in the overload that the operands' types select,
    /// with its result converted to the expression's type as C does. `sqrt` and `fma` round
    /// correctly.
    Call(&'static str, Box<[ExprId]>),
}

/// An operation on one operand.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum UnaryOp {
    /// Negation, wrapping for integers.
    Neg,
    /// Rust's `!` on an integer or `bool`.
    Not,
    /// Rust's `as`, to the expression's type. Never to `bool`.
    Cast,
    /// The same bits as the expression's type, between a float and an integer of one size.
    Bitcast,
    /// The `f32` that the half-precision bits in a `u16` stand for.
    FromHalf,
    /// The `u16` bits of an `f32` rounded to the nearest half-precision number, ties to even.
    ToHalf,
    /// The work item's coordinate in its group on this axis. The operand is the group's extent there.
    LocalId(u8),
}

/// An operation on two operands of one type. Integers wrap, and floats round as Rust's do.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs)]
pub enum BinaryOp {
    Add,
    Sub,
    Mul,
    Div,
    /// Rust's `%`, on floats too.
    Rem,
    /// Bitwise, on `bool` too, as are `Or` and `Xor`.
    And,
    Or,
    Xor,
    /// Rust's `wrapping_shl`: the amount is taken modulo the type's width.
    Shl,
    /// Rust's `wrapping_shr`.
    Shr,
    /// On integers only, as is `Max`.
    Min,
    Max,
    Eq,
    Ne,
    Lt,
    Le,
    Gt,
    Ge,
    /// Whether the true sum is outside the integer type.
    AddOverflows,
    SubOverflows,
    MulOverflows,
}

impl BinaryOp {
    /// Whether the result is a `bool`, whatever the operands are.
    pub fn is_test(self) -> bool {
        use BinaryOp::*;
        matches!(
            self,
            Eq | Ne | Lt | Le | Gt | Ge | AddOverflows | SubOverflows | MulOverflows
        )
    }

    /// The comparison that holds for two integers if and only if this one does not.
    pub fn negated(self) -> Option<Self> {
        use BinaryOp::*;
        let pairs = [(Eq, Ne), (Ne, Eq), (Lt, Ge), (Ge, Lt), (Le, Gt), (Gt, Le)];
        pairs.iter().find(|pair| pair.0 == self).map(|pair| pair.1)
    }
}

/// A kernel's expressions, each stored once. Adding one folds what is constant.
#[derive(Clone, Debug, Default)]
pub struct Exprs {
    nodes: Arena<Expr>,
    types: Vec<Scalar>,
    /// A hash table of the nodes, at most half full. `std`'s would hold a copy of each, and so take
    /// ten times the memory, whose first use is much of a translation's time.
    table: Vec<ExprId>,
}

impl Exprs {
    /// The handle of `expr`, or of something simpler that always has the same bits.
    #[inline(never)]
    pub fn add(&mut self, expr: Expr, ty: Scalar) -> ExprId {
        if let Some(simpler) = fold::simplify(self, &expr, ty) {
            return simpler;
        }
        if 2 * self.len() >= self.table.len() {
            self.table = vec![ExprId::NONE; (2 * self.table.len()).max(256)];
            for (id, node) in self.nodes.iter() {
                let place = self.place(node, self.ty(id));
                self.table[place] = id;
            }
        }
        let place = self.place(&expr, ty);
        if self.table[place] == ExprId::NONE {
            self.types.push(ty);
            self.table[place] = self.nodes.add(expr);
        }
        self.table[place]
    }

    /// The handle of `expr`, if it has been added in this very form.
    pub fn find(&self, expr: &Expr, ty: Scalar) -> Option<ExprId> {
        let found = (!self.is_empty()).then(|| self.table[self.place(expr, ty)]);
        found.filter(|&it| it != ExprId::NONE)
    }

    /// Where the table has `expr`, or would.
    fn place(&self, expr: &Expr, ty: Scalar) -> usize {
        let mut place = FxBuildHasher.hash_one((expr, ty)) as usize;
        loop {
            place &= self.table.len() - 1;
            let id = self.table[place];
            if id == ExprId::NONE || self[id] == *expr && self.ty(id) == ty {
                return place;
            }
            place += 1;
        }
    }

    /// The type of `expr`.
    pub fn ty(&self, expr: ExprId) -> Scalar {
        self.types[expr.index()]
    }

    /// The number of expressions.
    pub fn len(&self) -> usize {
        self.nodes.len()
    }

    /// Whether there are no expressions.
    pub fn is_empty(&self) -> bool {
        self.nodes.is_empty()
    }

    /// The bits of `expr`, if it is a constant.
    pub fn bits(&self, expr: ExprId) -> Option<u64> {
        match self[expr] {
            Expr::Constant(bits) => Some(bits),
            _ => None,
        }
    }

    /// The value of `expr`, if it is a constant integer or `bool`.
    pub fn value(&self, expr: ExprId) -> Option<i128> {
        let ty = self.ty(expr);
        Some(ty.value(self.bits(expr)?)).filter(|_| !ty.is_float())
    }

    /// The constant with these bits.
    #[inline(never)]
    pub fn constant(&mut self, ty: Scalar, bits: u64) -> ExprId {
        self.add(Expr::Constant(bits), ty)
    }

    /// The integer constant `value`, wrapped to `ty`.
    #[inline(never)]
    pub fn integer(&mut self, ty: Scalar, value: i128) -> ExprId {
        self.constant(ty, ty.wrap(value))
    }

    /// A `usize` constant.
    #[inline(never)]
    pub fn usize(&mut self, value: usize) -> ExprId {
        self.constant(Scalar::USIZE, value as u64)
    }

    /// A `bool` constant.
    #[inline(never)]
    pub fn bool(&mut self, value: bool) -> ExprId {
        self.constant(Scalar::Bool, value.into())
    }

    /// `!operand`.
    #[inline(never)]
    pub fn not(&mut self, operand: ExprId) -> ExprId {
        self.add(Expr::Unary(UnaryOp::Not, operand), self.ty(operand))
    }

    /// `operand as ty`.
    #[inline(never)]
    pub fn cast(&mut self, operand: ExprId, ty: Scalar) -> ExprId {
        self.add(Expr::Unary(UnaryOp::Cast, operand), ty)
    }

    /// `left op right`.
    #[inline(never)]
    pub fn binary(&mut self, op: BinaryOp, left: ExprId, right: ExprId) -> ExprId {
        debug_assert_eq!(self.ty(left), self.ty(right), "operands of {op:?}");
        let ty = if op.is_test() {
            Scalar::Bool
        } else {
            self.ty(left)
        };
        self.add(Expr::Binary(op, left, right), ty)
    }

    /// `left op right`, for an integer constant `right`.
    #[inline(never)]
    pub fn with(&mut self, op: BinaryOp, left: ExprId, right: i128) -> ExprId {
        let right = self.integer(self.ty(left), right);
        self.binary(op, left, right)
    }

    /// `expr + offset`, as a difference if that is negative.
    pub fn plus(&mut self, expr: ExprId, offset: i128) -> ExprId {
        let op = if offset < 0 {
            BinaryOp::Sub
        } else {
            BinaryOp::Add
        };
        self.with(op, expr, offset.abs())
    }

    /// The number of integers in `start..end`, in the unsigned type of their size.
    pub fn distance(&mut self, start: ExprId, end: ExprId) -> ExprId {
        let end = self.binary(BinaryOp::Max, end, start);
        let count = self.binary(BinaryOp::Sub, end, start);
        self.cast(count, self.ty(start).unsigned())
    }

    /// `if condition { yes } else { no }`.
    #[inline(never)]
    pub fn select(&mut self, condition: ExprId, yes: ExprId, no: ExprId) -> ExprId {
        debug_assert_eq!(self.ty(yes), self.ty(no), "branches of a select");
        self.add(Expr::Select(condition, yes, no), self.ty(yes))
    }
}

impl Index<ExprId> for Exprs {
    type Output = Expr;

    fn index(&self, expr: ExprId) -> &Expr {
        &self.nodes[expr]
    }
}
