use typecl::prelude::*;

#[kernel]
fn fill(id: Id<1>, out: &mut [f32]) {
    let f: &dyn Fn() -> f32 = &|| 1.0;
    out[id.x()] = f();
}

fn main() {}
