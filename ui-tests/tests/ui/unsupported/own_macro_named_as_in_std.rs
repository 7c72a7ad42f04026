use typecl::prelude::*;

macro_rules! assert {
    ($x:expr) => {
        let _ = $x;
    };
}

#[kernel]
fn fill(id: Id<1>, out: &mut [f32]) {
    assert!(out[id.x()] > 0.0);
}

fn main() {}
