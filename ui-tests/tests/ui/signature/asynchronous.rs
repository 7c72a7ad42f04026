use typecl::prelude::*;

#[kernel]
async fn fill(id: Id<1>, out: &mut [f32]) {
    out[id.x()] = 0.0;
}

fn main() {}
