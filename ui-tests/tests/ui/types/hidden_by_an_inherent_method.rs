use typecl::prelude::*;

#[device]
pub trait Get {
    fn get(self) -> u32;
}

#[derive(Clone, Copy, DeviceType)]
pub struct Value;

impl Value {
    pub fn get(self) -> u32 {
        1
    }
}

#[device]
impl Get for Value {
    fn get(self) -> u32 {
        2
    }
}

fn main() {}
