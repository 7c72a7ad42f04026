use typecl::prelude::*;

#[kernel]
fn clear(id: Id<2>, picture: &mut Array<u8, 2>) {
    picture[id] = 0;
}

pub fn run(device: &Device, mut picture: Buffer<u8, 2>) -> typecl::Result<()> {
    clear::launch(device, picture.len(), &mut picture)
}

fn main() {}
