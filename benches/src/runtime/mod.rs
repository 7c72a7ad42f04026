//! What typecl costs besides its kernels' own work. `docs/compile-time.md` gives the method.

mod chains;
mod checking;
mod cold_build;
mod launches;
mod overlap;
mod project;
mod sample;
mod starts;
mod transfers;

use typecl::Device;

use crate::Result;
use crate::report::Report;

pub fn run(device: &Device, report: &mut Report) -> Result {
    transfers::run(device, report)?;
    if report.wants(overlap::NAME) {
        overlap::run(device, report)?;
    }
    if report.wants(chains::NAME) {
        chains::run(device, report)?;
    }
    if report.wants(launches::NAME) {
        launches::run(device, report)?;
    }
    if report.wants(starts::NAME) {
        starts::run(device, report)?;
    }
    if report.wants(checking::MANY) {
        checking::many_kernels(report)?;
    }
    if report.wants(checking::LONG) {
        checking::long_kernel(report)?;
    }
    if report.wants(cold_build::NAME) {
        cold_build::run(report)?;
    }
    Ok(())
}
