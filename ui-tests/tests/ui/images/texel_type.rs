use typecl::image::*;
use typecl::prelude::*;

#[kernel]
fn filter(id: Id<2>, dst: &mut OutputImage<Rgba<Unorm8>, 2>) {
    dst.write(id, Vec4::<u32>::splat(255));
}

fn main() {}
