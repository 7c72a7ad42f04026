use typecl::prelude::*;

#[device]
pub fn scaling(factor: f32) -> impl Fn(f32) -> f32 {
    move |x| factor * x
}

fn main() {}
