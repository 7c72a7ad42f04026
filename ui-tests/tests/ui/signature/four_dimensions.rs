use typecl::prelude::*;

#[kernel]
fn fill(id: Id<4>, out: &mut [f32]) {
    out[id.x()] = 0.0;
}

fn main() {}
