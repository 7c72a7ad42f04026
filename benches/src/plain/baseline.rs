//! Checks a kernel of ours and its twin in OpenCL C, and races them.

use typecl::Device;
use typecl::ocl::builders::KernelBuilder;
use typecl::ocl::{self, OclPrm};

use crate::Result;
use crate::measure::{Contender, race};
use crate::opencl::{Floats, build, copy, launcher, product, upload};
use crate::report::{Report, Row};

/// One benchmark at one size.
pub struct Comparison<'a, T: OclPrm> {
    pub name: &'a str,
    pub grid: &'a [usize],
    /// What one run reads and writes, each byte counted once.
    pub bytes: usize,
    /// The C, whose kernel is called `name`, and guards against a padded grid.
    pub source: &'a str,
    /// The rules to try it with, each with how far its results may then be off.
    pub floats: &'a [(Floats, f64)],
    /// The output before a run, and after it as plain Rust gives it.
    pub initial: &'a [T],
    pub expected: &'a [T],
}

impl<T: OclPrm + Into<f64>> Comparison<'_, T> {
    pub fn check(&self, who: &str, actual: &[T], tolerance: f64) -> Result {
        if actual == self.expected {
            return Ok(());
        }
        let is_close = |(&a, &b): (&T, &T)| (a.into() - b.into()).abs() <= tolerance;
        match actual
            .iter()
            .zip(self.expected)
            .position(|pair| !is_close(pair))
        {
            None if actual.len() == self.expected.len() => Ok(()),
            place => {
                Err(format!("{who}'s {} differs from plain Rust at {place:?}", self.name).into())
            }
        }
    }

    /// The C's kernel takes `input`, its output, and what `scalars` adds.
    pub fn run<I: OclPrm>(
        &self,
        device: &Device,
        report: &mut Report,
        ours: Contender<'_>,
        input: &[I],
        scalars: impl Fn(&mut KernelBuilder<'_>),
    ) -> Result {
        let (input, output) = (upload(device, input)?, upload(device, self.initial)?);
        let mut actual = self.initial.to_vec();
        let mut contenders = vec![ours, copy(device, self.bytes)?];
        for &(floats, tolerance) in self.floats {
            let program = build(device, self.source, floats)?;
            let mut builder = ocl::Kernel::builder();
            builder
                .program(&program)
                .name(self.name)
                .queue(device.ocl_queue()?.clone());
            scalars(builder.arg(&input).arg(&output));
            for group in self.groups() {
                let mut launch = self.launcher(builder.build()?, group);
                output.write(self.initial).enq()?;
                launch()?;
                output.read(&mut actual).enq()?;
                self.check("OpenCL C", &actual, tolerance)?;
                contenders.push(launch);
            }
        }

        let times = race(device, &mut contenders)?;
        let (ours, copy) = (times[0], times[1]);
        let speed = self.bytes as f64 / ours.as_secs_f64() / 1e9;
        let share = 100.0 * copy.div_duration_f64(ours);
        for ((floats, _), times) in self
            .floats
            .iter()
            .zip(times[2..].chunks(self.groups().len()))
        {
            let (&theirs, group) = times
                .iter()
                .zip(self.groups())
                .min()
                .expect("there are groups");
            let group = group.map_or("the driver's".into(), product);
            report.add(Row {
                name: self.name,
                size: &product(self.grid),
                peer: floats.peer(),
                ours,
                theirs,
                note: format!("{speed:.0} GB/s, {share:.0}% of a copy; peer's group: {group}"),
            });
        }
        Ok(())
    }

    /// The driver's choice, and the usual ones.
    fn groups(&self) -> Vec<Option<&'static [usize]>> {
        match self.grid.len() {
            1 => vec![None, Some(&[256])],
            _ => vec![None, Some(&[16, 16]), Some(&[32, 8]), Some(&[8, 32])],
        }
    }

    fn launcher(&self, kernel: ocl::Kernel, group: Option<&[usize]>) -> Contender<'static> {
        // The driver can only choose well if the grid has small factors.
        let multiples = group.unwrap_or(if self.grid.len() == 1 {
            &[1024]
        } else {
            &[256, 32]
        });
        let padded = self
            .grid
            .iter()
            .zip(multiples)
            .map(|(extent, &it)| extent.next_multiple_of(it));
        launcher(kernel, &padded.collect::<Vec<_>>(), group)
    }
}
