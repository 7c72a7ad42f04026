//! CubeCL as a peer. It is the program in `benches/cubecl`, at the path in `TYPECL_CUBECL`.

use std::io::{BufRead, BufReader, Write};
use std::ops::Range;
use std::process::{Child, ChildStdout, Command, Stdio};
use std::time::Duration;

use bytemuck::Pod;
use serde_json::{Value, from_value, json};

use crate::Result;

pub const NAME: &str = "CubeCL 0.10";

pub struct Peer {
    process: Child,
    answers: BufReader<ChildStdout>,
}

/// A launch of one of the peer's kernels. Its first buffer is the output.
pub struct Job<'a> {
    name: &'a str,
    grid: [usize; 3],
    groups: Vec<[usize; 3]>,
    /// Each with the number of its elements.
    buffers: Vec<(usize, &'a [u8])>,
    numbers: Vec<u32>,
}

impl<'a> Job<'a> {
    pub fn new(name: &'a str, grid: &[usize], groups: impl Iterator<Item = &'a [usize]>) -> Self {
        let xyz = |extents: &[usize]| [0, 1, 2].map(|axis| *extents.get(axis).unwrap_or(&1));
        Self {
            name,
            grid: xyz(grid),
            groups: groups.map(xyz).collect(),
            buffers: Vec::new(),
            numbers: Vec::new(),
        }
    }

    pub fn buffer<T: Pod>(&mut self, data: &'a [T]) {
        self.buffers.push((data.len(), bytemuck::cast_slice(data)));
    }

    pub fn number(&mut self, bytes: &[u8]) {
        let number = bytes.try_into().map(u32::from_ne_bytes);
        self.numbers.push(number.expect("its numbers have 32 bits"));
    }
}

impl Peer {
    /// `None` if the peer is not asked for.
    pub fn start() -> Result<Option<Self>> {
        let Some(path) = std::env::var_os("TYPECL_CUBECL").filter(|it| !it.is_empty()) else {
            return Ok(None);
        };
        let process = (Command::new(&path)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped()))
        .spawn();
        let mut process = process.map_err(|error| format!("{}: {error}", path.display()))?;
        let answers = BufReader::new(process.stdout.take().expect("it is piped"));
        Ok(Some(Self { process, answers }))
    }

    /// Runs `job` once, and gives these runs of its output.
    pub fn load<T: Pod>(
        &mut self,
        job: &Job<'_>,
        samples: impl Iterator<Item = Range<usize>>,
    ) -> Result<Vec<Vec<T>>> {
        let samples = samples.map(|it| [it.start, it.len()].map(|count| count * size_of::<T>()));
        let sizes = job.buffers.iter().map(|(len, bytes)| [*len, bytes.len()]);
        let request = json!({
            "do": "load", "name": job.name, "grid": job.grid, "groups": job.groups,
            "buffers": Vec::from_iter(sizes), "numbers": job.numbers,
            "samples": Vec::from_iter(samples),
        });
        let mut answer = self.ask(&request, &job.buffers)?;
        let runs: Vec<Vec<u8>> = from_value(answer["samples"].take())?;
        Ok(runs
            .iter()
            .map(|it| bytemuck::pod_collect_to_vec(it))
            .collect())
    }

    /// One launch of the last job in its fastest group, with a wait after each if `waits`.
    pub fn time(&mut self, waits: bool) -> Result<Duration> {
        let mut answer = self.ask(&json!({"do": "time", "waits": waits}), &[])?;
        Ok(Duration::from_secs_f64(from_value(
            answer["seconds"].take(),
        )?))
    }

    /// An upload from a slice, and a download into memory of CubeCL's own.
    pub fn transfers(&mut self, bytes: usize) -> Result<[Duration; 2]> {
        let mut answer = self.ask(&json!({"do": "transfers", "bytes": bytes}), &[])?;
        Ok(from_value::<[f64; 2]>(answer["seconds"].take())?.map(Duration::from_secs_f64))
    }

    fn ask(&mut self, request: &Value, buffers: &[(usize, &[u8])]) -> Result<Value> {
        let (input, mut line) = (
            self.process.stdin.as_mut().expect("it is piped"),
            String::new(),
        );
        let sent = input.write_all(format!("{request}\n").as_bytes());
        let sent = sent.and_then(|()| buffers.iter().try_for_each(|it| input.write_all(it.1)));
        if sent.is_err() || self.answers.read_line(&mut line)? == 0 {
            return Err(format!("{NAME} ended without an answer; it needs CUDA").into());
        }
        Ok(serde_json::from_str(&line)?)
    }
}

impl Drop for Peer {
    /// Waiting closes its input, which ends it.
    fn drop(&mut self) {
        let _ = self.process.wait();
    }
}
