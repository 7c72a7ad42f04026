use typecl::prelude::*;

#[kernel]
fn fill(id: Id<1>, out: &mut [f32]) {
    let scale: f32 = id.x();
    out[id.x()] = scale;
}

fn main() {}
