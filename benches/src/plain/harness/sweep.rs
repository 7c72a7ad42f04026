//! Times many tactics of a kernel, to show what the cost model and the tuner could reach.

use std::fmt::Write;
use std::fs;
use std::time::{Duration, Instant};

use typecl::ToDims;
use typecl::prelude::*;
use typecl::tuning::{Mode, Tactic, inspect};

use super::check::{self, Samples};
use super::twin::Twin;
use super::{Bench, Case, Value, Work};
use crate::Result;
use crate::measure::{Contender, batch};
use crate::opencl::{Floats, allocate, build, copy, product};

const FOLDER: &str = "target/bench/sweep";
/// A run this long is timed well enough by one reading.
const LONG: Duration = Duration::from_millis(3);

impl Bench<'_> {
    /// Each tactic must give the bits of the plain one, which must agree with Rust and with the C.
    pub(super) fn sweep<T: Value, const N: usize, const D: usize>(
        &mut self,
        mut case: Case<'_, T, N, D>,
    ) -> Result
    where
        [usize; N]: ToDims<N>,
    {
        let (device, title) = (self.device, format!("{}-{}", self.name, self.size()));
        let dims = case.output.buffer.dims();
        let samples = Samples::new(&mut case)?;
        let mut plain = device.zeros(dims)?;
        let run = inspect(|| Mode::Force(Tactic::PLAIN).scope(|| case.run_once(&mut plain)))?;
        samples.check_ours(&plain, case.tolerance)?;
        let mut ours = device.zeros(dims)?;
        let first = inspect(|| Mode::Off.scope(|| (case.launch)(&mut ours)))?[0].tactic();
        device.finish()?;
        self.device_turns.leave()?;

        let mut asked = match self.options.sweep.as_deref() {
            Some([]) | None => run[0].tactics()?,
            Some(listed) => listed.to_vec(),
        };
        asked.extend(self.options.also.iter().chain([&first, &Tactic::PLAIN]));
        let (mut tactics, mut failures, start) = (Vec::new(), Vec::new(), Instant::now());
        for (&asked, built) in asked.iter().zip(run[0].build(&asked)) {
            match built {
                Ok(applied) if tactics.iter().any(|&(_, other)| other == applied) => {}
                Ok(applied) => tactics.push((asked, applied)),
                Err(error) => failures.push(format!("{asked}: {error}")),
            }
        }
        let building = start.elapsed();
        let program = build(device, self.source, Floats::Strict)?;
        let theirs = allocate(device, case.output.theirs.len())?;

        self.device_turns.take()?;
        let strict = (&program, Floats::Strict);
        let mut twin = Twin::new(device, strict, self.name, &case, &samples, &theirs)?;
        self.device_turns.share()?;
        check::compare_whole(&plain, &theirs, case.tolerance)?;
        check::differences([&plain; 2])?;

        self.device_turns.take()?;
        let peer = least_time(device, &mut twin.launch, None)?;
        let ceiling = match case.work {
            Work::Bytes(bytes) => Some(least_time(device, &mut copy(device, bytes)?, None)?),
            _ => None,
        };
        let mut rows = Vec::new();
        for (asked, applied) in tactics {
            let launch = |out: &mut _| Mode::Force(asked).scope(|| (case.launch)(out));
            ours.copy_at(0, &case.output.buffer, ..)?;
            device.finish()?;
            let start = Instant::now();
            let ran = inspect(|| launch(&mut ours).and_then(|()| device.finish()));
            let once = start.elapsed();
            let ran = ran
                .map_err(|error| format!("{applied}: {error}"))?
                .remove(0);
            match check::differences([&ours, &plain])? {
                0 => {}
                count => failures.push(format!("{applied}: {count} elements are wrong")),
            }
            // A CPU driver compiles during the first run.
            let once = Some(once).filter(|_| device.kind().is_gpu());
            let contender = &mut (Box::new(|| Ok(launch(&mut ours)?)) as Contender<'_>);
            rows.push((least_time(device, contender, once)?, ran));
        }
        self.device_turns.leave()?;

        rows.sort_by_key(|&(time, _)| time);
        fs::create_dir_all(FOLDER)?;
        let mut table = format!(
            "{title}: C {peer:.1?} ({}); {} tactics, built in {building:.1?}\n",
            twin.group,
            rows.len()
        );
        print!("{table}");
        for (place, (time, ran)) in rows.iter().enumerate() {
            let tactic = ran.tactic();
            let mut line = format!("{:6.2}x {time:>7.1?} ", peer.div_duration_f64(*time));
            match (case.work, ceiling) {
                (_, Some(copy)) => write!(line, "{:3.0}% ", 100.0 * copy.div_duration_f64(*time))?,
                (Work::Flops(flops), _) => {
                    write!(line, "{:.1}T ", flops as f64 / time.as_secs_f64() / 1e12)?;
                }
                _ => {}
            }
            write!(line, "{tactic}")?;
            if tactic == first {
                write!(line, " (first, {})", product(ran.group()))?;
            }
            if tactic == first || place < self.options.top.unwrap_or(4) {
                println!("{line}");
            }
            writeln!(table, "{line}")?;
            if self.options.dumps {
                let name = tactic.to_string().replace('/', "_").replace('=', "");
                fs::write(format!("{FOLDER}/{title}-{name}.cl"), ran.source()?)?;
            }
        }
        fs::write(format!("{FOLDER}/{title}.txt"), table)?;
        match failures.is_empty() {
            true => Ok(()),
            false => Err(failures.join("\n").into()),
        }
    }
}

/// The best of a few short turns, unless a run that took `once` says enough.
fn least_time(
    device: &Device,
    contender: &mut Contender<'_>,
    once: Option<Duration>,
) -> Result<Duration> {
    if let Some(once) = once.filter(|&once| once > 4 * LONG) {
        return Ok(once);
    }
    device.finish()?;
    let mut least = batch(device, contender, 1)?;
    for _ in 0..if least > LONG { 1 } else { 3 } {
        let runs = (LONG / 2).div_duration_f64(least).ceil() as u32;
        least = least.min(batch(device, contender, runs)? / runs);
    }
    Ok(least)
}
