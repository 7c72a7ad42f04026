use typecl::prelude::*;

#[kernel]
fn fill(id: Id<1>, out: &mut [f32]) {
    println!("{} {:?}", id.x(), out);
}

fn main() {}
