use typecl::prelude::*;

fn max(a: usize, b: usize) -> usize {
    a + b
}

#[kernel]
fn fill(id: Id<1>, out: &mut [f32]) {
    out[id.x()] = max(id.x(), 2) as f32;
}

fn main() {}
