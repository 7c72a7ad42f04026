use typecl::prelude::*;

#[kernel]
fn fill(id: Id<1>, out: &mut [f32]) {
    let name = String::from("x");
    out[id.x()] = name.len() as f32;
}

fn main() {}
