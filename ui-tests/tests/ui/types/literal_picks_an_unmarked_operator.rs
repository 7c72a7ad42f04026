use typecl::prelude::*;

#[derive(Clone, Copy, DeviceType)]
struct Vector(f32);

#[device]
impl std::ops::Mul<f32> for Vector {
    type Output = Self;

    fn mul(self, factor: f32) -> Self {
        Self(self.0 * factor)
    }
}

impl std::ops::Mul<f64> for Vector {
    type Output = Self;

    fn mul(self, factor: f64) -> Self {
        Self(self.0 * factor as f32)
    }
}

#[kernel]
fn fill(id: Id<1>, out: &mut [f32]) {
    let doubled: Vector = Vector(1.0) * 2.0;
    out[id.x()] = doubled.0;
}

fn main() {}
