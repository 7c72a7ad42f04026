//! Which variant of a kernel runs: how it is chosen, and how to see it.

mod inspection;
mod mode;

pub(crate) use inspection::note_launch;
pub use inspection::{Inspection, inspect};
pub use mode::Mode;
pub use typecl_codegen::compile::{NoTactic, Tactic};
