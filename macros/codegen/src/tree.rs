//! A function's syntax, as the macros hand it to the compiler: names are resolved, sugar is gone,
//! and what only rustc knows is left to numbered facts. It travels as one byte string.

#![allow(missing_docs)]

use std::rc::Rc;

use nanoserde::{DeBin, DeBinErr, SerBin};

use crate::Scalar;

/// The place of a fact in its function's list.
pub type FactId = u32;
/// The place of a variable in [`Function::locals`].
pub type LocalId = u32;
/// Sets apart a function's loops, labelled blocks and bodies.
pub type LabelId = u32;

#[derive(Clone, Debug, SerBin, DeBin)]
pub struct Function {
    pub name: String,
    pub receiver: Receiver,
    /// A built-in, which takes its position and its overflow checks from its caller.
    pub is_builtin: bool,
    /// Whether its panics are at its caller's position, as those of built-ins are.
    pub tracks_caller: bool,
    /// The variables of the function and of its closures.
    pub locals: Vec<Local>,
    /// The loops under `#[unroll]`, each with its count or 0.
    pub unrolled: Vec<(LabelId, u32)>,
    pub body: Body,
}

impl Function {
    pub fn encode(&self) -> Vec<u8> {
        self.serialize_bin()
    }

    pub fn decode(bytes: &[u8]) -> Option<Self> {
        Self::deserialize_bin(bytes).ok()
    }
}

/// A part of the tree that lowering holds on to.
#[derive(Clone, Debug)]
pub struct Shared<T>(pub Rc<T>);

impl<T: SerBin> SerBin for Shared<T> {
    fn ser_bin(&self, output: &mut Vec<u8>) {
        self.0.ser_bin(output);
    }
}

impl<T: DeBin> DeBin for Shared<T> {
    fn de_bin(offset: &mut usize, bytes: &[u8]) -> Result<Self, DeBinErr> {
        T::de_bin(offset, bytes).map(|it| Self(Rc::new(it)))
    }
}

/// How a method call passes what stands before the dot.
#[derive(Clone, Copy, Debug, PartialEq, SerBin, DeBin)]
pub enum Receiver {
    Value,
    Shared,
    Mutable,
    /// `&mut self` that is only iterated over, so a temporary may be passed by value.
    Drained,
}

#[derive(Clone, Debug, SerBin, DeBin)]
pub struct Local {
    pub name: String,
    pub is_mutable: bool,
}

/// What a function and a closure have in common.
#[derive(Clone, Debug, SerBin, DeBin)]
pub struct Body {
    pub parameters: Vec<Parameter>,
    /// The type that the result is coerced to.
    pub result: Option<FactId>,
    /// What `return` breaks out of.
    pub label: LabelId,
    pub expr: Expr,
}

#[derive(Clone, Debug, SerBin, DeBin)]
pub struct Parameter {
    pub pattern: Pattern,
    /// The type that the argument is coerced to.
    pub ty: Option<FactId>,
    /// Whether the type is written `&mut`.
    pub is_writable: bool,
}

#[derive(Clone, Debug, SerBin, DeBin)]
pub struct Expr {
    pub kind: Box<ExprKind>,
    /// Where Rust would report a panic of this expression.
    /// 0 in the text of a macro.
    pub line: u32,
    pub column: u32,
}

/// An operator's `FactId` names its implementation. It is absent where the operands are
/// primitives for certain.
#[derive(Clone, Debug, SerBin, DeBin)]
pub enum ExprKind {
    Literal(Literal, LiteralType),
    /// The message of an `expect`.
    Text(String),
    Local(LocalId),
    Constant(FactId),
    Tuple(Vec<Expr>),
    Array(Vec<Expr>),
    /// The element and the array's type.
    Repeat(Expr, FactId),
    Construct(Construct),
    Range(Option<Expr>, Option<Expr>, bool),
    Field(Expr, String),
    Index(Expr, Expr, Indexer),
    Deref(Expr),
    Borrow(Expr, bool),
    Neg(Expr, Option<FactId>),
    Not(Expr, Option<FactId>),
    Binary(Operator, Expr, Expr, Option<FactId>),
    And(Expr, Expr),
    Or(Expr, Expr),
    Assign(Expr, Expr),
    /// `+=` and its like. The second fact is a `bool`: whether the left side is evaluated first
    /// although the operator is a primitive one, as it is on a type parameter.
    Update(Operator, Expr, Expr, Option<FactId>, Option<FactId>),
    Cast(Expr, Scalar),
    /// `as` or an implicit coercion, to the type in a fact.
    Convert(Expr, FactId),
    Call(FactId, Vec<Expr>),
    /// The first argument is the receiver, before any borrow or dereference is added.
    MethodCall(FactId, Vec<Expr>),
    ClosureCall(Expr, Vec<Expr>),
    /// The variables are those that a `move` closure copies.
    Closure(Shared<Body>, Vec<LocalId>),
    Block(Vec<Stmt>, Option<Expr>),
    Labelled(LabelId, Expr),
    If(Expr, Expr, Option<Expr>),
    /// Only in a condition.
    Let(Pattern, Expr),
    Match(Expr, Vec<Arm>),
    Loop(LabelId, Expr),
    For(LabelId, Pattern, Expr, Expr),
    Break(LabelId, Option<Expr>),
    Continue(LabelId),
    Try(Try),
    Report(Report),
    /// An operation of the compiler's own, which only built-ins use, and its result's type.
    Intrinsic(String, Vec<Expr>, Option<FactId>),
    /// The same for a function of OpenCL C.
    OpenCl(String, Vec<Expr>, Option<FactId>),
}

