use typecl::prelude::*;

#[kernel]
pub struct Fill;

fn main() {}
