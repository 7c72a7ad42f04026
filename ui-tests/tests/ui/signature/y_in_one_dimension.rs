use typecl::prelude::*;

#[kernel]
fn fill(id: Id<1>, out: &mut [f32]) {
    out[id.y()] = 0.0;
}

fn main() {}
