use typecl::prelude::*;

#[kernel(group = 64)]
fn fill(id: Id<1>, out: &mut [f32]) {
    loop {
        id.group().barrier();
        if out[id.x()] > 1.0 {
            break;
        }
        out[id.x()] += 0.5;
    }
}

fn main() {}
