use typecl::prelude::*;

#[kernel]
fn fill(id: Id<1>, x: &[f32]) -> f32 {
    x[id.x()]
}

fn main() {}
