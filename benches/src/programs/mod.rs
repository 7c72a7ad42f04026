//! Whole programs in everyday Rust, against what one would write for each in OpenCL C.

mod bfs;
mod flow;
mod path_tracer;
mod sha256;

use std::time::{Duration, Instant};

use typecl::Device;
use typecl::ocl::builders::KernelBuilder;
use typecl::ocl::{self, OclPrm};
use typecl::tuning::{Mode, inspect};

use crate::Result;
use crate::measure::{Contender, Pace, race_at};
use crate::opencl::{Floats, build, launcher, product};
use crate::report::{Report, Row};

type Program = fn(&mut Race<'_>) -> Result;

const PROGRAMS: [(&str, Program); 4] = [
    ("path_tracer", path_tracer::run),
    ("flow", flow::run),
    ("sha256", sha256::run),
    ("bfs", bfs::run),
];

pub fn run(device: &Device, report: &mut Report) -> Result {
    let mut shows_source = false;
    for option in report.take_options() {
        match &*option {
            "--source" => shows_source = true,
            _ => return Err("the one option is `--source`, which prints the C that ran".into()),
        }
    }
    for (name, run) in PROGRAMS {
        if report.wants(name) {
            fastrand::seed(1);
            run(&mut Race {
                device,
                report,
                name,
                shows_source,
            })?;
        }
    }
    Ok(())
}

struct Race<'a> {
    device: &'a Device,
    report: &'a mut Report,
    name: &'static str,
    shows_source: bool,
}

/// The C under some float rules, in groups of one shape.
struct Twin<'a> {
    floats: Floats,
    group: String,
    run: Contender<'a>,
}

/// How long the tuner may take before the race.
const TUNING: Duration = Duration::from_secs(5);

const PACE: Pace = Pace {
    rounds: 7,
    turn: Duration::from_millis(20),
};

impl Race<'_> {
    fn by_device<T>(&self, on_gpu: T, on_cpu: T) -> T {
        if self.device.kind().is_gpu() {
            on_gpu
        } else {
            on_cpu
        }
    }

    /// A twin for each usual group and, if it has floats, for each of their rules.
    fn twins(
        &self,
        source: &str,
        grid: &[usize],
        arguments: impl Fn(&mut KernelBuilder<'_>),
    ) -> Result<Vec<Twin<'static>>> {
        let groups: &[&[usize]] = match grid {
            [_] => &[&[64], &[256]],
            _ => &[&[16, 16], &[32, 8], &[8, 8], &[128, 1]],
        };
        let rules = [Floats::Strict, Floats::Default];
        let mut twins = Vec::new();
        for floats in rules
            .into_iter()
            .take(1 + usize::from(source.contains("float")))
        {
            let program = build(self.device, source, floats)?;
            for &group in groups {
                let mut kernel = ocl::Kernel::builder();
                kernel
                    .program(&program)
                    .name(self.name)
                    .queue(self.device.ocl_queue()?.clone());
                arguments(&mut kernel);
                let padded =
                    Vec::from_iter(grid.iter().zip(group).map(|(a, b)| a.next_multiple_of(*b)));
                let run = launcher(kernel.build()?, &padded, Some(group));
                twins.push(Twin {
                    floats,
                    group: product(group),
                    run,
                });
            }
        }
        Ok(twins)
    }

    /// Checks each contender's result, and reports ours against the fastest twin under each rule.
    fn run<'a>(
        &mut self,
        size: &str,
        mut ours: Contender<'a>,
        is_right: impl Fn() -> Result<bool>,
        twins: Vec<Twin<'a>>,
        is_twin_right: impl Fn(Floats) -> Result<bool>,
    ) -> Result {
        let wrong = |who: &str| format!("{who}'s {} gives a wrong result", self.name);
        let start = Instant::now();
        let launch = loop {
            let mut outcome = Ok(());
            let mut launches = Mode::Eager.scope(|| {
                inspect(|| {
                    outcome = ours();
                    self.device.finish()
                })
            })?;
            outcome?;
            if launches.iter().all(|it| it.is_settled()) || start.elapsed() > TUNING {
                break launches.swap_remove(launches.len() / 2);
            }
        };
        if self.shows_source {
            println!("{}", launch.source()?);
        }
        is_right()?.then_some(()).ok_or_else(|| wrong("typecl"))?;
        let (mut contenders, mut labels) = (vec![ours], Vec::new());
        for Twin {
            floats,
            group,
            mut run,
        } in twins
        {
            run()?;
            is_twin_right(floats)?
                .then_some(())
                .ok_or_else(|| wrong("OpenCL C"))?;
            contenders.push(run);
            labels.push((floats, group));
        }
        let times = race_at(PACE, self.device, &mut contenders)?;
        for floats in [Floats::Strict, Floats::Default] {
            let alike = labels.iter().zip(&times[1..]).filter(|it| it.0.0 == floats);
            if let Some(((_, group), &theirs)) = alike.min_by_key(|it| it.1) {
                let (tactic, checks) = (launch.tactic(), launch.checks()?.len());
                self.report.add(Row {
                    name: self.name,
                    size,
                    peer: floats.peer(),
                    ours: times[0],
                    theirs,
                    note: format!("{tactic} with {checks} checks; C in groups of {group}"),
                });
            }
        }
        Ok(())
    }
}

/// Reads a twin's output, and clears it for the next twin.
fn take<T: OclPrm>(buffer: &ocl::Buffer<T>) -> Result<Vec<T>> {
    let mut data = vec![T::default(); buffer.len()];
    buffer.read(&mut data).enq()?;
    buffer.cmd().fill(T::default(), None).enq()?;
    Ok(data)
}
