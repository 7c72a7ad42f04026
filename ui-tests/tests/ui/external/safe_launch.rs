use typecl::prelude::*;

#[extern_kernel(source = "kernel void fill(global float *data, uint len) {}")]
fn fill(id: Id<1>, data: &mut [f32], len: u32);

fn main() {
    let device = Device::best().unwrap();
    let _ = fill::launch(&device, 1, &mut device.zeros(1).unwrap(), 1);
}
