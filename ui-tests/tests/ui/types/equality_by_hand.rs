use typecl::prelude::*;

#[derive(Clone, Copy, DeviceType)]
struct Angle(u32);

impl PartialEq for Angle {
    fn eq(&self, other: &Self) -> bool {
        self.0 % 360 == other.0 % 360
    }
}

#[kernel]
fn fill(id: Id<1>, out: &mut [f32]) {
    out[id.x()] = (Angle(0) == Angle(360)) as u8 as f32;
}

fn main() {}
