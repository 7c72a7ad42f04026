//! Checks an example's kernel and its twin in OpenCL C, and races them.

use typecl::Device;
use typecl::ocl::{self, OclPrm};

use crate::Result;
use crate::measure::{Contender, race};
use crate::opencl::{Floats, build, copy, launcher, product, upload};
use crate::report::{Report, Row};

/// What one run does.
pub enum Work {
    /// Those that it reads and writes, each counted once.
    Bytes(usize),
    /// Pairs of bodies.
    Pairs(usize),
}

/// One benchmark at one size.
pub struct Twin<'a, T> {
    pub name: &'a str,
    /// The size of the input, which the C's kernel takes after its input and its output.
    pub size: &'a [usize],
    pub grid: &'a [usize],
    pub group: &'a [usize],
    pub work: Work,
    /// The C, whose kernel is called `name`, and the example's constants for it.
    pub source: &'a str,
    pub constants: &'a [(&'a str, f64)],
    /// The float rules to try it with.
    pub floats: &'a [Floats],
    /// The length of the output, which starts as zeros.
    pub output_len: usize,
    /// Whether an output agrees with plain Rust, as far as it can under these rules.
    pub is_right: &'a dyn Fn(&[T], Floats) -> bool,
}

impl<T: OclPrm> Twin<'_, T> {
    pub fn check(&self, who: &str, output: &[T], floats: Floats) -> Result {
        match output.len() == self.output_len && (self.is_right)(output, floats) {
            true => Ok(()),
            false => Err(format!("{who}'s {} differs from plain Rust", self.name).into()),
        }
    }

    pub fn run<I: OclPrm>(
        &self,
        device: &Device,
        report: &mut Report,
        ours: Contender<'_>,
        input: &[I],
    ) -> Result {
        let defines = self.constants.iter();
        let defines = defines.map(|(name, value)| format!("#define {name} {value}\n"));
        let source = String::from_iter(defines) + self.source;
        let (input, mut contenders) = (upload(device, input)?, vec![ours]);
        // A kernel does not keep its buffers alive.
        let mut outputs = Vec::new();
        for &floats in self.floats {
            let mut actual = vec![T::default(); self.output_len];
            let (program, output) = (build(device, &source, floats)?, upload(device, &actual)?);
            let mut builder = ocl::Kernel::builder();
            builder.program(&program).name(self.name);
            builder.queue(device.ocl_queue()?.clone());
            builder.arg(&input).arg(&output);
            for &extent in self.size {
                builder.arg(u32::try_from(extent)?);
            }
            let mut launch = launcher(builder.build()?, self.grid, Some(self.group));
            launch()?;
            output.read(&mut actual).enq()?;
            self.check("OpenCL C", &actual, floats)?;
            contenders.push(launch);
            outputs.push(output);
        }
        if let Work::Bytes(bytes) = self.work {
            contenders.push(copy(device, bytes)?);
        }

        let times = race(device, &mut contenders)?;
        let ours = times[0];
        let billions_a_second = |count| count as f64 / ours.as_secs_f64() / 1e9;
        let note = match self.work {
            Work::Bytes(bytes) => {
                let share = 100.0 * times[times.len() - 1].div_duration_f64(ours);
                format!(
                    "{:.0} GB/s, {share:.0}% of a copy",
                    billions_a_second(bytes)
                )
            }
            Work::Pairs(pairs) => format!("{:.1} G pairs/s", billions_a_second(pairs)),
        };
        for (floats, &theirs) in self.floats.iter().zip(&times[1..]) {
            report.add(Row {
                name: self.name,
                size: &product(self.size),
                peer: floats.peer(),
                ours,
                theirs,
                note: note.clone(),
            });
        }
        Ok(())
    }
}
