use typecl::prelude::*;

#[kernel]
fn fill(id: Id<1>, out: &mut [f32]) {
    eprintln!("{}", out[id.x()]);
}

fn main() {}
