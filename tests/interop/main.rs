//! The features `hip`, `sycl`, `image` and `ndarray`.

mod crates;
mod header;
mod hip;
mod spans;
mod sycl;
