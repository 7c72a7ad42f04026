//! Runs kernels in CubeCL for `typecl-benches`, which sends the data and checks the results.
//!
//! A request is a line of JSON and then the bytes of any buffers, and the answer is a line of JSON.
//! `../src/cubecl.rs` has the other end.

mod kernels;

use std::error::Error;
use std::io::{BufRead, Read, stdin};
use std::time::{Duration, Instant};

use cubecl::bytes::Bytes;
use cubecl::cuda::{CudaDevice, CudaRuntime};
use cubecl::prelude::*;
use cubecl::server::Handle;
use serde_json::{Value, from_value, json};

type Client = ComputeClient<CudaRuntime>;
type Result<T> = std::result::Result<T, Box<dyn Error>>;

/// CubeCL hands launches to a thread of its own in batches, so a turn must be long.
const TURN: Duration = Duration::from_millis(10);

struct Buffer {
    handle: Handle,
    elements: usize,
}

impl Buffer {
    fn argument(&self) -> ArrayArg<CudaRuntime> {
        // SAFETY: the buffer was made with room for its elements.
        unsafe { ArrayArg::from_raw_parts(self.handle.clone(), self.elements) }
    }
}

struct Job {
    client: Client,
    name: String,
    grid: [u32; 3],
    buffers: Vec<Buffer>,
    numbers: Vec<u32>,
    groups: Vec<[u32; 3]>,
}

impl Job {
    fn launch(&self, [x, y, z]: [u32; 3]) {
        let count = CubeCount::Static(
            self.grid[0].div_ceil(x),
            self.grid[1].div_ceil(y),
            self.grid[2].div_ceil(z),
        );
        let (mut buffers, mut numbers) = (self.buffers.iter(), self.numbers.iter().copied());
        macro_rules! argument {
            (buffer) => {
                buffers.next().unwrap().argument()
            };
            (float) => {
                f32::from_bits(numbers.next().unwrap())
            };
            (integer) => {
                numbers.next().unwrap() as _
            };
        }
        macro_rules! dispatch {
            ($($name:ident($($kind:ident)*))*) => {
                match &*self.name {
                    // SAFETY: each kernel guards its ids with the sizes of its buffers.
                    $(stringify!($name) => unsafe {
                        kernels::$name::launch_unchecked(&self.client, count, CubeDim::new_3d(x, y, z), $(argument!($kind)),*)
                    },)*
                    name => panic!("there is no kernel `{name}`"),
                }
            };
        }
        dispatch! {
            saxpy(buffer buffer float integer)
            grey(buffer buffer integer)
            sobel(buffer buffer integer integer)
            convolution(buffer buffer buffer integer integer)
            jacobi(buffer buffer integer integer)
            stencil3d(buffer buffer float integer integer integer)
            transpose(buffer buffer integer integer)
            matmul(buffer buffer buffer integer integer integer)
            matvec(buffer buffer buffer integer integer)
            nbody(buffer buffer float integer)
            black_scholes(buffer buffer buffer buffer float float integer)
            mandelbrot(buffer integer integer integer)
            kmeans(buffer buffer buffer integer integer integer)
            spmv(buffer buffer buffer buffer buffer integer)
            fir(buffer buffer buffer integer integer)
            life(buffer buffer integer integer)
            resize(buffer buffer float integer integer integer integer)
            particles(buffer float integer)
            pool(buffer buffer integer integer integer)
            lookup(buffer buffer buffer integer integer)
        }
    }

    /// The median time of one launch, with a wait after each if `waits`.
    fn time(&self, group: [u32; 3], rounds: usize, waits: bool) -> Result<Duration> {
        let batch = |runs: u32| -> Result<Duration> {
            let start = Instant::now();
            for run in 1..=runs {
                self.launch(group);
                if waits || run == runs {
                    cubecl::future::block_on(self.client.sync())?;
                }
            }
            Ok(start.elapsed())
        };
        batch(1)?;
        let mut runs = 1;
        while batch(runs)? < TURN / 2 {
            runs *= 2;
        }
        Ok(median(rounds, || batch(runs))? / runs)
    }
}

