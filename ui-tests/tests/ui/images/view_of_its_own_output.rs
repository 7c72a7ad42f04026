use typecl::prelude::*;

#[kernel]
fn copy(id: Id<1>, x: &[u8], y: &mut [u8]) {
    y[id.x()] = x[id.x()];
}

pub fn run(device: &Device, mut buffer: Buffer<u8>) -> typecl::Result<()> {
    copy::launch(device, 4, &buffer.view(1..)?, &mut buffer)
}

fn main() {}
