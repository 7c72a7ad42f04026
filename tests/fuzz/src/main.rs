//! Runs the random programs of `generator/` on a device and as plain Rust, and compares them.

mod cases;
mod data;
mod functions;
mod grids;
mod programs;

use std::process::ExitCode;

use typecl_tests::HostPanic;

const PROFILE: &str = if cfg!(debug_assertions) {
    "debug"
} else {
    "release"
};

#[derive(Default)]
struct Tally {
    functions: usize,
    failed_functions: usize,
    kernels: usize,
    failed_kernels: usize,
    /// The different ones that applied, added up over the kernels.
    tactics: usize,
    /// How many runs came to their end, and how many panicked.
    results: usize,
    panics: usize,
}

impl Tally {
    fn add(self, other: Self) -> Self {
        Self {
            functions: self.functions + other.functions,
            failed_functions: self.failed_functions + other.failed_functions,
            kernels: self.kernels + other.kernels,
            failed_kernels: self.failed_kernels + other.failed_kernels,
            tactics: self.tactics + other.tactics,
            results: self.results + other.results,
            panics: self.panics + other.panics,
        }
    }
}

fn report(seed: u64, failure: &str) {
    println!("FAILED: seed {seed} in {PROFILE}: {failure}\n");
}

fn panic_difference(found: &typecl::Panic, expected: Option<&HostPanic>) -> Option<String> {
    match expected {
        Some(expected) if expected.is_reported_as(&found.into()) => None,
        Some(expected) => Some(format!("{found}\nbut on the host: {expected:?}")),
        None => Some(format!("only the device panics: {found}")),
    }
}

fn main() -> ExitCode {
    let modules = programs::MODULES.iter().map(|it| it.check());
    let kernels = programs::GRID_KERNELS.iter().map(|check| check());
    let all = modules.chain(kernels).fold(Tally::default(), Tally::add);
    println!(
        "{PROFILE}: {} of {} functions and {} of {} kernels passed, with {} forced tactics; {} results and {} panics compared",
        all.functions - all.failed_functions,
        all.functions,
        all.kernels - all.failed_kernels,
        all.kernels,
        all.tactics,
        all.results,
        all.panics,
    );
    match all.failed_functions + all.failed_kernels {
        0 => ExitCode::SUCCESS,
        _ => ExitCode::FAILURE,
    }
}

#[test]
fn random_programs_match_plain_rust() {
    assert_eq!(main(), ExitCode::SUCCESS);
}
