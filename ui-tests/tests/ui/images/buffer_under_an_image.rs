use typecl::image::*;
use typecl::prelude::*;

pub fn run(mut buffer: Buffer<f32>) -> typecl::Result<()> {
    let image = DeviceImage::<R<f32>, 1, Buffered>::over_buffer(buffer, 4)?;
    buffer.fill(1.0)?;
    image.to_vec().map(drop)
}

fn main() {}
