use typecl::prelude::*;

#[kernel]
fn saxpy(id: Id<1>, a: f32, x: &[f32], y: &mut [f32]) {
    y[id.x()] += a * x[id.x()];
}

pub fn run(device: &Device, x: &[f32], mut y: Buffer<f32>) -> typecl::Result<()> {
    saxpy::launch(device, 4, 2.0, x, &mut y)
}

fn main() {}
