use typecl::image::*;
use typecl::prelude::*;

#[kernel]
fn filter(id: Id<2>, dst: &mut OutputImage<Rgba<Unorm8>, 2>) {
    dst.write([id.x(), id.y(), 0], Vec4::splat(0.0));
}

fn main() {}
