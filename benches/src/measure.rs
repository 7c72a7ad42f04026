//! Times commands on a device's queue.

use std::time::{Duration, Instant};

use typecl::Device;

use crate::Result;

const ROUNDS: usize = 15;
/// A batch is this long, so that the wait at its end hardly counts.
const BATCH: Duration = Duration::from_millis(10);

/// Puts one run on the queue.
pub type Contender<'a> = Box<dyn FnMut() -> Result + 'a>;

/// The median time of one queued run of each contender. They take turns, so that a change of
/// clocks or load falls on all alike.
pub fn race(device: &Device, contenders: &mut [Contender<'_>]) -> Result<Vec<Duration>> {
    let mut batches = Vec::new();
    for contender in contenders.iter_mut() {
        batch(device, contender, 1)?;
        let mut runs = 1;
        while batch(device, contender, runs)? < BATCH {
            runs *= 2;
        }
        batches.push((runs, Vec::new()));
    }
    for _ in 0..ROUNDS {
        for (contender, (runs, times)) in contenders.iter_mut().zip(&mut batches) {
            times.push(batch(device, contender, *runs)? / *runs);
        }
    }
    let median = |(_, mut times): (u32, Vec<Duration>)| *times.select_nth_unstable(ROUNDS / 2).1;
    Ok(batches.into_iter().map(median).collect())
}

fn batch(device: &Device, contender: &mut Contender<'_>, runs: u32) -> Result<Duration> {
    let start = Instant::now();
    (0..runs).try_for_each(|_| contender())?;
    device.finish()?;
    Ok(start.elapsed())
}

pub fn random_bytes(len: usize) -> Vec<u8> {
    let mut bytes = vec![0; len];
    fastrand::fill(&mut bytes);
    bytes
}
