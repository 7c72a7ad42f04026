use typecl::prelude::*;

#[kernel(group = [8, 8])]
fn fill(id: Id<1>, out: &mut [f32]) {
    out[id.x()] = 0.0;
}

fn main() {}
