use typecl::prelude::*;

#[kernel]
fn fill(id: Id<1>, out: &mut [f32]) {
    let _ = out[id.x()].to_string();
}

fn main() {}
