//! Parallel building blocks for buffers of any length: reductions, scans, filters, histograms and
//! sorts.
//!
//! ```
//! use typecl::algorithms::{self, Sum};
//!
//! let device = typecl::Device::best()?;
//! let mut values = device.upload(&[3.0f32, -1.0, 2.0])?;
//! assert_eq!(algorithms::sum(&device, &values)?, 4.0);
//!
//! algorithms::sort(&device, &mut values)?;
//! let mut totals = device.zeros(3)?;
//! algorithms::inclusive_scan(&device, &values, Sum, &mut totals)?;
//! assert_eq!(totals.to_vec()?, [-1.0, 1.0, 4.0]);
//! # Ok::<(), typecl::Error>(())
//! ```
//!
//! Each is a few ordinary kernels. Values are combined in an order that depends only on their
//! number and the device, so floats give the same bits in each run.

// The index of an unrolled loop is what keeps an array in registers.
#![allow(clippy::needless_range_loop, clippy::too_many_arguments)]

mod filter;
mod histogram;
mod operands;
mod operators;
mod reduce;
mod scan;
mod sort;
mod split;

pub use filter::filter;
pub use histogram::{EvenBins, ValueBins, histogram};
pub use operands::{Input, Output};
pub use operators::{ArgMax, ArgMin, Enumerate, Map, Max, Min, Operator, Sum, Unchanged};
pub use reduce::{
    arg_max, arg_min, dot, map_reduce, map_reduce_into, max, min, reduce, sum, zip_reduce,
};
pub use scan::{exclusive_scan, inclusive_scan};
pub use sort::{SortKey, sort, sort_pairs};
#[doc(hidden)]
pub use split::as_on_a_gpu;
