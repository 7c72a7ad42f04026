//! The work items of a launch.

use super::{Dims, ToDims};
use crate::{Error, Result};

/// The work items of a launch: their number on each axis, the id of the first, and how they are
/// grouped. A launch that needs only the first of these takes the extents as they are.
///
/// ```
/// use typecl::Grid;
///
/// // All of a 640 × 480 picture but its border.
/// let inner = Grid::new([638, 478])?.with_offset([1, 1])?.with_group([16, 16])?;
/// # Ok::<(), typecl::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Grid<const N: usize> {
    pub(crate) extents: Dims<N>,
    pub(crate) offset: Dims<N>,
    pub(crate) group: Option<Dims<N>>,
}

impl<const N: usize> Grid<N> {
    /// A grid that starts at 0 and leaves the group size to typecl.
    ///
    /// # Errors
    ///
    /// As [`Dims::new`].
    #[inline]
    pub fn new(extents: impl ToDims<N>) -> Result<Self> {
        Ok(Self {
            extents: extents.to_dims()?,
            offset: Dims([0; N]),
            group: None,
        })
    }

    /// Makes ids start at `offset`. The number of work items stays.
    ///
    /// # Errors
    ///
    /// As [`Dims::new`].
    pub fn with_offset(self, offset: impl ToDims<N>) -> Result<Self> {
        let offset = offset.to_dims()?;
        Ok(Self { offset, ..self })
    }

    /// Sets the size of a work group, which need not divide the grid.
    ///
    /// # Errors
    ///
    /// As [`Dims::new`], and if an extent is 0. The launch checks the device's limits.
    pub fn with_group(self, group: impl ToDims<N>) -> Result<Self> {
        let group = group.to_dims()?;
        if group.is_empty() {
            return Err(Error::EmptyGroup {
                group: group.0.into(),
            });
        }
        Ok(Self {
            group: Some(group),
            ..self
        })
    }

    /// The number of work items on each axis.
    pub const fn extents(self) -> [usize; N] {
        self.extents.0
    }

    /// The id of the first work item.
    pub const fn offset(self) -> [usize; N] {
        self.offset.0
    }

    /// The size of a work group, if one was set.
    pub fn group(self) -> Option<[usize; N]> {
        self.group.map(Dims::extents)
    }
}

/// What a launch takes as its grid: a [`Grid`], or anything that is [`ToDims`].
#[diagnostic::on_unimplemented(
    message = "this kernel needs a {N}-dimensional grid, found `{Self}`",
    label = "the kernel's first parameter is `Id<{N}>`",
    note = "write `x` for `Id<1>`, `[x, y]` for `Id<2>` and `[x, y, z]` for `Id<3>`, with integers, or pass a `Grid<{N}>`"
)]
pub trait IntoGrid<const N: usize> {
    /// The grid, or an error if its extents are negative or too large.
    fn into_grid(self) -> Result<Grid<N>>;
}

#[diagnostic::do_not_recommend]
impl<T: ToDims<N>, const N: usize> IntoGrid<N> for T {
    #[inline]
    fn into_grid(self) -> Result<Grid<N>> {
        Grid::new(self)
    }
}

#[diagnostic::do_not_recommend]
impl<const N: usize> IntoGrid<N> for Grid<N> {
    #[inline]
    fn into_grid(self) -> Result<Self> {
        Ok(self)
    }
}

/// Calls `body` with the id of each work item, x fastest.
///
/// # Panics
///
/// If the grid is invalid.
#[inline]
#[track_caller]
pub fn each_item<const N: usize>(grid: impl IntoGrid<N>, mut body: impl FnMut([usize; N])) {
    let grid = match grid.into_grid() {
        Ok(grid) => grid,
        Err(error) => panic!("{error}"),
    };
    if grid.extents.is_empty() {
        return;
    }
    let (offset, extents) = (grid.offset.xyz(0), grid.extents.xyz(1));
    let ids = |axis: usize| offset[axis]..offset[axis] + extents[axis];
    for z in ids(2) {
        for y in ids(1) {
            for x in ids(0) {
                body(std::array::from_fn(|axis| [x, y, z][axis]));
            }
        }
    }
}
