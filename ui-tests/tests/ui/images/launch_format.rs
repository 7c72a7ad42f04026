use typecl::image::*;
use typecl::prelude::*;

#[kernel]
fn filter(id: Id<2>, dst: &mut OutputImage<Rgba<Unorm8>, 2>) {
    dst.write(id, Vec4::splat(0.0));
}

pub fn run(device: &Device, dst: &mut DeviceImage<Bgra<Unorm8>, 2>) -> typecl::Result<()> {
    filter::launch(device, [8, 8], dst)
}

fn main() {}
