use std::hash::Hash as PartialEq;

#[derive(PartialEq, typecl::DeviceType)]
struct Angle(u32);

fn main() {}
