use typecl::prelude::*;

#[kernel]
fn fill(id: Id<1>, out: &mut [f32]) {
    out[id.x()] = out[0].squared();
}

fn main() {}
