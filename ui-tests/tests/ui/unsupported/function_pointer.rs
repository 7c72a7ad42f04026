use typecl::prelude::*;

#[kernel]
fn fill(id: Id<1>, out: &mut [f32]) {
    let f: fn(f32) -> f32 = |x| x;
    out[id.x()] = f(1.0);
}

fn main() {}
