//! Kernels as a newcomer writes them, against the same in OpenCL C as a competent person does.

mod harness;
mod kernels;

use typecl::Device;

use self::harness::{Bench, Options};
use crate::Result;
use crate::report::Report;

pub fn run(device: &Device, report: &mut Report) -> Result {
    let options = Options::parse(report.take_options())?;
    let wanted = Vec::from_iter(kernels::ALL.iter().filter(|it| report.wants(it.name)));
    if options.sweep.is_some() && !wanted.is_empty() {
        report.discard();
        if options.turns.is_none() {
            return harness::in_processes(device, &wanted, &options);
        }
    }
    let mut bench = Bench::new(device, report, options)?;
    wanted.into_iter().try_for_each(|it| bench.run(it))?;
    bench.summarize();
    Ok(())
}
