use typecl::prelude::*;

#[kernel(group = 64)]
fn fill(id: Id<1>, #[local] tile: [f32; 64], out: &mut [f32]) {
    out[id.x()] = tile[0];
}

fn main() {}
