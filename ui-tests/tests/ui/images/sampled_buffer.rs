use typecl::image::*;
use typecl::prelude::*;

#[kernel]
fn filter(id: Id<1>, src: &Image<R<f32>, 1, Buffered>, out: &mut [f32]) {
    out[id.x()] = src.sample(Sampler(Nearest, ClampToEdge, Normalized), [0.5]);
}

fn main() {}
