//! Checks a kernel of ours and its twins, and races them.

mod check;
mod data;
mod options;
mod processes;
mod race;
mod summary;
mod sweep;
mod twin;

use std::path::Path;

use typecl::{Array, Buffer, Device, Grid, ToDims};

pub use self::data::Data;
use self::data::{Argument, Value};
pub use self::options::Options;
use self::processes::Turns;
pub use self::processes::in_processes;
pub use self::summary::{BEFORE_TUNING, FASTER_PEER};
use crate::Result;
use crate::opencl::product;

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

/// One kernel at one size, in a process of its own.
pub struct Bench<'a> {
    pub device: &'a Device,
    options: &'a Options,
    /// For the device, and for the host's cores.
    device_turns: &'a Turns,
    host_turns: &'a Turns,
    name: &'static str,
    source: &'static str,
    size: [usize; 3],
}

impl<'a> Bench<'a> {
    pub fn run(
        device: &'a Device,
        options: &'a Options,
        benchmark: &Benchmark,
        turns: &Path,
    ) -> Result {
        let sizes = match device.kind().is_gpu() {
            true => benchmark.on_gpu,
            false => benchmark.on_cpu,
        };
        let size = sizes[options.places().next().unwrap_or(0)];
        let mut bench = Self {
            device,
            options,
            device_turns: Turns::shared(&turns.join("device"))?,
            host_turns: Turns::shared(&turns.join("host"))?,
            name: benchmark.name,
            source: benchmark.source,
            size,
        };
        fastrand::seed(1);
        (benchmark.run)(&mut bench, size)
            .map_err(|error| format!("{} at {}: {error}", bench.name, bench.size()).into())
    }

    pub fn compare<T: Value, const N: usize, const D: usize>(
        &mut self,
        case: Case<'_, T, N, D>,
    ) -> Result
    where
        [usize; N]: ToDims<N>,
    {
        match self.options.sweep {
            Some(_) => self.sweep(case),
            None => self.race(case),
        }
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
