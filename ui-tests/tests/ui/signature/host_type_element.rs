use typecl::prelude::*;

struct Particle {
    mass: f32,
}

#[kernel]
fn fill(id: Id<1>, particles: &[Particle], out: &mut [f32]) {
    out[id.x()] = particles[id.x()].mass;
}

fn main() {}
