mod panic;

pub use panic::Panic;
