//! The cache and the tuner. Both are set up once in a process, so most tests start their own.

mod cache;
mod clock;
mod driver;
mod inspection;
mod tuner;
