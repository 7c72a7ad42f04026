use typecl::prelude::*;

#[derive(Clone, Copy, DeviceType)]
struct Vector(f32);

impl std::ops::Neg for Vector {
    type Output = Self;

    fn neg(self) -> Self {
        Self(-self.0)
    }
}

#[kernel]
fn fill(id: Id<1>, out: &mut [f32]) {
    out[id.x()] = (-Vector(1.0)).0;
}

fn main() {}
