//! What `#[kernel]` adds to `cargo check`, and how times grow with a kernel's length.

use std::time::Duration;

use super::project::Project;
use super::sample::{kernel, with_hidden_types};
use crate::Result;
use crate::report::{Report, Row};

pub const MANY: &str = "check";
pub const LONG: &str = "growth";

/// A program with its dependencies already checked.
fn project() -> Result<Project> {
    let project = Project::with_typecl("checked")?;
    project.write_main("fn main() {}")?;
    project.cpu_time("cargo check")?;
    Ok(project)
}

fn program(kernels: &str, main: &str) -> String {
    format!("#![allow(unused)]\nuse typecl::prelude::*;\n\n{kernels}\nfn main() {{ {main} }}\n")
}

fn median(mut measure: impl FnMut() -> Result<Duration>) -> Result<Duration> {
    let mut times = [measure()?, measure()?, measure()?];
    times.sort();
    Ok(times[1])
}

fn check(project: &Project, source: &str) -> Result<Duration> {
    median(|| {
        project.write_main(source)?;
        project.cpu_time("cargo check")
    })
}

pub fn many_kernels(report: &mut Report) -> Result {
    let project = project()?;
    let source = program(
        &String::from_iter((0..100).map(|seed| kernel(seed, 30))),
        "",
    );
    let theirs = check(&project, &source.replace("#[kernel]", ""))?;
    let ours = check(&project, &source)?;
    report.add(Row {
        name: MANY,
        size: "100 × 30",
        peer: "the same without #[kernel]",
        ours,
        theirs,
        note: format!("CPU time; adds {:.2?}", ours.saturating_sub(theirs)),
    });
    Ok(())
}

pub fn long_kernel(report: &mut Report) -> Result {
    let project = project()?;
    let mut shortest = None;
    for lines in [500, 1000, 2000, 5000] {
        let source = program(&kernel(0, lines), "kernel_0::source().unwrap();");
        let hidden = with_hidden_types(&kernel(0, lines));
        let checking = check(&project, &source)?;
        project.cpu_time("cargo build")?;
        let times = [
            checking,
            median(|| project.cpu_time("target/debug/sample"))?,
            check(&project, &program(&hidden, ""))?,
            check(&project, &program(&hidden.replace("#[kernel]", ""), ""))?,
        ];
        let (first_lines, first_times) = *shortest.get_or_insert((lines, times));
        let steps = [
            "check",
            "source()",
            "check of hidden types",
            "check without #[kernel]",
        ];
        for (at, step) in steps.into_iter().enumerate() {
            report.add(Row {
                name: LONG,
                size: &format!("{lines} lines"),
                peer: &format!("{step}, if linear"),
                ours: times[at],
                theirs: first_times[at].mul_f64(lines as f64 / first_lines as f64),
                note: "CPU time".into(),
            });
        }
    }
    Ok(())
}
