//! The manual's pages as doctests. `build.rs` says how a block of Rust is completed.

#[cfg(doctest)]
include!(concat!(env!("OUT_DIR"), "/pages.rs"));
