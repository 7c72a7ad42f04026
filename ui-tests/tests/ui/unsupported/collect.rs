use typecl::prelude::*;

#[kernel]
fn fill(id: Id<1>, out: &mut [f32]) {
    let items: Vec<u32> = (0..4).collect();
    out[id.x()] = items[0] as f32;
}

fn main() {}
