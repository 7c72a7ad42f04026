use std::sync::Arc;

use super::Launch;
use crate::Scalar;

/// Tells the variants of one [`Program`](super::Program) apart. There are few.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct VariantKey(pub(super) usize);

/// The most numbers in the struct that a kernel takes.
pub const MOST_PACKED: usize = 32;

/// One OpenCL program with one kernel in it.
#[derive(Clone, Debug)]
pub struct Variant {
    /// The OpenCL C.
    pub source: String,
    /// The name of its kernel.
    pub entry: String,
    /// The options for `clBuildProgram`.
    pub options: String,
    /// What to pass for each of the kernel's parameters, in order.
    pub parameters: Vec<Parameter>,
    /// So many of the last are instead the fields of one struct, with no gaps between them.
    pub packed: usize,
    /// The size of one work item's arrays.
    pub private_bytes: usize,
    /// The size of one group's local memory, without that of [`Parameter::Local`].
    pub local_bytes: usize,
}

impl Variant {
    /// Whether it has loops that garbage could keep from ending, and so takes
    /// [`Parameter::Upstream`] records.
    pub fn is_gated(&self) -> bool {
        self.parameters.contains(&Parameter::Upstream(0))
    }

    /// Whether it takes [`Parameter::Prints`].
    pub fn prints(&self) -> bool {
        self.parameters.contains(&Parameter::Prints)
    }
}

/// What the runtime passes for one parameter of a [`Variant`]. What a variant does not use is
/// left out. See [`reports`](super::reports) for the layouts.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Parameter {
    /// The buffer or image in this slot. A buffer starts at a multiple of 16 bytes, and may be null if empty.
    Buffer(usize),
    /// A `u64`: the byte of the buffer in this slot at which its elements begin.
    Start(usize),
    /// A number.
    Scalar(ScalarParameter),
    /// A read-only buffer with these bytes, never empty: a table too large for constant memory.
    Table(Arc<[u8]>),
    /// Local memory of `bytes` for each unit of a number.
    Local {
        /// The number.
        times: ScalarParameter,
        /// The size of one unit.
        bytes: usize,
    },
    /// The table of fault records.
    Faults,
    /// A `u32`: the index of this launch's record, whose first word is 0.
    Record,
    /// A `u32`: the index of the record of a launch that this one depends on, or
    /// [`NO_RECORD`](super::reports::NO_RECORD). A gated variant has
    /// [`GATES`](super::reports::GATES) of these, numbered from 0.
    Upstream(usize),
    /// The print buffer.
    Prints,
}

impl Parameter {
    /// Its size, if it is a number.
    pub fn number_bytes(&self) -> Option<usize> {
        match self {
            Self::Scalar(scalar) => Some(scalar.ty.bytes()),
            Self::Start(_) => Some(size_of::<u64>()),
            Self::Record | Self::Upstream(_) => Some(size_of::<u32>()),
            _ => None,
        }
    }
}

/// A number that follows from the launch.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ScalarParameter {
    /// Its type, of which the runtime needs only the size.
    pub ty: Scalar,
    /// Its place among the kernel's inputs, which are followed by three offsets and three extents.
    pub(crate) input: usize,
}

impl ScalarParameter {
    /// Its bits, of which the low `ty.bytes()` bytes are passed.
    #[inline]
    pub fn bits(&self, launch: &Launch<'_>) -> u64 {
        match self.input.checked_sub(launch.inputs.len()) {
            None => launch.inputs[self.input],
            Some(axis @ ..3) => launch.offset[axis] as u64,
            Some(axis) => launch.extents[axis - 3] as u64,
        }
    }
}
