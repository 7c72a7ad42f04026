use typecl::prelude::*;

#[derive(DeviceType)]
pub struct Tree(u32);

#[device]
impl Tree {
    pub fn depth(&self, n: u32) -> u32 {
        if n < self.0 { 0 } else { 1 + self.depth(n / 2) }
    }
}

fn main() {}
