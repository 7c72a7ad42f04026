use typecl::prelude::*;

#[kernel]
fn fill(out: &mut [f32]) {
    out[0] = 0.0;
}

fn main() {}
