use typecl::prelude::*;

#[kernel(group = 64)]
fn fill(id: Id<1>, out: &mut [f32]) {
    #[unroll(many)]
    for _ in 0..4 {
        out[id.x()] += 1.0;
    }
}

fn main() {}