#[derive(Clone, Debug, SerBin, DeBin)]
pub struct Literal {
    pub is_negative: bool,
    /// In decimal, so that a float is rounded once, to its own type.
    pub digits: String,
}

#[derive(Clone, Copy, Debug, SerBin, DeBin)]
pub enum LiteralType {
    Known(Scalar),
    Fact(FactId),
    /// That of the other operand.
    Sibling,
}

#[derive(Clone, Copy, Debug, SerBin, DeBin)]
pub enum Indexer {
    /// An array or slice and a `usize`.
    Primitive,
    Shared(FactId),
    Mutable(FactId),
}

#[derive(Clone, Copy, Debug, PartialEq, SerBin, DeBin)]
pub enum Operator {
    Add,
    Sub,
    Mul,
    Div,
    Rem,
    BitAnd,
    BitOr,
    BitXor,
    Shl,
    Shr,
    Eq,
    Ne,
    Lt,
    Le,
    Gt,
    Ge,
}

impl Operator {
    pub fn is_comparison(self) -> bool {
        use Operator::*;
        matches!(self, Eq | Ne | Lt | Le | Gt | Ge)
    }

    pub fn is_shift(self) -> bool {
        matches!(self, Self::Shl | Self::Shr)
    }
}

/// A struct or a variant, in any of its syntaxes.
#[derive(Clone, Debug, SerBin, DeBin)]
pub struct Construct {
    pub ty: FactId,
    /// The last word of the path, which for an enum is the variant.
    pub name: String,
    pub fields: Vec<(String, Expr)>,
    pub rest: Option<Expr>,
}

#[derive(Clone, Debug, SerBin, DeBin)]
pub struct Arm {
    pub pattern: Pattern,
    pub guard: Option<Expr>,
    pub body: Expr,
}

/// `operand?`.
#[derive(Clone, Debug, SerBin, DeBin)]
pub struct Try {
    pub operand: Expr,
    /// The body that it returns from, and that body's type.
    pub label: LabelId,
    pub result: FactId,
    /// The operator that converts an error.
    pub convert: FactId,
}

/// A panic, or a line of output.
#[derive(Clone, Debug, SerBin, DeBin)]
pub struct Report {
    pub is_panic: bool,
    /// A text that goes first.
    pub prefix: Option<Expr>,
    pub format: FactId,
    pub arguments: Vec<Expr>,
}

#[derive(Clone, Debug, SerBin, DeBin)]
pub enum Stmt {
    /// The pattern, the value and the `else` block.
    Let(Pattern, Expr, Option<Expr>),
    /// Variables that are assigned later, and the type of a single one.
    Declare(Vec<LocalId>, Option<FactId>),
    Expr(Expr),
}

#[derive(Clone, Debug, SerBin, DeBin)]
pub enum Pattern {
    Any,
    Bind(LocalId, Binding, Box<Pattern>),
    /// A literal or a constant.
    Equal(Expr),
    Range(Option<Expr>, Option<Expr>, bool),
    Deref(Box<Pattern>),
    /// The alternatives, and the variables that each binds.
    Or(Vec<Pattern>, Vec<LocalId>),
    /// A tuple, struct or variant, with the last word of its path.
    Fields(String, Vec<(Member, Pattern)>),
    /// The patterns before `..`, that of `..` itself, and those after it.
    Slice(Vec<Pattern>, Option<Box<Pattern>>, Vec<Pattern>),
}

#[derive(Clone, Copy, Debug, PartialEq, SerBin, DeBin)]
pub enum Binding {
    /// By reference if the pattern has looked through one, else by value.
    Default,
    Value,
    Shared,
    Mutable,
}

#[derive(Clone, Debug, SerBin, DeBin)]
pub enum Member {
    /// A name or an index.
    Named(String),
    /// A field after `..`: 1 is the last.
    FromEnd(u32),
}
