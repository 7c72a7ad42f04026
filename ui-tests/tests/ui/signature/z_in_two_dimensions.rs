use typecl::prelude::*;

#[kernel]
fn fill(id: Id<2>, out: &mut [f32]) {
    out[id.z()] = 0.0;
}

fn main() {}
