use typecl::prelude::*;

#[kernel]
fn fill(id: Id<1>, out: &mut Array<f32, 2>) {
    out[id] = 0.0;
}

fn main() {}
