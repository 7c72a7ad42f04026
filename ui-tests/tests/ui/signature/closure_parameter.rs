use typecl::prelude::*;

#[kernel]
fn fill(id: Id<1>, f: impl Fn(f32) -> f32, out: &mut [f32]) {
    out[id.x()] = f(1.0);
}

fn main() {}
