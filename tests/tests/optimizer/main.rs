//! Each variant of a kernel gives plain Rust's results, and its C is readable.

mod build;
mod gpus;
mod passes;
mod printer;
mod proofs;
mod readable;
mod searches;
mod tactics;
mod variants;

use typecl::ocl;

/// Builds `source` with the driver.
fn compile(source: &str, options: &str) {
    let device = typecl_tests::device();
    let context = device.ocl_queue().unwrap().context();
    let mut builder = ocl::Program::builder();
    builder
        .src(source)
        .cmplr_opt(options)
        .devices(device.to_ocl());
    if let Err(error) = builder.build(&context) {
        panic!("{error}\n{source}");
    }
}

/// Without `#line`, so that a snapshot outlives an edit of the test.
fn without_lines(source: &str) -> String {
    let lines = source.split_inclusive('\n');
    lines.filter(|line| !line.starts_with("#line")).collect()
}
