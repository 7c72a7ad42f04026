//! What a kernel knows of its grid and its work group, and how its work items share memory.

use super::{Handle, Input};

/// The number of work items in a sub-group, on every device. A group's last may have fewer.
pub const SUB_GROUP: usize = 32;

/// What a kernel needs of its work groups.
#[derive(Clone, Debug, Default)]
pub struct Grouping {
    /// The size that the kernel states.
    pub size: Option<[usize; 3]>,
    /// Whether its results can depend on the size.
    pub is_observed: bool,
    /// Whether it has barriers or collectives, so that all items of each group must run.
    pub synchronizes: bool,
    /// What the last of the kernel's inputs are, after those of its arguments.
    pub geometry: Vec<Geometry>,
}

/// An input that follows from the grid of a launch.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Geometry {
    /// The first id on an axis.
    Offset(usize),
    /// The number of ids on an axis.
    Extent(usize),
    /// The size of a group on an axis.
    Group(usize),
    /// The number of work items in a group.
    Items,
    /// The number of sub-groups in a group.
    SubGroups,
}

impl Geometry {
    /// Its value for a grid.
    pub fn of(self, offset: [usize; 3], extents: [usize; 3], group: [usize; 3]) -> usize {
        let items = group.into_iter().fold(1, usize::saturating_mul);
        match self {
            Self::Offset(axis) => offset[axis],
            Self::Extent(axis) => extents[axis],
            Self::Group(axis) => group[axis],
            Self::Items => items,
            Self::SubGroups => items.div_ceil(SUB_GROUP),
        }
    }
}

/// The size of some local memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct LocalSize {
    /// The number of scalars, or of those for each unit of `times`.
    pub len: usize,
    /// A factor that the launch supplies.
    pub times: Option<Handle<Input>>,
}

/// What an atomic statement does. It gives what the memory held before.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[allow(missing_docs)]
pub enum AtomicOp {
    /// On floats too.
    Add,
    And,
    Or,
    Xor,
    Min,
    Max,
    Swap,
    /// Stores the second operand if the memory holds the first.
    CompareExchange,
}
