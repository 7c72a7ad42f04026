//! Times commands on a device's queue.

use std::time::{Duration, Instant};

use typecl::Device;

use crate::Result;

/// How long a race takes.
#[derive(Clone, Copy)]
pub struct Pace {
    pub rounds: usize,
    /// A turn is this long, so that the wait at its end hardly counts.
    pub turn: Duration,
}

/// Puts one run on the queue.
pub type Contender<'a> = Box<dyn FnMut() -> Result + 'a>;

/// [`race_at`] a pace that suits a few contenders.
pub fn race(device: &Device, contenders: &mut [Contender<'_>]) -> Result<Vec<Duration>> {
    let pace = Pace {
        rounds: 15,
        turn: Duration::from_millis(10),
    };
    race_at(pace, device, contenders)
}

/// The median time of one queued run of each contender. They take turns, so that a change of
/// clocks or load falls on all alike.
pub fn race_at(
    pace: Pace,
    device: &Device,
    contenders: &mut [Contender<'_>],
) -> Result<Vec<Duration>> {
    let mut batches = Vec::new();
    for contender in contenders.iter_mut() {
        batch(device, contender, 1)?;
        let mut runs = 1;
        let mut time = batch(device, contender, runs)?;
        while time < pace.turn / 4 {
            runs *= 4;
            time = batch(device, contender, runs)?;
        }
        let runs = (f64::from(runs) * pace.turn.div_duration_f64(time)).ceil() as u32;
        batches.push((runs, Vec::new()));
    }
    for _ in 0..pace.rounds {
        for (contender, (runs, times)) in contenders.iter_mut().zip(&mut batches) {
            times.push(batch(device, contender, *runs)? / *runs);
        }
    }
    let median =
        |(_, mut times): (u32, Vec<Duration>)| *times.select_nth_unstable(pace.rounds / 2).1;
    Ok(batches.into_iter().map(median).collect())
}

pub fn batch(device: &Device, contender: &mut Contender<'_>, runs: u32) -> Result<Duration> {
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
