//! Kernels that several tests share, since each takes a second to build.

use typecl::prelude::*;

/// Its checks follow from the grid and the length.
#[kernel]
pub fn add(id: Id<1>, amount: u32, data: &mut [u32]) {
    data[id.x()] = data[id.x()].wrapping_add(amount);
}

/// Its checks follow from the grid and the lengths.
#[kernel]
pub fn sum(id: Id<1>, a: &[u32], b: &[u32], out: &mut [u32]) {
    out[id.x()] = a[id.x()].wrapping_add(b[id.x()]);
}

/// One of its checks depends on the data.
#[kernel]
pub fn gather(id: Id<1>, indices: &[u32], table: &[u32], out: &mut [u32]) {
    out[id.x()] = table[indices[id.x()] as usize];
}

/// Counts the links from each element to element 0. It never ends if they form a cycle.
#[kernel]
pub fn depth(id: Id<1>, parents: &[u32], out: &mut [u32]) {
    let (mut node, mut links) = (id.x(), 0u32);
    while node != 0 {
        node = parents[node] as usize;
        links = links.wrapping_add(1);
    }
    out[id.x()] = links;
}

/// Adds a number that spells its id to each element.
#[kernel]
pub fn stamp(id: Id<3>, out: &mut Array<usize, 3>) {
    out[id] += 1_000_000 + id.z() * 10_000 + id.y() * 100 + id.x();
}
