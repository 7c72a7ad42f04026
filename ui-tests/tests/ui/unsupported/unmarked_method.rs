use typecl::prelude::*;

#[derive(Clone, Copy, DeviceType)]
struct Vector(f32);

impl Vector {
    fn length(self) -> f32 {
        self.0
    }
}

#[kernel]
fn fill(id: Id<1>, out: &mut [f32]) {
    out[id.x()] = Vector(1.0).length();
}

fn main() {}
