use typecl::prelude::*;

#[kernel]
fn fill(id: Id<1>, out: &mut [f32]) {
    out[id.x()] = match Some((id.x(), 1)) {
        Some((n, _) | (_, n)) if n == 1 => 1.0,
        _ => 0.0,
    };
}

fn main() {}
