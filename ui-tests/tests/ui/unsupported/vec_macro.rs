use typecl::prelude::*;

#[kernel]
fn fill(id: Id<1>, out: &mut [f32]) {
    let items = vec![1.0; 4];
    out[id.x()] = items[0];
}

fn main() {}
