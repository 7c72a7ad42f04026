use typecl::prelude::*;

static mut SCALE: f32 = 1.0;

#[kernel]
fn fill(id: Id<1>, out: &mut [f32]) {
    out[id.x()] = unsafe { SCALE };
}

fn main() {}
