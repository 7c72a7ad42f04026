use typecl::prelude::*;

#[derive(DeviceType)]
struct Meters(f32);

#[allow(non_snake_case)]
fn Miles(count: f32) -> Meters {
    Meters(1609.0 * count)
}

#[kernel]
fn fill(id: Id<1>, out: &mut [Meters]) {
    out[id.x()] = Miles(1.0);
}

fn main() {}
