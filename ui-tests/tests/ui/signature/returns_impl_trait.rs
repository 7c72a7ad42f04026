use typecl::prelude::*;

#[device]
pub fn evens(n: u32) -> impl Iterator<Item = u32> {
    (0..n).step_by(2)
}

fn main() {}
