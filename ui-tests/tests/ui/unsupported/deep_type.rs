use typecl::prelude::*;

#[device]
fn deep() {
    let _: Option<Option<Option<Option<Option<Option<Option<Option<Option<Option<Option<Option<Option<
    Option<Option<Option<Option<Option<Option<Option<Option<Option<Option<Option<Option<Option<
    Option<Option<Option<Option<Option<Option<Option<Option<Option<Option<Option<Option<Option<
    Option<Option<Option<Option<Option<Option<Option<Option<Option<Option<Option<Option<Option<
    Option<Option<Option<Option<Option<Option<Option<Option<Option<Option<Option<Option<Option<u8
    >>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>;
}

fn main() {}
