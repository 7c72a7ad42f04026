use typecl::prelude::*;

#[device]
fn square(x: f32) -> f32 {
    x * x
}

#[kernel]
fn fill(id: Id<1>, out: &mut [f32]) {
    out[id.x()] = square(id.x());
}

fn main() {}
