use typecl::image::*;
use typecl::prelude::*;

#[kernel]
fn filter(id: Id<2>, dst: &mut OutputImage<Rgba<Unorm8>, 2>) {
    let _ = dst.read(id);
}

fn main() {}
