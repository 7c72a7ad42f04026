use typecl::prelude::*;

#[extern_kernel(source = "kernel void fill(global float *data, uint len) {}")]
fn fill(id: Id<1>, data: &mut [f32]);

fn main() {}
