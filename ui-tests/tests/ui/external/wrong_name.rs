use typecl::prelude::*;

#[extern_kernel(source = "kernel void fill(global float *data, uint len) {}")]
fn full(id: Id<1>, data: &mut [f32], len: u32);

fn main() {}
