//! Times typecl beside its peers. `docs/performance.md` gives the method.

mod algorithms;
mod chart;
mod cubecl;
mod images;
mod measure;
mod opencl;
mod plain;
mod programs;
mod report;
mod runtime;

use std::path::Path;
use std::process::ExitCode;

use report::Report;
use typecl::Device;

type Result<T = ()> = std::result::Result<T, Box<dyn std::error::Error>>;
type Suite = fn(&Device, &mut Report) -> Result;

const SUITES: &[(&str, Suite)] = &[
    ("plain", plain::run),
    ("images", images::run),
    ("algorithms", algorithms::run),
    ("programs", programs::run),
    ("runtime", runtime::run),
];

fn main() -> ExitCode {
    match run() {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        }
    }
}

fn run() -> Result {
    // Cargo starts it in its own folder, and adds `--bench`.
    if let Some(folder) = std::env::var_os("CARGO_MANIFEST_DIR") {
        std::env::set_current_dir(Path::new(&folder).join(".."))?;
    }
    let mut arguments = std::env::args_os()
        .skip(1)
        .filter(|it| it != "--bench")
        .map(|it| it.to_string_lossy().into_owned());
    let wanted = arguments.next();
    if wanted.as_deref() == Some("chart") {
        return chart::draw();
    }
    let Some((name, suite)) = SUITES
        .iter()
        .find(|(name, _)| Some(*name) == wanted.as_deref())
    else {
        let names: Vec<_> = SUITES.iter().map(|(name, _)| *name).collect();
        let names = names.join(", ");
        return Err(
            format!("name a suite ({names}), and then perhaps some of its benchmarks").into(),
        );
    };
    let device = Device::best()?;
    println!("suite {name} on {device}");
    let mut report = Report::new(arguments);
    suite(&device, &mut report)?;
    report.save(name, &device)
}
