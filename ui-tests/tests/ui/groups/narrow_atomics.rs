use std::sync::atomic::{AtomicU8, Ordering};

use typecl::prelude::*;

#[kernel(group = 64)]
fn fill(id: Id<1>, bins: &[AtomicU8]) {
    bins[id.x()].fetch_add(1, Ordering::Relaxed);
}

fn main() {}
