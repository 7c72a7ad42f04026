use typecl::prelude::*;

#[kernel]
unsafe fn copy(id: Id<1>, x: &[f32], y: &mut [f32]) {
    y[id.x()] = unsafe { *x.get_unchecked(id.x()) };
}

pub fn run(device: &Device, x: Buffer<f32>, mut y: Buffer<f32>) -> typecl::Result<()> {
    copy::launch(device, 4, &x, &mut y)
}

fn main() {}
