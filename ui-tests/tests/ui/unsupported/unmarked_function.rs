use typecl::prelude::*;

fn square(x: f32) -> f32 {
    x * x
}

#[kernel]
fn fill(id: Id<1>, out: &mut [f32]) {
    out[id.x()] = square(2.0);
}

fn main() {}
