use typecl::image::*;
use typecl::prelude::*;

#[kernel]
fn filter(id: Id<2>, src: &Image<R<f32>, 2>, out: &mut [f32]) {
    out[0] = src.read([id.x()]);
}

fn main() {}
