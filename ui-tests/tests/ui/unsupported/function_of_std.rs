use typecl::prelude::*;

#[kernel]
fn fill(id: Id<1>, out: &mut [f32]) {
    out[id.x()] = std::hint::black_box(1.0);
}

fn main() {}
