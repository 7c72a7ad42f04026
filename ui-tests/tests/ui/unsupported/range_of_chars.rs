use typecl::prelude::*;

#[kernel]
fn fill(id: Id<1>, out: &mut [f32]) {
    for letter in 'a'..='z' {
        out[id.x()] += letter as u32 as f32;
    }
}

fn main() {}
