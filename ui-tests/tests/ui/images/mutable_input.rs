use typecl::image::*;
use typecl::prelude::*;

#[kernel]
fn filter(_: Id<2>, _both: &mut Image<R<f32>, 2>) {}

fn main() {}
