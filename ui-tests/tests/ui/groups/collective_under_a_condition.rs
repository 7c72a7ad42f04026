use typecl::prelude::*;

#[kernel(group = 64)]
fn fill(id: Id<1>, out: &mut [f32]) {
    let mut total = 0.0;
    if id.x() < out.len() {
        total = id.sub_group().sum(out[id.x()]);
    }
    out[id.x()] = total;
}

fn main() {}
