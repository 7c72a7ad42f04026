use typecl::prelude::*;

pub struct Guard;

#[device]
impl Drop for Guard {
    fn drop(&mut self) {}
}

fn main() {}
