use typecl::prelude::*;

struct Vector {
    x: f32,
}

#[kernel]
fn fill(id: Id<1>, out: &mut [f32]) {
    out[id.x()] = Vector { x: 1.0 }.x;
}

fn main() {}
