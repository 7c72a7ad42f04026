// Writes random, well-typed Rust for `src/main.rs` to run.
//
// Each seed gives one module: some types and helpers, functions that use them, and one kernel that
// calls any of those functions, because a driver takes long to build even an empty kernel. A
// seed also gives a kernel that indexes buffers by its id.
//
// The programs end, have no races, and use only operations whose results Rust defines exactly.

mod borrow;
mod chain;
mod expr;
mod grid;
mod module;
mod pattern;
mod place;
mod scope;
mod stmt;
mod template;
mod types;

use std::path::Path;
use std::{env, fs};

const FUNCTIONS_PER_SEED: u64 = 25;
const FUNCTIONS_PER_GRID_KERNEL: u64 = 100;

fn setting(name: &str, default: u64) -> u64 {
    println!("cargo::rerun-if-env-changed={name}");
    match env::var(name) {
        Ok(text) => text
            .parse()
            .unwrap_or_else(|_| panic!("{name} must be a whole number, not {text:?}")),
        Err(_) => default,
    }
}

fn main() {
    let checks_overflow = env::var_os("CARGO_CFG_DEBUG_ASSERTIONS").is_some();
    let first = setting("FUZZ_SEED", 0);
    let count = setting("FUZZ_COUNT", 150);
    let (mut text, mut modules, mut grids) = (String::new(), String::new(), String::new());
    for index in 0..count.div_ceil(FUNCTIONS_PER_SEED) {
        let seed = first.wrapping_add(index);
        let functions = FUNCTIONS_PER_SEED.min(count - index * FUNCTIONS_PER_SEED);
        text += &scope::Generator::new(seed, checks_overflow).module(seed, functions);
        modules += &format!("seed_{seed}::MODULE, ");
    }
    let kernels = setting("FUZZ_KERNELS", count.div_ceil(FUNCTIONS_PER_GRID_KERNEL));
    for seed in (0..kernels).map(|index| first.wrapping_add(index)) {
        text += &scope::Generator::new(!seed, checks_overflow).grid_kernel(seed);
        grids += &format!("grid_{seed}::check, ");
    }
    text += &format!("pub const MODULES: &[Module] = &[{modules}];\n");
    text += &format!("pub const GRID_KERNELS: &[fn() -> Tally] = &[{grids}];\n");
    let folder = env::var_os("OUT_DIR").expect("cargo sets OUT_DIR");
    fs::write(Path::new(&folder).join("programs.rs"), indented(&text)).unwrap();
}

fn indented(text: &str) -> String {
    let mut depth = 0;
    let mut result = String::new();
    for line in text.lines().filter(|line| !line.is_empty()) {
        depth -= usize::from(line.starts_with('}'));
        result += &format!("{}{line}\n", "    ".repeat(depth));
        depth += usize::from(line.ends_with('{'));
    }
    result
}
