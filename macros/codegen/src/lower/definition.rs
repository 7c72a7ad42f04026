//! What the macros and rustc say of one instantiation of a function.

use std::any::TypeId;

use crate::ir::Render;
use crate::types::Type;

/// One instantiation of a function that runs on the device.
#[derive(Clone, Copy)]
pub struct Callee {
    /// Sets it apart from all others.
    pub id: TypeId,
    /// Makes its definition.
    pub define: fn() -> Definition,
}

/// A function's syntax tree, and what rustc inferred about it.
pub struct Definition {
    /// An encoded [`Function`](crate::tree::Function).
    pub tree: &'static [u8],
    /// The file, line and column of its attribute, or of the call of the macro that wrote it.
    pub origin: (&'static str, u32, u32),
    /// Whether its crate has debug assertions.
    pub debug_assertions: bool,
    /// What the tree's fact numbers stand for. Each is made when it is first needed.
    pub facts: Vec<fn() -> Fact>,
}

/// Something that only rustc knows.
#[derive(Clone)]
pub enum Fact {
    /// A type.
    Type(Type),
    /// A constant's type, and the bits that it flattens to.
    Constant(Type, Vec<u64>),
    /// A constant of over [`Self::MAX_SCALARS`] scalars.
    Oversized,
    /// The function that a call or an operator runs, unless the operator is a primitive one.
    Callee(Option<Callee>),
    /// Makes the text of a format string.
    Format(Render),
}

impl Fact {
    /// How many scalars a constant may have.
    pub const MAX_SCALARS: usize = 1 << 20;
}

/// The options of `#[kernel]`.
#[derive(Clone, Copy, Debug, Default)]
pub struct Options {
    /// Whether floats may be relaxed.
    pub fast_math: bool,
    /// Whether overflow panics, if that does not follow each function's debug assertions.
    pub overflow_checks: Option<bool>,
    /// The size of its work groups, with 1 on the axes that it lacks.
    pub group: Option<[usize; 3]>,
    /// The places of its `#[local]` parameters, the id being the first.
    pub locals: &'static [usize],
}
