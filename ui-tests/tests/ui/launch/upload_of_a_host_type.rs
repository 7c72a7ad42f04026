use typecl::prelude::*;

pub struct Particle {
    pub mass: f32,
}

pub fn run(device: &Device) {
    let _ = device.upload(&[Particle { mass: 1.0 }]);
}

fn main() {}
