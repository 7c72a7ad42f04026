//! Times one case, before and after tuning, beside its peers.

use std::thread;
use std::time::{Duration, Instant};

use serde_json::json;
use typecl::tuning::{Inspection, Mode, inspect};
use typecl::{Buffer, ToDims};

use super::check::{self, Samples};
use super::twin::{self, Twin};
use super::{Bench, Case, Value, Work};
use crate::Result;
use crate::cubecl::{self, Peer};
use crate::measure::{Contender, Pace, race_at};
use crate::opencl::{Floats, allocate, build, copy};

const FINAL: Pace = Pace {
    rounds: 9,
    turn: Duration::from_millis(5),
};
/// A tuner that takes longer is timed as it stands.
const PATIENCE: Duration = Duration::from_secs(120);

impl Bench<'_> {
    /// Prints the result as a line of JSON.
    pub(super) fn race<T: Value, const N: usize, const D: usize>(
        &self,
        mut case: Case<'_, T, N, D>,
    ) -> Result
    where
        [usize; N]: ToDims<N>,
    {
        let (device, dims) = (self.device, case.output.buffer.dims());
        let samples = Samples::new(&mut case)?;
        let (mut untuned, mut tuned) = (device.zeros(dims)?, device.zeros(dims)?);
        let first = inspect(|| Mode::Off.scope(|| case.run_once(&mut untuned)))?.remove(0);
        let translation = first.translation_time();
        samples.check_ours(&untuned, case.tolerance)?;
        let mut cubecl = Peer::start()?;
        if let Some(peer) = &mut cubecl {
            twin::load_into(peer, self.name, &case, &samples)?;
        }
        let rules = [Floats::Strict, Floats::Default];
        let rules = &rules[..1 + usize::from(self.source.contains("float"))];
        let programs = rules.iter().map(|&it| build(device, self.source, it));
        let programs = programs.collect::<Result<Vec<_>>>()?;

        let (start, mut launches) = (Instant::now(), 0);
        let (mode, settled) = match self.options.is_untuned {
            true => (Mode::Off, first.clone()),
            false => (Mode::On, self.tune(&case, &mut tuned, &mut launches)?),
        };
        let settling = start.elapsed();
        self.device_turns.leave()?;
        self.host_turns.take()?;
        mode.scope(|| case.run_once(&mut tuned))?;
        if check::differences([&untuned, &tuned])? > 0 {
            return Err(format!("{} differs from {}", settled.tactic(), first.tactic()).into());
        }

        let theirs = allocate(device, case.output.theirs.len())?;
        let mut contenders: Vec<Contender<'_>> = Vec::new();
        for (program, &floats) in programs.iter().zip(rules) {
            let twin = Twin::new(
                device,
                (program, floats),
                self.name,
                &case,
                &samples,
                &theirs,
            )?;
            if floats == Floats::Strict {
                check::compare_whole(&untuned, &theirs, case.tolerance)?;
            }
            contenders.push(twin.launch);
        }
        for (mode, output) in [(Mode::Off, &mut untuned), (mode, &mut tuned)] {
            contenders.push(Box::new(move || Ok(mode.scope(|| (case.launch)(output))?)));
        }
        if let Work::Bytes(bytes) = case.work {
            contenders.push(copy(device, bytes)?);
        }
        let times = race_at(FINAL, device, &mut contenders)?;
        let times = Vec::from_iter(times.iter().map(Duration::as_secs_f64));
        let (peers, ours) = times.split_at(rules.len());
        let mut peers = Vec::from_iter(rules.iter().map(|it| it.peer()).zip(peers.iter().copied()));
        if let Some(peer) = &mut cubecl {
            peers.push((cubecl::NAME, peer.time(false)?.as_secs_f64()));
        }

        let rate = match case.work {
            Work::Bytes(bytes) => format!(
                "{:.0} GB/s {:.0}%",
                bytes as f64 / ours[1] / 1e9,
                100.0 * ours[2] / ours[1]
            ),
            Work::Flops(flops) => format!("{:.3} TFLOP/s", flops as f64 / ours[1] / 1e12),
            Work::Other => String::new(),
        };
        let (tactic, trials) = (settled.tactic(), settled.trials().len());
        let note = match settled.is_settled() {
            _ if self.options.is_untuned => format!("{tactic} (to C in {translation:.1?})"),
            _ if trials < 2 => tactic.to_string(),
            true => format!("{tactic} ({trials} in {launches}, {settling:.0?})"),
            false => format!("{tactic} (unsettled)"),
        };
        let result = json!({
            "name": self.name, "size": self.size(), "untuned": ours[0], "tuned": ours[1],
            "peers": peers, "rate": rate, "note": note,
        });
        println!("{result}");
        Ok(())
    }

    /// Launches as any program would until the tuner has settled. A CPU's tuner would wait minutes
    /// for the kernel to earn its builds, so it is eager.
    fn tune<T: Value, const N: usize, const D: usize>(
        &self,
        case: &Case<'_, T, N, D>,
        output: &mut Buffer<T, D>,
        launches: &mut usize,
    ) -> Result<Inspection> {
        let is_gpu = self.device.kind().is_gpu();
        let (mode, start) = (if is_gpu { Mode::On } else { Mode::Eager }, Instant::now());
        loop {
            self.device_turns.take()?;
            let turn = Instant::now();
            let seen = loop {
                let seen = inspect(|| mode.scope(|| (case.launch)(output)))?.remove(0);
                self.device.finish()?;
                *launches += 1;
                if turn.elapsed() > FINAL.turn {
                    break seen;
                }
            };
            self.device_turns.leave()?;
            if seen.is_settled() || start.elapsed() > PATIENCE {
                return Ok(seen);
            }
            thread::sleep(FINAL.turn);
        }
    }
}
