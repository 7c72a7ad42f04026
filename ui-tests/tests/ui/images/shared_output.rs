use typecl::image::*;
use typecl::prelude::*;

#[kernel]
fn filter(_: Id<2>, _dst: &OutputImage<R<f32>, 2>) {}

fn main() {}
