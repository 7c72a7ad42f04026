use typecl::prelude::*;

#[derive(DeviceType)]
pub struct Point(f32);

impl Point {
    #[device]
    pub fn x(&self) -> f32 {
        self.0
    }
}

fn main() {}
