//! Sixteen threads mix launches, panics, transfers and drops, each beside a model of its buffers.

use std::sync::atomic::{AtomicU32, Ordering::Relaxed};
use std::thread::{self, ScopedJoinHandle};
use std::time::{Duration, Instant};

use fastrand::Rng;
use typecl::{Buffer, Device, Error, Pinned, Result};
use typecl_tests::{block_on, device};

use crate::alone;
use crate::kernels::{add, gather, sum};

const THREADS: u32 = 16;
const SLOTS: usize = 4;
/// The last is large enough to be staged on several threads.
const LENGTHS: [usize; 4] = [64, 1000, 4096, 530_000];

/// No step takes this long, even with a build in it.
const PATIENCE: Duration = Duration::from_secs(60);

/// Of each thread.
static STEPS: [AtomicU32; THREADS as usize] = [const { AtomicU32::new(0) }; _];

/// What a buffer should hold, or else the stray index of the panic that it should carry.
type Model = std::result::Result<Vec<u32>, u32>;

struct Worker<'a> {
    random: Rng,
    /// Its own, one that all threads share, and the first of the device.
    queues: [Device; 3],
    /// All threads read it at once. Element `i` is `3 * i`.
    table: &'a Buffer<u32>,
    len: usize,
    buffers: [Buffer<u32>; SLOTS],
    models: [Model; SLOTS],
    pinned: Pinned<u32>,
    /// Rises, and tells this thread's panics from all others.
    last_stray: u32,
    unreported: Vec<u32>,
}

/// The index in the message of an access out of bounds.
fn stray_index(error: Error) -> u32 {
    let Error::Panic(panic) = error else {
        panic!("{error}")
    };
    panic.message().rsplit(' ').next().unwrap().parse().unwrap()
}

/// The oldest panic of the two wins.
fn combine(out: &Model, input: &Model, each: impl Fn(u32, u32) -> u32) -> Model {
    match (out, input) {
        (Ok(out), Ok(input)) => Ok(out.iter().zip(input).map(|(&a, &b)| each(a, b)).collect()),
        (Err(a), Err(b)) => Err(*a.min(b)),
        (Err(stray), _) | (_, Err(stray)) => Err(*stray),
    }
}

impl Worker<'_> {
    fn step(&mut self) -> Result<()> {
        let (len, value, to) = (self.len, self.random.u32(..), self.random.usize(..SLOTS));
        let from = (to + self.random.usize(1..SLOTS)) % SLOTS;
        let queue = &self.queues[self.random.usize(..3)];
        let [out, input] = self.buffers.get_disjoint_mut([to, from]).unwrap();
        let (old, source) = (&self.models[to], &self.models[from]);
        let series = || Vec::from_iter((0..len as u32).map(|index| index ^ value));
        self.models[to] = match self.random.u8(..16) {
            0 | 1 => {
                add::launch(queue, len, value, out)?;
                combine(old, old, |it, _| it.wrapping_add(value))
            }
            2 | 3 => {
                sum::launch(queue, len, input, input, out)?;
                combine(old, source, |_, it| it.wrapping_mul(2))
            }
            action @ 4..=6 => {
                let mut indices = Vec::from_iter(series().iter().map(|it| it % 256));
                let mut picked = Ok(Vec::from_iter(indices.iter().map(|it| 3 * it)));
                if action == 4 && old.is_ok() {
                    self.last_stray += THREADS;
                    indices[value as usize % len] = self.last_stray;
                    self.unreported.push(self.last_stray);
                    picked = Err(self.last_stray);
                }
                gather::launch(queue, len, &queue.upload(&indices)?, self.table, out)?;
                combine(old, &picked, |_, it| it)
            }
            7 => out.fill(value).map(|()| Ok(vec![value; len]))?,
            8 => out.write(&series()).map(|()| Ok(series()))?,
            9 => queue
                .upload(&series())
                .map(|new| *out = new)
                .map(|()| Ok(series()))?,
            10 => out.copy_at(0, input, ..).map(|()| source.clone())?,
            11 => {
                input.read_pinned(&mut self.pinned)?;
                out.write_pinned(&self.pinned).map(|()| source.clone())?
            }
            12 if value.is_multiple_of(8) => return self.finish(),
            12 => return self.check(to, |buffer| buffer.map(<[u32]>::to_vec)),
            _ => return self.check(to, Buffer::to_vec),
        };
        Ok(())
    }

    fn check(&mut self, slot: usize, read: fn(&Buffer<u32>) -> Result<Vec<u32>>) -> Result<()> {
        let (found, expected) = (read(&self.buffers[slot]), &self.models[slot]);
        let found = found.map_err(stray_index);
        assert_eq!(found.as_ref().err(), expected.as_ref().err());
        assert!(found == *expected, "a buffer has wrong elements");
        self.unreported.retain(|&stray| Err(stray) != found);
        Ok(())
    }

    /// Each of the thread's own panics that no read has reported comes once.
    fn finish(&mut self) -> Result<()> {
        let mut reported = Vec::new();
        for queue in &self.queues {
            while let Err(error) = match self.random.bool() {
                true => queue.finish(),
                false => block_on(queue.finished()),
            } {
                reported.push(stray_index(error));
            }
        }
        reported.sort_unstable();
        assert_eq!(reported, std::mem::take(&mut self.unreported));
        Ok(())
    }
}

