//! Makes the Rust in the manual's pages doctests.

macro_rules! pages {
    ($($name:ident: $file:literal,)*) => {$(
        #[doc = include_str!(concat!("../../", $file))]
        mod $name {}
    )*};
}

pages! {
    readme: "README.md",
    images: "docs/images.md",
    interop: "docs/interop.md",
    queues: "docs/queues.md",
    runtime: "docs/runtime.md",
    transfers: "docs/transfers.md",
    moving_from_ocl: "docs/moving-from-ocl.md",
}
