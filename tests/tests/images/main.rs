//! Images, parts of buffers, and vectors.

mod descriptions;
mod model;
mod panics;
mod parts;
mod transfers;
mod vectors;
