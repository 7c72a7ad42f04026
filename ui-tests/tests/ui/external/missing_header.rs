use typecl::prelude::*;

#[extern_kernel(source = "#include \"absent.h\"")]
fn fill(id: Id<1>);

fn main() {}
