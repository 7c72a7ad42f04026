//! `Dims` in ocl's terms.

use ocl::SpatialDims;
use ocl::traits::{MemLen, WorkDims};

use super::Dims;
use crate::{Error, Result};

impl<const N: usize> From<Dims<N>> for SpatialDims {
    fn from(dims: Dims<N>) -> Self {
        // Not `SpatialDims::new`, which swaps the axes in 2-D.
        let [x, y, z] = dims.xyz(1);
        match N {
            1 => Self::One(x),
            2 => Self::Two(x, y),
            _ => Self::Three(x, y, z),
        }
    }
}

impl<const N: usize> TryFrom<SpatialDims> for Dims<N> {
    type Error = Error;

    fn try_from(dims: SpatialDims) -> Result<Self> {
        let found = dims.dim_count() as usize;
        match dims.to_lens() {
            Ok(xyz) if found == N => Self::validate(std::array::from_fn(|axis| xyz[axis] as i128)),
            _ => Err(Error::DimensionCount { expected: N, found }),
        }
    }
}

impl<const N: usize> MemLen for Dims<N> {
    fn to_len(&self) -> usize {
        self.len()
    }

    fn to_len_padded(&self, increment: usize) -> usize {
        // This is `increment`, or under twice a length that is at most `isize::MAX`.
        self.len().next_multiple_of(increment.max(1))
    }

    fn to_lens(&self) -> [usize; 3] {
        self.xyz(1)
    }
}

impl<const N: usize> WorkDims for Dims<N> {
    fn dim_count(&self) -> u32 {
        N as u32
    }

    fn to_work_size(&self) -> Option<[usize; 3]> {
        Some(self.xyz(1))
    }

    fn to_work_offset(&self) -> Option<[usize; 3]> {
        Some(self.xyz(0))
    }
}
