use typecl::prelude::*;

#[kernel]
fn fill(id: Id<1>, out: &[f32]) {
    out[id.x()] = 0.0;
}

fn main() {}
