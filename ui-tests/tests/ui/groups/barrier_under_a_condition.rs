use typecl::prelude::*;

#[kernel(group = 64)]
fn fill(id: Id<1>, out: &mut [f32]) {
    if id.local_id().x() < 32 {
        out[id.x()] = 1.0;
        id.group().barrier();
    }
}

fn main() {}
