use std::sync::atomic::{AtomicU32, Ordering};

use typecl::prelude::*;

#[kernel(group = 64)]
fn fill(id: Id<1>, keys: &[u32], bins: &[AtomicU32]) {
    bins[keys[id.x()] as usize].fetch_add(1, Ordering::Relaxed);
}

pub fn run(device: &Device, mut data: Buffer<u32>) -> typecl::Result<()> {
    fill::launch(device, 64, &data, &mut data)
}

fn main() {}
