use typecl::prelude::*;

#[device]
pub struct Point(f32, f32);

fn main() {}
