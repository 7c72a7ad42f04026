use typecl::prelude::*;

#[derive(DeviceType)]
pub union Bits {
    float: f32,
    integer: u32,
}

fn main() {}
