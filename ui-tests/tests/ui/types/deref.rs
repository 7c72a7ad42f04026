use typecl::prelude::*;

#[derive(DeviceType)]
pub struct Metres(f32);

impl std::ops::Deref for Metres {
    type Target = f32;

    fn deref(&self) -> &f32 {
        &self.0
    }
}

fn main() {}
