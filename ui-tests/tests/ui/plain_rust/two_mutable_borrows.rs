use typecl::prelude::*;

#[kernel]
fn fill(id: Id<1>, out: &mut [f32]) {
    let (a, b) = (&mut out[0], &mut out[id.x()]);
    *a = *b;
}

fn main() {}
