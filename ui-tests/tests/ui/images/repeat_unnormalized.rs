use typecl::image::*;
use typecl::prelude::*;

#[kernel]
fn filter(id: Id<2>, src: &Image<R<f32>, 2>, out: &mut [f32]) {
    out[id.x()] = src.sample(Sampler(Nearest, Repeat, Unnormalized), [0.5, 0.5]);
}

fn main() {}
