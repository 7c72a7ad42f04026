use typecl::prelude::*;

#[derive(Clone, Copy, DeviceType)]
struct Vector(f32);

impl Vector {
    fn new(x: f32) -> Self {
        Self(x)
    }
}

#[kernel]
fn fill(id: Id<1>, out: &mut [f32]) {
    out[id.x()] = Vector::new(1.0).0;
}

fn main() {}
