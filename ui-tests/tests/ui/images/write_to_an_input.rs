use typecl::image::*;
use typecl::prelude::*;

#[kernel]
fn filter(id: Id<2>, src: &Image<R<f32>, 2>) {
    src.write(id, 1.0);
}

fn main() {}
