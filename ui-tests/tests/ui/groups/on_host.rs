use typecl::prelude::*;

#[kernel(group = 64)]
fn fill(id: Id<1>, out: &mut [f32]) {
    out[id.x()] = id.group().sum(1.0);
}

pub fn run() {
    fill::on_host(64, &mut [0.0; 64]);
}

fn main() {}
