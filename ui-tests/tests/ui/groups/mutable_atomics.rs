use std::sync::atomic::{AtomicU32, Ordering};

use typecl::prelude::*;

#[kernel(group = 64)]
fn fill(id: Id<1>, bins: &mut [AtomicU32]) {
    bins[id.x()].fetch_add(1, Ordering::Relaxed);
}

fn main() {}
