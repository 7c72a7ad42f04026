use typecl::prelude::*;

#[derive(DeviceType)]
pub struct Guard(u32);

impl Drop for Guard {
    fn drop(&mut self) {}
}

fn main() {}
