use typecl::prelude::*;

#[derive(DeviceType)]
#[repr(C, packed)]
pub struct Header {
    pub tag: u8,
    pub len: u32,
}

fn main() {}
