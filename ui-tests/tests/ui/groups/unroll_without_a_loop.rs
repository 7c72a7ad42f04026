use typecl::prelude::*;

#[kernel(group = 64)]
fn fill(id: Id<1>, out: &mut [f32]) {
    #[unroll]
    let value = 1.0;
    out[id.x()] = value;
}

fn main() {}
