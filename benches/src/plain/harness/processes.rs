//! Gives each case a process, since a driver may build only one program at a time in each.

use std::fs::{self, File};
use std::path::Path;
use std::process::{Command, Stdio};
use std::sync::Mutex;
use std::thread;

use typecl::Device;

use super::summary::Summary;
use super::{Benchmark, Options};
use crate::Result;
use crate::report::Report;

const TURNS: &str = "target/bench/turns";

pub fn in_processes(
    device: &Device,
    benchmarks: &[&Benchmark],
    options: &Options,
    report: &mut Report,
) -> Result {
    fs::create_dir_all(TURNS)?;
    let program = std::env::current_exe()?;
    // On a CPU, builds would take the time of the kernels.
    let at_once = match device.kind().is_gpu() {
        true => thread::available_parallelism()?.get(),
        false => 1,
    };
    let (mut summary, failed) = (Summary::default(), Mutex::new(Vec::new()));
    let run = |name: &str, place: usize| {
        let output = Command::new(&program)
            .args(["plain", name, &format!("--size={place}")])
            .arg(format!("--turns={TURNS}"))
            .args(&options.passed_on)
            .env("TYPECL_CACHE", "off")
            .stderr(Stdio::inherit())
            .output();
        if !output.as_ref().is_ok_and(|it| it.status.success()) {
            (failed.lock().unwrap()).push(format!("{name} --size={place}"));
        }
        let text = output.map(|it| it.stdout).unwrap_or_default();
        let text = String::from_utf8_lossy(&text);
        let (_device, result) = text.split_once('\n').unwrap_or_default();
        if options.sweep.is_some() {
            print!("{result}");
        }
        result.to_owned()
    };
    for place in options.places() {
        // A race waits until no process is left to prepare, so they start in waves.
        for wave in benchmarks.chunks(at_once) {
            let results = thread::scope(|scope| {
                let threads = wave.iter().map(|it| scope.spawn(|| run(it.name, place)));
                Vec::from_iter(Vec::from_iter(threads).into_iter().flat_map(|it| it.join()))
            });
            let results = results.iter().filter(|_| options.sweep.is_none());
            for result in results.filter(|it| !it.is_empty()) {
                summary.add(report, &serde_json::from_str(result)?, place >= 2)?;
            }
        }
    }
    summary.print();
    match &failed.into_inner()?[..] {
        [] => Ok(()),
        failed => Err(format!("these failed: {}", failed.join(", ")).into()),
    }
}

/// Keeps the other processes off something while one times.
pub struct Turns(File);

impl Turns {
    /// It is held until the process has ended, and freed its memory.
    pub fn shared(path: &Path) -> Result<&'static Self> {
        let turns = Box::leak(Box::new(Self(File::create(path)?)));
        turns.share().map(|()| &*turns)
    }

    pub fn share(&self) -> Result {
        Ok(self.0.lock_shared()?)
    }

    pub fn take(&self) -> Result {
        self.leave()?;
        Ok(self.0.lock()?)
    }

    pub fn leave(&self) -> Result {
        Ok(self.0.unlock()?)
    }
}
