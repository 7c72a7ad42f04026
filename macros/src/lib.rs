//! The macros of typecl. Use them through the `typecl` crate.
