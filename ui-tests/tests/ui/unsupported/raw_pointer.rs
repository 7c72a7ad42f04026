use typecl::prelude::*;

#[kernel]
fn fill(id: Id<1>, out: &mut [f32]) {
    let first = &raw const out[0];
    out[id.x()] = unsafe { *first };
}

fn main() {}
