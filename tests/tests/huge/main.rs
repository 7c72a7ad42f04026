//! Buffers past 2 GiB and 2^32 elements. These tests need a GPU with 80 GB, so `--ignored` runs them.

mod algorithms;
mod commands;
mod kernels;

use typecl::prelude::*;

const WIDTH: usize = 65_540;
const HEIGHT: usize = 65_539;
const LEN: usize = WIDTH * HEIGHT;

/// Indices that differ by 2^32 get different bytes.
#[device]
fn mark(index: usize) -> u8 {
    (index ^ (index >> 8) ^ (index >> 16) ^ (index >> 24)).wrapping_add(77 * (index >> 32)) as u8
}

/// Compares the elements around each multiple of 2^29, and the last.
#[track_caller]
fn expect<T: typecl::Element + Copy + Default + PartialEq, const D: usize>(
    buffer: &Buffer<T, D>,
    expected: impl Fn(usize) -> T,
) {
    let mut part = [T::default(); 1000];
    for middle in (0..buffer.len()).step_by(1 << 29).chain([buffer.len()]) {
        let start = middle.saturating_sub(500).min(buffer.len() - part.len());
        buffer.read_at(start, &mut part).unwrap();
        let wrong = (start..).zip(part).find(|&(at, it)| it != expected(at));
        assert_eq!(wrong.map(|it| it.0), None);
    }
}
