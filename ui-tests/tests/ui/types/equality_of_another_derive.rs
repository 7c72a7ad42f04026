use typecl::prelude::*;

mod other {
    pub use std::hash::Hash as PartialEq;
}

#[derive(other::PartialEq, DeviceType)]
struct Angle(u32);

impl PartialEq for Angle {
    fn eq(&self, other: &Self) -> bool {
        self.0 % 360 == other.0 % 360
    }
}

#[kernel]
fn fill(id: Id<1>, out: &mut [bool]) {
    out[id.x()] = Angle(0) == Angle(360);
}

fn main() {}
