//! The compiler behind typecl. It joins a function's syntax tree with the types that rustc
//! inferred, lowers both to an IR, optimizes that and prints OpenCL C. It never touches a device.
//!
//! Use it through the `typecl` crate: this interface changes in any release.
//!
//! Every user builds this crate, so helpers with many callers are `#[inline(never)]`.

#![warn(missing_docs)]

mod scalar;
pub mod tree;

pub use scalar::Scalar;

#[cfg(feature = "compiler")]
pub mod compile;
#[cfg(feature = "compiler")]
mod error;
#[cfg(feature = "compiler")]
pub mod ir;
#[cfg(feature = "compiler")]
pub mod layout;
#[cfg(feature = "compiler")]
pub mod lower;
#[cfg(feature = "compiler")]
#[doc(hidden)] // Only for tests.
pub mod passes;
#[cfg(feature = "compiler")]
pub mod print;
#[cfg(feature = "compiler")]
pub mod sorted;
#[cfg(feature = "compiler")]
pub mod types;

#[cfg(feature = "compiler")]
pub use error::Error;
