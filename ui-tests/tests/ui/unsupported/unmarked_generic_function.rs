use typecl::prelude::*;

fn identity<T>(x: T) -> T {
    x
}

#[kernel]
fn fill(id: Id<1>, out: &mut [f32]) {
    out[id.x()] = identity::<f32>(2.0);
}

fn main() {}
