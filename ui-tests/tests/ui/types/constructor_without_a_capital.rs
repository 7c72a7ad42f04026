use typecl::prelude::*;

#[derive(DeviceType)]
struct 点(f32, f32);

fn main() {}
