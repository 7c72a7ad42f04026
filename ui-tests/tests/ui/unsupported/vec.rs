use typecl::prelude::*;

#[kernel]
fn fill(id: Id<1>, out: &mut [f32]) {
    let mut items = Vec::new();
    items.push(1.0);
    out[id.x()] = items[0];
}

fn main() {}
