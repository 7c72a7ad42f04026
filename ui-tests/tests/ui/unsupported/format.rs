use typecl::prelude::*;

#[kernel]
fn fill(id: Id<1>, out: &mut [f32]) {
    let _ = format!("{}", out[id.x()]);
}

fn main() {}