/// Gives the number of its panics.
fn work(thread: u32, shared: &Device, table: &Buffer<u32>, time: Duration) -> Result<u32> {
    let (device, len) = (device(), LENGTHS[thread as usize % LENGTHS.len()]);
    let first_stray = 1024 + thread;
    let mut worker = Worker {
        random: Rng::with_seed(thread.into()),
        table,
        len,
        buffers: [(); SLOTS].map(|()| device.zeros(len).unwrap()),
        models: [(); SLOTS].map(|()| Ok(vec![0; len])),
        pinned: device.pinned(len)?,
        last_stray: first_stray,
        unreported: Vec::new(),
        queues: [device.new_queue()?, shared.clone(), device],
    };
    let (start, steps) = (Instant::now(), &STEPS[thread as usize]);
    while steps.load(Relaxed) < 100 || start.elapsed() < time {
        worker.step()?;
        steps.fetch_add(1, Relaxed);
        // `finish` is only bound to keep 64 panics whose buffers are gone.
        if worker.unreported.len() == 64 {
            worker.finish()?;
        }
    }
    (0..SLOTS).try_for_each(|slot| worker.check(slot, Buffer::to_vec))?;
    worker.finish()?;
    Ok((worker.last_stray - first_stray) / THREADS)
}

/// Waits for `threads`, and ends the process if they hang. Gives the number of their steps.
fn watch<T>(threads: &[ScopedJoinHandle<'_, T>]) -> u32 {
    let steps = || STEPS.each_ref().map(|it| it.load(Relaxed));
    let (mut last, mut since) = (steps(), Instant::now());
    while !threads.iter().all(ScopedJoinHandle::is_finished) {
        thread::sleep(Duration::from_millis(100));
        if steps() != last {
            (last, since) = (steps(), Instant::now());
        } else if since.elapsed() > PATIENCE {
            eprintln!("the threads hang after {last:?} steps");
            std::process::abort();
        }
    }
    steps().iter().sum()
}

#[test]
fn each_result_is_right_and_each_panic_reaches_only_its_own_outputs() {
    alone(|| {
        let seconds = std::env::var("TYPECL_STRESS_SECONDS").map_or(5, |it| it.parse().unwrap());
        let (shared, time) = (&device().new_queue()?, Duration::from_secs(seconds));
        let table = &shared.upload(&Vec::from_iter((0..256).map(|index| 3 * index)))?;
        let start = Instant::now();
        let (steps, panics) = thread::scope(|scope| {
            let spawn = |thread| scope.spawn(move || work(thread, shared, table, time).unwrap());
            let threads = Vec::from_iter((0..THREADS).map(spawn));
            let steps = watch(&threads);
            let panics = threads.into_iter().map(|it| it.join().unwrap());
            (steps, panics.sum::<u32>())
        });
        eprintln!(
            "{steps} steps with {panics} panics in {:.1?}",
            start.elapsed()
        );
        assert!(panics > 0);
        assert_eq!(shared.memory_in_use(), 1024);
        Ok(())
    });
}
