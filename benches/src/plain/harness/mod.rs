//! Checks a kernel of ours and its twin in OpenCL C, and races them.

mod check;
mod data;
mod options;
mod summary;
mod sweep;
mod twin;

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::time::Duration;

use typecl::{Array, Buffer, Device, Grid, ToDims, ocl};

use self::check::Samples;
pub use self::data::Data;
use self::data::{Argument, Value};
pub use self::options::Options;
use self::summary::Summary;
pub use self::sweep::in_processes;
use self::twin::Twin;
use crate::Result;
use crate::measure::{Contender, Pace, race_at};
use crate::opencl::{Floats, allocate, build, copy, product};
use crate::report::{Report, Row};

const FINAL: Pace = Pace {
    rounds: 9,
    turn: Duration::from_millis(5),
};

/// Small, middling and awkward, large, large and awkward. Unused numbers are 1.
pub type Sizes = [[usize; 3]; 4];

/// One kernel.
pub struct Benchmark {
    pub name: &'static str,
    pub on_gpu: Sizes,
    pub on_cpu: Sizes,
    /// The C, whose kernel is called `name`, takes its output first, and guards against a padded grid.
    pub source: &'static str,
    /// Makes the data for a size, and calls [`Bench::compare`].
    pub run: fn(&mut Bench<'_>, [usize; 3]) -> Result,
}

/// What limits a kernel.
#[derive(Clone, Copy)]
pub enum Work {
    /// The bytes that one run reads and writes, each counted once.
    Bytes(usize),
    /// Its floating-point operations.
    Flops(usize),
    /// Nothing that is easy to count.
    Other,
}

/// One kernel at one size, with a grid of `N` axes and one output of `D`.
pub struct Case<'a, T: Value, const N: usize, const D: usize> {
    pub grid: [usize; N],
    pub work: Work,
    /// As it is before a run.
    pub output: Data<T, D>,
    pub launch: &'a dyn Fn(&mut Buffer<T, D>) -> typecl::Result<()>,
    pub on_host: &'a dyn Fn(Grid<N>, &mut Array<T, D>),
    /// What the C takes after its output.
    pub arguments: &'a [&'a dyn Argument],
    /// For kernels with inexact functions. It is relative for numbers over 1.
    pub tolerance: f64,
    /// The element that an id writes, if that is not the one at the id.
    pub writes: Option<&'a dyn Fn([usize; N]) -> usize>,
}

impl<T: Value, const N: usize, const D: usize> Case<'_, T, N, D> {
    fn place(&self, id: [usize; N]) -> usize {
        let at_id = || (0..N).rfold(0, |place, axis| place * self.grid[axis] + id[axis]);
        self.writes.map_or_else(at_id, |writes| writes(id))
    }

    /// Leaves the result of one run in `output`.
    fn run_once(&self, output: &mut Buffer<T, D>) -> Result {
        output.copy_at(0, &self.output.buffer, ..)?;
        Ok((self.launch)(output)?)
    }
}

pub struct Bench<'a> {
    pub device: &'a Device,
    report: &'a mut Report,
    options: Options,
    summary: Summary,
    turns: sweep::Turns,
    /// Of the benchmark that is running.
    name: &'static str,
    source: &'static str,
    programs: HashMap<Floats, ocl::Program>,
    size: [usize; 3],
    is_large: bool,
}

impl<'a> Bench<'a> {
    pub fn new(device: &'a Device, report: &'a mut Report, options: Options) -> Result<Self> {
        Ok(Self {
            device,
            report,
            turns: sweep::Turns::new(options.turns.as_deref())?,
            options,
            summary: Summary::default(),
            name: "",
            source: "",
            programs: HashMap::new(),
            size: [1; 3],
            is_large: false,
        })
    }

    pub fn run(&mut self, benchmark: &Benchmark) -> Result {
        (self.name, self.source) = (benchmark.name, benchmark.source);
        self.programs.clear();
        let sizes = match self.device.kind().is_gpu() {
            true => benchmark.on_gpu,
            false => benchmark.on_cpu,
        };
        for (place, size) in sizes.into_iter().enumerate() {
            if self.options.wants_size(place) {
                fastrand::seed(1);
                self.turns.share()?;
                (self.size, self.is_large) = (size, place >= 2);
                (benchmark.run)(self, size)
                    .map_err(|error| format!("{} at {}: {error}", self.name, self.size()))?;
            }
        }
        Ok(())
    }

    pub fn compare<T: Value, const N: usize, const D: usize>(
        &mut self,
        mut case: Case<'_, T, N, D>,
    ) -> Result
    where
        [usize; N]: ToDims<N>,
    {
        if self.options.sweep.is_some() {
            return self.sweep(case);
        }
        let device = self.device;
        let samples = Samples::new(&mut case)?;
        let mut ours = device.zeros(case.output.buffer.dims())?;
        case.run_once(&mut ours)?;
        samples.check_ours(&ours, case.tolerance)?;

        let theirs = allocate(device, case.output.theirs.len())?;
        let mut contenders: Vec<Contender<'_>> = Vec::new();
        let mut peers = Vec::new();
        for floats in [Floats::Strict, Floats::Default] {
            if floats == Floats::Default && !self.source.contains("float") {
                continue;
            }
            let program = match self.programs.entry(floats) {
                Entry::Occupied(known) => known.into_mut(),
                Entry::Vacant(new) => new.insert(build(device, self.source, floats)?),
            };
            let twin = Twin::new(
                device,
                (program, floats),
                self.name,
                &case,
                &samples,
                &theirs,
            )?;
            if floats == Floats::Strict {
                check::compare_whole(&ours, &theirs, case.tolerance)?;
            }
            contenders.push(twin.launch);
            peers.push((floats, twin.group));
        }
        contenders.push(Box::new(|| Ok((case.launch)(&mut ours)?)));
        if let Work::Bytes(bytes) = case.work {
            contenders.push(copy(device, bytes)?);
        }

        let times = race_at(FINAL, device, &mut contenders)?;
        let (ours, copy) = (times[peers.len()], times[times.len() - 1]);
        let per_second = |count: usize| count as f64 / ours.as_secs_f64();
        let share = 100.0 * copy.div_duration_f64(ours);
        let rate = match case.work {
            Work::Bytes(bytes) => format!(
                "{:.0} GB/s, {share:.0}% of a copy; ",
                per_second(bytes) / 1e9
            ),
            Work::Flops(flops) => format!("{:.3} TFLOP/s; ", per_second(flops) / 1e12),
            Work::Other => String::new(),
        };
        let size = self.size();
        for ((floats, group), &theirs) in peers.iter().zip(&times) {
            self.report.add(Row {
                name: self.name,
                size: &size,
                peer: floats.peer(),
                ours,
                theirs,
                note: format!("{rate}peer's group: {group}"),
            });
            let ratio = theirs.div_duration_f64(ours);
            self.summary.add(
                floats.peer(),
                self.is_large,
                format!("{} {size}", self.name),
                ratio,
            );
        }
        Ok(())
    }

    pub fn summarize(&self) {
        self.summary.print();
    }

    fn size(&self) -> String {
        let axes = self
            .size
            .iter()
            .rposition(|&it| it != 1)
            .map_or(1, |last| last + 1);
        product(&self.size[..axes])
    }
}
