//! A work item's place in the grid.

use typecl_macros::builtin;

use crate::DeviceType;

/// The coordinates of a work item in a grid of `N` dimensions, the launch's offset included.
/// It is a kernel's first parameter, and indexes an [`Array`](crate::Array).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, DeviceType)]
pub struct Id<const N: usize>(pub(crate) [usize; N]);

/// The ids that have a y axis.
#[diagnostic::on_unimplemented(
    message = "`{Self}` has no y axis",
    label = "needs an `Id<2>` or an `Id<3>`",
    note = "the kernel's first parameter sets how many dimensions its grid has"
)]
pub trait HasY {}

/// The ids that have a z axis.
#[diagnostic::on_unimplemented(
    message = "`{Self}` has no z axis",
    label = "needs an `Id<3>`",
    note = "the kernel's first parameter sets how many dimensions its grid has"
)]
pub trait HasZ {}

#[diagnostic::do_not_recommend]
impl HasY for Id<2> {}
#[diagnostic::do_not_recommend]
impl HasY for Id<3> {}
#[diagnostic::do_not_recommend]
impl HasZ for Id<3> {}

impl<const N: usize> Id<N> {
    /// The id with these coordinates, for calling a kernel's function directly.
    #[inline]
    pub const fn new(coordinates: [usize; N]) -> Self {
        const { assert!(1 <= N && N <= 3, "a grid has 1, 2 or 3 dimensions") };
        Self(coordinates)
    }

    /// The coordinate on each axis.
    #[inline]
    pub const fn coordinates(self) -> [usize; N] {
        self.0
    }

    /// The coordinate on the first axis, along which memory is contiguous.
    #[inline]
    pub const fn x(self) -> usize {
        self.0[0]
    }

    /// The coordinate on the second axis.
    #[inline]
    pub const fn y(self) -> usize
    where
        Self: HasY,
    {
        self.0[1]
    }

    /// The coordinate on the third axis.
    #[inline]
    pub const fn z(self) -> usize
    where
        Self: HasZ,
    {
        self.0[2]
    }
}

#[builtin]
impl<const N: usize> IdMethods for Id<N> {
    fn new(coordinates: [usize; N]) -> Self {
        Id(coordinates)
    }

    fn coordinates(self) -> [usize; N] {
        self.0
    }

    fn x(self) -> usize {
        self.0[0]
    }

    fn y(self) -> usize {
        self.0[1]
    }

    fn z(self) -> usize {
        self.0[2]
    }
}
