//! What the tests share.

mod child;
mod executor;
mod host_panic;
mod intercept;
mod oracle;

use std::io::Write;
use std::sync::Once;

pub use child::{Child, Output};
pub use executor::block_on;
pub use host_panic::{HostPanic, host_panic};
pub use oracle::compare;
use proptest::test_runner::{Config, RngSeed};
use typecl::Device;

/// The device under test, which `TYPECL_DEVICE` can select. The first call names it.
pub fn device() -> Device {
    static NAMED: Once = Once::new();
    let device = Device::best().unwrap();
    // The test harness captures `eprintln!`, but not the stream itself.
    NAMED.call_once(|| drop(writeln!(std::io::stderr(), "testing on {device}")));
    device
}

/// Settings for a property test that runs the same `cases` each time.
pub fn seeded(cases: u32) -> Config {
    Config {
        cases,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Config::default()
    }
}
