//! Each part of the language, against the same code as plain Rust.

// Tests write things the long way on purpose.
#![allow(clippy::all)]

mod control;
