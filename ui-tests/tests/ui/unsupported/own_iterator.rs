use typecl::prelude::*;

#[derive(DeviceType)]
struct Ones;

impl Iterator for Ones {
    type Item = f32;

    fn next(&mut self) -> Option<f32> {
        Some(1.0)
    }
}

#[kernel]
fn fill(id: Id<1>, out: &mut [f32]) {
    for x in Ones {
        out[id.x()] += x;
    }
}

fn main() {}
