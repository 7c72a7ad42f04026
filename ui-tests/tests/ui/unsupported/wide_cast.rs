use typecl::prelude::*;

#[kernel]
fn fill(id: Id<1>, out: &mut [f32]) {
    out[id.x()] = (id.x() as i128 * 3) as f32;
}

fn main() {}
