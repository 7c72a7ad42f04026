use typecl::prelude::*;

#[kernel]
fn fill(id: Id<1>, out: &mut [f32]) {
    out[id.x()] = (1u128 << 100) as f32;
}

fn main() {}
