//! The typed IR that the passes rewrite and the printer prints.
//!
//! A [`Kernel`] is what one work item does. Every call is inlined and every struct, enum and
//! reference is taken apart, so only scalars, variables and flat memories remain.
//!
//! # Evaluation rules
//!
//! - An [`Expr`] is pure. It depends on constants, inputs, the work item's id and [`Value`]s, none
//!   of which change, so equal expressions share one handle and have no place in the program: one
//!   may be evaluated wherever its values are in scope.
//! - No expression traps. Integer `Div` and `Rem` wrap for `MIN / -1`, and give some number for a
//!   zero divisor.
//! - Statements run in order and hold every effect. A [`Value`] is defined by exactly one statement
//!   and is in scope from there to the end of that statement's block.
//! - A [`Variable`] and a private [`Memory`] live for the whole kernel and start undefined.
//! - A load or store is in bounds, given the checks and branches ahead of it.
//! - Distinct memories never overlap.
//! - All work items of a group reach each `Barrier` and `Shuffle`, or none does.

mod arena;
mod expr;
mod fold;
mod fold_float;
mod group;
mod image;
mod number;
mod stmt;
mod visit;

use std::fmt;
use std::sync::Arc;

pub use arena::{Arena, Handle};
pub use expr::{BinaryOp, Expr, ExprId, Exprs, UnaryOp};
pub(crate) use fold::evaluate;
pub use group::{AtomicOp, Geometry, Grouping, LocalSize, SUB_GROUP};
pub use image::{Address, ImageType, Sampler};
pub use stmt::{Block, Stmt, StmtKind};
pub use visit::{Operands, walk, walk_mut};

use crate::Scalar;
use crate::sorted::SortedMap;

/// One instantiation of a `#[kernel]` function.
#[derive(Clone, Debug, Default)]
pub struct Kernel {
    /// The Rust function's name.
    pub name: String,
    /// The number of axes of the grid, from 1 to 3.
    pub dimensions: usize,
    /// Whether floats may be relaxed.
    pub fast_math: bool,
    /// What it needs of its work groups.
    pub grouping: Grouping,
    /// The loops that the user wants unrolled, and how many times, or 0 for wholly.
    pub unrolled: SortedMap<Handle<Label>, u32>,
    /// Whether each buffer comes with the byte at which its elements start.
    pub takes_starts: bool,
    /// The scalars that a launch supplies, in parameter order: the flattened scalars of a
    /// by-value parameter, and the extents of a buffer.
    pub inputs: Arena<Input>,
    /// Buffers, private arrays and constant tables.
    pub memories: Arena<Memory>,
    /// Mutable scalars.
    pub variables: Arena<Variable>,
    /// Immutable scalars that statements define.
    pub values: Arena<Value>,
    /// Targets of `Break` and `Continue`.
    pub labels: Arena<Label>,
    /// What checks and prints report.
    pub reports: Arena<Report>,
    /// All expressions.
    pub exprs: Exprs,
    /// The statements.
    pub body: Block,
}

/// A scalar that is the same for all work items of a launch.
#[derive(Clone, Debug)]
pub struct Input {
    /// A name for the C source. Like every name here, it is any text and need not be unique.
    pub name: String,
    /// Its type.
    pub ty: Scalar,
}

/// A mutable scalar.
#[derive(Clone, Debug)]
pub struct Variable {
    /// The user's name for it, or a word for its purpose.
    pub name: String,
    /// Its type.
    pub ty: Scalar,
}

/// The result of a load or of reading a variable, or a loop's counter.
#[derive(Clone, Debug)]
pub struct Value {
    /// Its type.
    pub ty: Scalar,
}

/// Names a loop or a block.
#[derive(Clone, Debug)]
pub struct Label {
    /// The user's label, the inlined function's name, or a word for its purpose.
    pub name: String,
}

/// A run of scalars that loads and stores reach by index.
#[derive(Clone, Debug)]
pub struct Memory {
    /// The user's name for it.
    pub name: String,
    /// The type of its scalars. A buffer of structs may be accessed with other types too.
    pub ty: Scalar,
    /// Where it lives.
    pub space: Space,
}

/// Where a [`Memory`] lives.
#[derive(Clone, Debug)]
pub enum Space {
    /// A buffer that all work items share. A `bool` in it is a byte, and true unless 0.
    Global {
        /// Its place among the kernel's buffer parameters.
        slot: usize,
        /// Whether the parameter is `&mut`.
        writable: bool,
        /// The buffer holds the product of these inputs in elements.
        extents: Vec<Handle<Input>>,
        /// The size of one element.
        element_bytes: usize,
    },
    /// An image, which has texels and no scalars.
    Image {
        /// Its place among the kernel's buffer parameters.
        slot: usize,
        /// Whether it is written, and so never read.
        writable: bool,
        /// Its kind and channels.
        ty: ImageType,
    },
    /// An array of each work item's own.
    Private {
        /// The number of scalars, which may be 0.
        len: usize,
    },
    /// An array that the work items of a group share, which starts undefined.
    Local(LocalSize),
    /// A read-only table.
    Constant {
        /// The bits of its scalars, of which there may be none.
        bits: Arc<[u64]>,
    },
}

/// A panic or a line of output. The device sends scalars, and the host makes text of them.
#[derive(Clone)]
pub struct Report {
    /// The Rust code that reports.
    pub position: Position,
    /// Rust's text for the bits of the statement's arguments.
    pub text: Render,
}

/// Makes text of the bits of some scalars.
pub type Render = Arc<dyn Fn(&[u64]) -> String + Send + Sync>;

impl fmt::Debug for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Report({})", self.position)
    }
}

/// A place in Rust source, as `std::panic::Location` gives it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Position {
    /// The path, as `file!()` gives it.
    pub file: &'static str,
    /// The line, from 1.
    pub line: u32,
    /// The column, from 1.
    pub column: u32,
}

impl fmt::Display for Position {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}:{}", self.file, self.line, self.column)
    }
}
