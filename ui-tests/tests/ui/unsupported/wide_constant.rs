use typecl::prelude::*;

const BIG: i128 = 1 << 100;

#[kernel]
fn fill(id: Id<1>, out: &mut [f32]) {
    out[id.x()] = BIG as f32;
}

fn main() {}
