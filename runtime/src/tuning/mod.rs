//! Which variant of a kernel runs: how it is chosen, and how to see it.
//!
//! A cost model gives each launch a [`Tactic`]. Once a kernel has run for a while, the tuner builds
//! others in the background and times them on later launches. All give the same bits, and each
//! launch runs once. [`Mode`] controls this, and [`inspect`] shows it.

mod background;
mod class;
mod inspection;
mod mode;
mod search;
mod tuner;

pub(crate) use background::guard_exit;
pub(crate) use class::Classes;
pub(crate) use inspection::note_launch;
pub use inspection::{Inspection, inspect};
pub use mode::Mode;
pub(crate) use tuner::Tuner;
pub use typecl_codegen::compile::{NoTactic, Tactic};