fn median(rounds: usize, mut time: impl FnMut() -> Result<Duration>) -> Result<Duration> {
    let mut times = (0..rounds).map(|_| time()).collect::<Result<Vec<_>>>()?;
    Ok(*times.select_nth_unstable(rounds / 2).1)
}

/// Runs the job once and answers with samples of its output. It also builds for each group.
fn load(client: &Client, input: &mut impl Read, mut request: Value) -> Result<(Job, Value)> {
    let mut buffers = Vec::new();
    for [elements, bytes] in from_value::<Vec<[usize; 2]>>(request["buffers"].take())? {
        let mut data = vec![0; bytes];
        input.read_exact(&mut data)?;
        let handle = client.create(Bytes::from_bytes_vec(data));
        buffers.push(Buffer { handle, elements });
    }
    let job = Job {
        client: client.clone(),
        name: from_value(request["name"].take())?,
        grid: from_value(request["grid"].take())?,
        buffers,
        numbers: from_value(request["numbers"].take())?,
        groups: from_value(request["groups"].take())?,
    };

    job.launch(job.groups[0]);
    let output = &job.buffers[0].handle;
    let mut samples = Vec::new();
    for [start, len] in from_value::<Vec<[u64; 2]>>(request["samples"].take())? {
        let after = output.size_in_used() - start - len;
        let part = output.clone().offset_start(start).offset_end(after);
        samples.push(client.read_one(part)?.to_vec());
    }
    job.groups.iter().for_each(|&group| job.launch(group));
    cubecl::future::block_on(client.sync())?;
    Ok((job, json!({"samples": samples})))
}

fn time(job: &Job, waits: bool) -> Result<Value> {
    let heats = (job.groups.iter()).map(|&group| Ok((job.time(group, 1, false)?, group)));
    let heats = heats.collect::<Result<Vec<_>>>()?;
    let (_, group) = heats.into_iter().min().ok_or("there is no group")?;
    Ok(json!({"seconds": job.time(group, 5, waits)?.as_secs_f64(), "group": group}))
}

fn transfers(client: &Client, bytes: usize) -> Result<Value> {
    let data = Vec::from_iter((0..bytes).map(|at| (at % 251) as u8));
    let mut handle = client.create_from_slice(&data);
    if client.read_one(handle.clone())?[..] != data[..] {
        return Err("a transfer changed the data".into());
    }
    let rounds = if bytes < 1 << 26 { 9 } else { 1 };
    let upload = median(rounds, || {
        let start = Instant::now();
        handle = client.create_from_slice(&data);
        cubecl::future::block_on(client.sync())?;
        Ok(start.elapsed())
    })?;
    let download = median(rounds.max(3), || {
        let start = Instant::now();
        let _bytes = client.read_one(handle.clone())?;
        Ok(start.elapsed())
    })?;
    Ok(json!({"seconds": [upload.as_secs_f64(), download.as_secs_f64()]}))
}

fn main() -> Result<()> {
    let client = CudaRuntime::client(&CudaDevice::default());
    let (mut input, mut line, mut job) = (stdin().lock(), String::new(), None);
    while input.read_line(&mut line)? > 0 {
        let mut request: Value = serde_json::from_str(&std::mem::take(&mut line))?;
        let answer = match request["do"].as_str() {
            Some("load") => {
                let (loaded, answer) = load(&client, &mut input, request)?;
                job = Some(loaded);
                answer
            }
            Some("time") => time(
                job.as_ref().ok_or("no job is loaded")?,
                request["waits"] == true,
            )?,
            Some("transfers") => transfers(&client, from_value(request["bytes"].take())?)?,
            other => return Err(format!("there is no request {other:?}").into()),
        };
        println!("{answer}");
    }
    Ok(())
}
