//! PyTorch, and through it cuBLAS and cuFFT, in a process of its own.

use std::io::{BufRead, BufReader, Lines, Write};
use std::process::{Child, ChildStdout, Command, Stdio};
use std::time::Duration;

use typecl::Device;

use crate::Result;

pub struct PyTorch {
    process: Child,
    answers: Lines<BufReader<ChildStdout>>,
}

impl PyTorch {
    /// `None` unless `python3` has a PyTorch that runs on `device`.
    pub fn start(device: &Device) -> Option<Self> {
        let mut command = Command::new("python3");
        command.args(["-c", include_str!("pytorch.py")]);
        command.stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut process = command.stderr(Stdio::null()).spawn().ok()?;
        let answers = BufReader::new(process.stdout.take()?).lines();
        let mut started = Self { process, answers };
        (started.answers.next()?.ok()? == device.name()).then_some(started)
    }

    pub fn time(&mut self, name: &str, sizes: &[usize]) -> Result<Duration> {
        let sizes = Vec::from_iter(sizes.iter().map(usize::to_string)).join(" ");
        let questions = self.process.stdin.as_mut().ok_or("PyTorch has no input")?;
        writeln!(questions, "{name} {sizes}")?;
        let answer = self
            .answers
            .next()
            .ok_or(format!("PyTorch failed at {name} {sizes}"))??;
        Ok(Duration::try_from_secs_f64(answer.parse()?)?)
    }
}

impl Drop for PyTorch {
    fn drop(&mut self) {
        // This closes its input, at which it ends.
        let _ = self.process.wait();
    }
}
