use typecl::prelude::*;

#[kernel]
fn fill(id: Id<1>, weights: &[f32; 3], out: &mut [f32]) {
    out[id.x()] = weights[0];
}

fn main() {}
