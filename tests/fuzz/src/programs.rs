//! The generated code, and the functions that it shares.

#![allow(
    warnings,
    clippy::all,
    arithmetic_overflow,
    overflowing_literals,
    unconditional_panic,
    invalid_nan_comparisons
)]

use typecl::prelude::*;

use crate::Tally;
use crate::data::{Data, Output, Seen};
use crate::functions::Module;
use crate::grids::check_grids;

#[device]
fn f32_bits(value: f32) -> u64 {
    if value != value {
        1
    } else {
        value.to_bits() as u64
    }
}

#[device]
fn f64_bits(value: f64) -> u64 {
    if value != value { 1 } else { value.to_bits() }
}

#[device]
fn either<'a, T>(first: bool, a: &'a T, b: &'a T) -> &'a T {
    if first { a } else { b }
}

#[device]
fn twice<T>(value: T, f: impl Fn(T) -> T) -> T {
    f(f(value))
}

include!(concat!(env!("OUT_DIR"), "/programs.rs"));

/// The lines of the generated code from `start` to the end of that item, with their numbers.
pub fn listing(module: &str, start: &str) -> String {
    let source = include_str!(concat!(env!("OUT_DIR"), "/programs.rs"));
    let lines = (1..).zip(source.lines());
    let lines = lines.skip_while(|(_, line)| *line != format!("mod {module} {{"));
    let mut text = String::new();
    for (number, line) in lines.skip_while(|(_, line)| !line.trim_start().starts_with(start)) {
        text += &format!("{number:6} {line}\n");
        if line == "    }" {
            break;
        }
    }
    text
}
