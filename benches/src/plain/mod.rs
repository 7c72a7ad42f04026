//! Kernels as a newcomer writes them, against the same in OpenCL C as a competent person does.

mod harness;
mod kernels;

use typecl::Device;

pub use self::harness::{BEFORE_TUNING, FASTER_PEER};
use self::harness::{Bench, Options};
use crate::Result;
use crate::report::Report;

pub fn run(device: &Device, report: &mut Report) -> Result {
    let options = Options::parse(report.take_options())?;
    let main = kernels::ALL.iter().filter(|it| report.wants(it.name));
    let is_named = |name| report.is_named(name) || report.is_named("later");
    let wanted = Vec::from_iter(main.chain(kernels::LATER.iter().filter(|it| is_named(it.name))));
    if !wanted.is_empty() && (options.sweep.is_some() || options.turns.is_some()) {
        report.discard();
    }
    match (&wanted[..], &options.turns) {
        ([], _) => Ok(()),
        ([one], Some(turns)) => Bench::run(device, &options, one, turns),
        _ => harness::in_processes(device, &wanted, &options, report),
    }
}
