use typecl::prelude::*;

#[derive(DeviceType)]
pub struct Mesh {
    pub vertices: Vec<f32>,
}

fn main() {}
