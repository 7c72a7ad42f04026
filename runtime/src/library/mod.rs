//! What `std`'s methods, operators and functions do on a device.
//!
//! Each is written once, as generic Rust under `#[builtin]`. The compiler inlines these bodies and
//! the host never runs them. A built-in panics at its caller's position, and overflows as its
//! caller does. `#[builtin]` goes on:
//!
//! - `trait Name`, with a list of types. Each method becomes a method of the public trait, which
//!   calls the type's own on the host (or what `#[host(…)]` gives), and device code for both.
//! - `impl Name for Type`, for methods that `Type` already has. `Name` becomes a trait of
//!   companions, which [`methods`] must export. `#[builtin(low)]` ranks them with users' traits,
//!   and `#[builtin(lowest)]` below those. A receiver's type may be written out, and `#[drained]` on
//!   `&mut self` says that the method only iterates over it.
//! - `impl Operator for Type`, for an operator, `Clone`, `From` or a comparison.
//! - `impl Type`, for public methods that need a work group.
//! - a free function, which other built-ins can call, and users too if it has a `#[host(…)]`.
//!
//! A body can use these. Each has the type of its first argument, unless `as Type` or `as _`
//! follows the call:
//!
//! - `intrinsic!(name(…))`, for an operation in the compiler's `lower::intrinsic`;
//! - `opencl!(name(…))`, for a pure function of OpenCL C;
//! - `overloaded!(<A as Clone<()>>::call(…) as A)`, for the device code of an operator;
//! - `expect!(text, "format", …)`, which panics with a caller's string literal before the format.

mod arithmetic;
mod character;
mod compound;
mod consumer;
mod fallible;
mod float;
pub mod functions;
#[cfg(feature = "half")]
mod half;
mod indexing;
mod integer;
mod iterator;
mod number;
mod operators;
mod option;
mod order;
mod range;
mod signed;
mod slice;
mod unsigned;
mod wrapping;

pub use float::Float;
pub use integer::Int;
pub use iterator::{DeviceIterator, Iterable};
pub use number::Number;
pub use signed::Signed;
pub use unsigned::Unsigned;

/// Every shadow imports these.
pub mod methods {
    pub use super::character::{AsciiMethods as _, CharMethods as _};
    pub use super::consumer::ConsumerMethods as _;
    pub use super::fallible::{TryArrayMethods as _, TryMethods as _, TrySliceMethods as _};
    pub use super::float::FloatMethods as _;
    #[cfg(feature = "half")]
    pub use super::half::HalfMethods as _;
    pub use super::integer::IntMethods as _;
    pub use super::iterator::{ChunksMethods as _, IterableMethods as _, IteratorMethods as _};
    pub use super::number::NumberMethods as _;
    pub use super::operators::{CloneMethods as _, TraitMethods as _};
    pub use super::option::{
        BoolMethods as _, OptionMethods as _, OptionOfOptionMethods as _,
        OptionOfReferenceMethods as _, ResultMethods as _,
    };
    pub use super::order::{
        CmpMethods as _, IntOrdMethods as _, OrdMethods as _, OrderingMethods as _,
        PartialEqMethods as _, PartialOrdMethods as _,
    };
    pub use super::range::RangeMethods as _;
    pub use super::signed::SignedMethods as _;
    pub use super::slice::{FixedArrayMethods as _, SliceMethods as _};
    pub use super::unsigned::UnsignedMethods as _;
    pub use crate::array::ArrayMethods as _;
    pub use crate::atomic::AtomicMethods as _;
    pub use crate::id::IdMethods as _;
    pub use crate::image::device_code::{
        ImageMethods as _, NoReads as _, NoWrites as _, OutputImageMethods as _,
    };
    pub use crate::vector::LaneMethods as _;
    pub use crate::witness::{Peel as _, SlotOf as _};
}
