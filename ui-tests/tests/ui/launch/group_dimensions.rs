use typecl::prelude::*;

#[kernel]
fn clear(id: Id<2>, picture: &mut Array<u8, 2>) {
    picture[id] = 0;
}

pub fn run(device: &Device, mut picture: Buffer<u8, 2>) -> typecl::Result<()> {
    clear::launch(device, Grid::new([8, 8])?.with_group([4, 4, 1])?, &mut picture)
}

fn main() {}
