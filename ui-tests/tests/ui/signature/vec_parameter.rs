use typecl::prelude::*;

#[kernel]
fn fill(id: Id<1>, x: Vec<f32>, out: &mut [f32]) {
    out[id.x()] = x[id.x()];
}

fn main() {}
