use typecl::prelude::*;

#[kernel(group = 64)]
fn fill(id: Id<1>, out: &mut [f32]) {
    let group = id.group();
    for i in (id.x()..out.len()).step_by(64) {
        out[i] = 1.0;
        group.barrier();
    }
}

fn main() {}
