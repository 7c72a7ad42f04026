//! Sizes and grids, with their number of dimensions in the type.

mod block;
mod convert;
mod grid;
mod rect;
mod spatial;

pub(crate) use block::{Block, Enclosure};
pub use block::{RegionError, Side};
pub use convert::ToDims;
pub use grid::{Grid, IntoGrid, each_item};
pub use rect::Rect;

use crate::{Error, Result};

/// The extents of `N` axes, `[x, y, z]`, of which x is the fastest in memory.
///
/// `N` is 1, 2 or 3. No extent is negative and their product is at most `isize::MAX`, so nothing
/// that is computed from a `Dims` can fail.
///
/// ```
/// use typecl::Dims;
///
/// let picture = Dims::new((640u32, 480))?;
/// assert_eq!(picture.extents(), [640, 480]);
/// assert_eq!(picture.len(), 307_200);
/// assert!(Dims::new([640, -480]).is_err());
/// # Ok::<(), typecl::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Dims<const N: usize>([usize; N]);

impl<const N: usize> Dims<N> {
    /// Makes dims of an integer, a tuple, an array or a type of your own.
    ///
    /// # Errors
    ///
    /// If an extent is negative, or the product of those that are not 0 is over `isize::MAX`.
    #[inline]
    pub fn new(extents: impl ToDims<N>) -> Result<Self> {
        extents.to_dims()
    }

    /// The extent of each axis.
    #[inline]
    pub const fn extents(self) -> [usize; N] {
        self.0
    }

    /// The product of the extents.
    #[inline]
    pub fn len(self) -> usize {
        self.0.iter().product()
    }

    /// Whether some extent is 0.
    #[inline]
    pub fn is_empty(self) -> bool {
        self.0.contains(&0)
    }

    #[inline]
    pub(crate) fn as_slice(&self) -> &[usize] {
        &self.0
    }

    /// For code that is generic over `N`.
    pub(crate) fn from_extents(extents: [usize; N]) -> Result<Self> {
        const { assert!(1 <= N && N <= 3, "a shape has 1, 2 or 3 dimensions") };
        Self::validate(extents.map(|extent| extent as i128))
    }

    /// Each extent, or that in `limits` where it is smaller.
    pub(crate) fn shrunk(self, limits: [usize; N]) -> Self {
        Self(std::array::from_fn(|axis| self.0[axis].min(limits[axis])))
    }

    /// The extents of all three axes, with `missing` for those past `N`.
    #[inline]
    pub(crate) fn xyz(self, missing: usize) -> [usize; 3] {
        std::array::from_fn(|axis| self.0.get(axis).copied().unwrap_or(missing))
    }

    #[inline]
    fn validate(values: [i128; N]) -> Result<Self> {
        let mut extents = [0; N];
        for (axis, value) in values.into_iter().enumerate() {
            if !(0..=isize::MAX as i128).contains(&value) {
                return Err(Error::ExtentOutOfRange { axis, value });
            }
            extents[axis] = value as usize;
        }
        // Zeros are left out, so that the extents can be multiplied in any order.
        let mut factors = extents.iter().map(|&extent| extent.max(1) as isize);
        match factors.try_fold(1, isize::checked_mul) {
            Some(_) => Ok(Self(extents)),
            None => Err(Error::ExtentsOverflow {
                extents: extents.into(),
            }),
        }
    }
}

impl<const N: usize> From<Dims<N>> for [usize; N] {
    fn from(dims: Dims<N>) -> Self {
        dims.0
    }
}
