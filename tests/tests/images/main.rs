//! Images, parts of buffers, and vectors.

mod descriptions;
mod kernels;
mod model;
mod panics;
mod parts;
mod samplers;
mod transfers;
mod vectors;
