// Runs the random programs of `generator/` on a device and as plain Rust, and compares them.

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

/// With `FUZZ_PART=2/8`, the second of every eight, so that eight processes can share the builds.
fn part<T>(all: &[T]) -> impl Iterator<Item = &T> {
    let setting = std::env::var("FUZZ_PART").unwrap_or("1/1".into());
    let numbers = (setting.split_once('/')).and_then(|(a, b)| a.parse().ok().zip(b.parse().ok()));
    let numbers = numbers.filter(|&(part, of): &(usize, usize)| (1..=of).contains(&part));
    let (part, of) = numbers.expect("FUZZ_PART is a fraction such as 2/8");
    all.iter().skip(part - 1).step_by(of)
}

fn main() -> ExitCode {
    let modules = part(programs::MODULES).map(|it| it.check());
    let kernels = part(programs::GRID_KERNELS).map(|check| check());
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
