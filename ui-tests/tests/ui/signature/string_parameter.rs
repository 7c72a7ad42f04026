use typecl::prelude::*;

#[kernel]
fn fill(id: Id<1>, name: &str, out: &mut [f32]) {
    out[id.x()] = name.len() as f32;
}

fn main() {}
