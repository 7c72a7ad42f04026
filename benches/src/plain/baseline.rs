//! Checks a kernel of ours and its twin in OpenCL C, and races them.

use typecl::Device;
use typecl::ocl::builders::KernelBuilder;
use typecl::ocl::{self, OclPrm, SpatialDims};

use crate::Result;
use crate::measure::{Contender, race};
use crate::report::{Report, Row};

/// The float rules of the C.
#[derive(Clone, Copy, PartialEq)]
pub enum Floats {
    /// Rust's.
    Strict,
    /// The driver's, which may contract and approximate.
    Default,
}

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

fn upload<T: OclPrm>(device: &Device, data: &[T]) -> Result<ocl::Buffer<T>> {
    let buffer = ocl::Buffer::builder()
        .queue(device.ocl_queue()?.clone())
        .len(data.len())
        .build()?;
    buffer.write(data).enq()?;
    Ok(buffer)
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
            let program = self.build(device, floats)?;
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
                peer: match floats {
                    Floats::Strict => "OpenCL C",
                    Floats::Default => "OpenCL C, default floats",
                },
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

    fn build(&self, device: &Device, floats: Floats) -> Result<ocl::Program> {
        let mut builder = ocl::Program::builder();
        if floats == Floats::Strict {
            builder
                .src("#pragma OPENCL FP_CONTRACT OFF\n")
                .cmplr_opt("-cl-fp32-correctly-rounded-divide-sqrt");
        }
        let context = device.ocl_queue()?.context();
        Ok(builder
            .src(self.source)
            .devices(device.to_ocl())
            .build(&context)?)
    }

    #[allow(unsafe_code)]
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
        let global = dims(&padded.collect::<Vec<_>>());
        let local = group.map_or(SpatialDims::Unspecified, dims);
        Box::new(move || {
            // SAFETY: each baseline guards its ids with the extents of its buffers.
            Ok(unsafe {
                kernel
                    .cmd()
                    .global_work_size(global)
                    .local_work_size(local)
                    .enq()
            }?)
        })
    }
}

/// The driver's own copy with as much traffic, which is the ceiling for a kernel bound by memory.
fn copy(device: &Device, bytes: usize) -> Result<Contender<'static>> {
    let len = (bytes / 2).next_multiple_of(4096);
    let data = super::random_bytes(len);
    let (from, to) = (upload(device, &data)?, upload(device, &data)?);
    Ok(Box::new(move || {
        Ok(from.copy(&to, None, Some(len)).enq()?)
    }))
}

fn dims(extents: &[usize]) -> SpatialDims {
    match *extents {
        [x, y] => SpatialDims::Two(x, y),
        _ => SpatialDims::One(extents[0]),
    }
}

fn product(extents: &[usize]) -> String {
    extents
        .iter()
        .map(usize::to_string)
        .collect::<Vec<_>>()
        .join("x")
}
