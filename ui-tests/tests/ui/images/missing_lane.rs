use typecl::prelude::*;

#[kernel]
fn depth(id: Id<1>, points: &[Vec2<f32>], out: &mut [f32]) {
    out[id.x()] = points[id.x()].z();
}

fn main() {}
