use typecl::prelude::*;

#[kernel(group = 64)]
fn fill(id: Id<1>, out: &mut [f32]) {
    let i = id.x();
    if i >= out.len() {
        return;
    }
    id.group().barrier();
    out[i] = 1.0;
}

fn main() {}
