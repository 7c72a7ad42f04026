//! Counts bytes with atomics in local memory: `cargo run --release --example histogram`.

use typecl::Result;
use typecl::atomic::{AtomicU32, Ordering::Relaxed};
use typecl::prelude::*;

/// One for each value of a byte. A group has a work item for each.
pub const BINS: usize = 256;
/// The bytes that one work item counts.
pub const PER_ITEM: usize = 64;

/// A group counts its share in local memory, which starts as zeros, and then adds that to `bins`.
#[kernel(group = BINS)]
fn count_bytes(id: Id<1>, bytes: &[u8], #[local] counts: &[AtomicU32; BINS], bins: &[AtomicU32]) {
    let own = id.local_id().x();
    let first = id.group_id().x() * BINS * PER_ITEM + own;
    for step in 0..PER_ITEM {
        if let Some(&byte) = bytes.get(first + step * BINS) {
            counts[byte as usize].fetch_add(1, Relaxed);
        }
    }
    id.group().barrier();
    bins[own].fetch_add(counts[own].load(Relaxed), Relaxed);
}

/// Whole groups, and enough of them for `len` bytes.
pub fn grid(len: usize) -> usize {
    len.div_ceil(BINS * PER_ITEM) * BINS
}

/// Adds the number of times that each value is in `bytes` to `bins`.
pub fn histogram(device: &Device, bytes: &Buffer<u8>, bins: &mut Buffer<u32>) -> Result<()> {
    count_bytes::launch(device, grid(bytes.len()), bytes, bins)
}

/// The same in plain Rust.
pub fn on_host(bytes: &[u8]) -> [u32; BINS] {
    let mut bins = [0; BINS];
    for &byte in bytes {
        bins[usize::from(byte)] += 1;
    }
    bins
}

pub fn main() -> Result<()> {
    let device = Device::best()?;
    let text = "the quick brown fox jumps over the lazy dog. ".repeat(1000);

    let mut bins = device.zeros(BINS)?;
    histogram(&device, &device.upload(text.as_bytes())?, &mut bins)?;
    let bins = bins.to_vec()?;

    assert_eq!(bins, on_host(text.as_bytes()));
    println!("counted {} of `o` on {device}", bins[usize::from(b'o')]);
    Ok(())
}
