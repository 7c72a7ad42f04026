//! Each part of the language, against the same code as plain Rust.

#![forbid(unsafe_code)]
// Tests write things the long way on purpose.
#![allow(clippy::all)]

mod control;
mod data;
mod derives;
mod evident;
mod expansion;
mod generics;
mod inference;
mod iterators;
mod limits;
mod names;
mod other_crate;
mod panics;
mod pitfalls;
mod references;
mod regressions;

/// The results of `same_as_host!`, none of which may be a panic.
fn results<T>(outcomes: Vec<Result<T, typecl_tests::HostPanic>>) -> Vec<T> {
    outcomes.into_iter().map(Result::unwrap).collect()
}

/// The messages of the panics among them.
fn messages<T>(outcomes: Vec<Result<T, typecl_tests::HostPanic>>) -> Vec<String> {
    let panics = outcomes.into_iter().filter_map(Result::err);
    panics.map(|panic| panic.message).collect()
}
