use super::{AtomicOp, ExprId, Handle, Label, Memory, Position, Report, Sampler, Value, Variable};

/// Statements that run in order.
pub type Block = Vec<Stmt>;

/// A statement and the Rust code that it comes from.
#[derive(Clone, Debug)]
pub struct Stmt {
    /// What it does.
    pub kind: StmtKind,
    /// Where it comes from.
    pub position: Position,
}

/// What a statement does. An `index` is an unsigned integer that counts scalars of the accessed
/// type from the start of the memory.
#[derive(Clone, Debug)]
#[allow(missing_docs)]
pub enum StmtKind {
    /// Has no effect, and is no use of `expr`: the user gave `expr` this name here.
    Name { expr: ExprId, name: String },
    /// Defines `value` as what `variable` holds now.
    Read {
        value: Handle<Value>,
        variable: Handle<Variable>,
    },
    Assign {
        variable: Handle<Variable>,
        expr: ExprId,
    },
    /// Defines `value` as what `memory` holds at `index` now.
    Load {
        value: Handle<Value>,
        memory: Handle<Memory>,
        index: ExprId,
    },
    Store {
        memory: Handle<Memory>,
        index: ExprId,
        expr: ExprId,
    },
    /// Loads 2, 4, 8 or 16 neighbours of one type from a buffer or local memory. `index` is that
    /// of the first, and a multiple of their number.
    LoadRun {
        values: Vec<Handle<Value>>,
        memory: Handle<Memory>,
        index: ExprId,
    },
    /// Stores what a `LoadRun` would load.
    StoreRun {
        memory: Handle<Memory>,
        index: ExprId,
        exprs: Vec<ExprId>,
    },
    /// Defines four channels as the texel of an image at these coordinates. They are `f32`s for a
    /// sampler, and else `i32`s that are in bounds.
    LoadTexel {
        values: Vec<Handle<Value>>,
        memory: Handle<Memory>,
        sampler: Option<Sampler>,
        at: Vec<ExprId>,
    },
    /// Writes a texel. `exprs` are its `i32` coordinates, which are in bounds, and four channels.
    StoreTexel {
        memory: Handle<Memory>,
        exprs: Vec<ExprId>,
    },
    /// Unless `holds`, the work item panics: it sends `arguments` to the host and stops.
    /// No two statements of a lowered kernel share a report.
    Check {
        holds: ExprId,
        report: Handle<Report>,
        arguments: Vec<ExprId>,
    },
    /// The work item panics as for a `Check`, but goes on. Its group stops at the next `Barrier`.
    Fault {
        report: Handle<Report>,
        arguments: Vec<ExprId>,
    },
    /// Waits for the group, and orders its accesses.
    Barrier,
    /// Orders the work item's accesses for the whole device.
    Fence,
    /// Defines `value` as the word that a lane of the sub-group passes. The operands are the word,
    /// that lane and a mask of all lanes, each a `u32`. It may use `memory`, which has a word for each work item.
    Shuffle {
        value: Handle<Value>,
        memory: Handle<Memory>,
        operands: Vec<ExprId>,
    },
    /// Updates `memory` at `index` in one relaxed step, and defines `value` as what was there.
    Atomic {
        value: Handle<Value>,
        op: AtomicOp,
        memory: Handle<Memory>,
        index: ExprId,
        operands: Vec<ExprId>,
    },
    /// Sends `arguments` to the host, which writes the report's text to standard output.
    Print {
        report: Handle<Report>,
        arguments: Vec<ExprId>,
    },
    If {
        condition: ExprId,
        yes: Block,
        no: Block,
    },
    /// Runs `body` once. `Break` leaves it early, which is how a `return` looks.
    Scope { label: Handle<Label>, body: Block },
    /// Runs `body` until a `Break`.
    Loop { label: Handle<Label>, body: Block },
    /// Runs `body` with `counter` defined as each integer of `start..end` in turn.
    For {
        label: Handle<Label>,
        counter: Handle<Value>,
        start: ExprId,
        end: ExprId,
        body: Block,
    },
    /// Leaves the enclosing scope or loop with this label.
    Break(Handle<Label>),
    /// Starts the next trip of the enclosing loop with this label.
    Continue(Handle<Label>),
}

impl StmtKind {
    /// A `Load` of one value, or else a `LoadRun`.
    pub fn load(values: Vec<Handle<Value>>, memory: Handle<Memory>, index: ExprId) -> Self {
        match values[..] {
            [value] => Self::Load {
                value,
                memory,
                index,
            },
            _ => Self::LoadRun {
                values,
                memory,
                index,
            },
        }
    }

    /// A `Store` of one scalar, or else a `StoreRun`.
    pub fn store(memory: Handle<Memory>, index: ExprId, exprs: Vec<ExprId>) -> Self {
        match exprs[..] {
            [expr] => Self::Store {
                memory,
                index,
                expr,
            },
            _ => Self::StoreRun {
                memory,
                index,
                exprs,
            },
        }
    }

    /// The blocks directly inside this statement.
    pub fn blocks_mut(&mut self) -> impl Iterator<Item = &mut Block> {
        let blocks = match self {
            Self::If { yes, no, .. } => [Some(yes), Some(no)],
            Self::Scope { body, .. } | Self::Loop { body, .. } | Self::For { body, .. } => {
                [Some(body), None]
            }
            _ => [None, None],
        };
        blocks.into_iter().flatten()
    }
}
