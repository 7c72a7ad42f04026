use typecl::image::*;
use typecl::prelude::*;

#[kernel]
fn filter(id: Id<1>, src: &Image<R<u8>, 1>, out: &mut [u32]) {
    out[id.x()] = src.sample(Sampler(Linear, ClampToEdge, Normalized), [0.5]);
}

fn main() {}
