use typecl::image::*;
use typecl::prelude::*;

pub fn run(image: &mut DeviceImage<R<u8>, 2>, rect: Rect<3>) -> typecl::Result<()> {
    image.write_rect(rect, &[0])
}

fn main() {}
