use typecl::prelude::*;

#[derive(DeviceType)]
struct Counted(u32);

impl Clone for Counted {
    fn clone(&self) -> Self {
        Self(self.0 + 1)
    }
}

#[kernel]
fn fill(id: Id<1>, out: &mut [f32]) {
    out[id.x()] = Counted(0).clone().0 as f32;
}

fn main() {}
