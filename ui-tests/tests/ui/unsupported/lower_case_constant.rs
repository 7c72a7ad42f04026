use typecl::prelude::*;

#[allow(non_upper_case_globals)]
const first: usize = 0;

#[kernel]
fn fill(id: Id<1>, out: &mut [f32]) {
    out[id.x()] = match id.x() {
        first => 1.0,
        _ => 0.0,
    };
}

fn main() {}
