use typecl::prelude::*;

#[derive(Clone, Copy)]
struct Settings {
    scale: f32,
}

#[kernel]
fn fill(id: Id<1>, settings: Settings, out: &mut [f32]) {
    out[id.x()] = settings.scale;
}

fn main() {}
