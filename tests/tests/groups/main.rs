//! Work groups: local memory, barriers, collectives, atomics, and races.

mod atomics;
mod clearing;
mod collectives;
mod examples;
mod memory;
mod panics;
mod paths;
mod races;

use typecl::{Buffer, Element};
use typecl_tests::device;

fn upload<T: Element>(data: impl IntoIterator<Item = T>) -> Buffer<T> {
    device().upload(&Vec::from_iter(data)).unwrap()
}

fn zeros<T: Element>(len: usize) -> Buffer<T> {
    device().zeros(len).unwrap()
}
