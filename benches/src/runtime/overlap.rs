//! A stream of batches, each uploaded, computed on and downloaded: three queues against one.

use typecl::Pinned;
use typecl::prelude::*;

use super::transfers::add_row;
use crate::Result;
use crate::measure::race;
use crate::report::Report;

pub const NAME: &str = "overlap";
const BATCHES: usize = 12;

/// On a GPU it takes about as long as a transfer of its data.
#[kernel]
fn scramble(id: Id<1>, rounds: u32, data: &mut [u32]) {
    let mut value = data[id.x()];
    for _ in 0..rounds {
        value = (value ^ (value >> 15)).wrapping_mul(0x2c1b_3c6d);
    }
    data[id.x()] = value;
}

struct Lane {
    input: Pinned<u32>,
    buffer: Buffer<u32>,
    output: Pinned<u32>,
}

struct Stream {
    lanes: Vec<Lane>,
    rounds: u32,
}

impl Stream {
    fn new(queues: &[Device], data: &[u32], rounds: u32) -> Result<Self> {
        let lanes = queues.iter().map(|queue| {
            let mut input = queue.pinned(data.len())?;
            input.write(data)?;
            Ok(Lane {
                input,
                buffer: queue.zeros(data.len())?,
                output: queue.pinned(data.len())?,
            })
        });
        let lanes = lanes.collect::<Result<_>>()?;
        Ok(Self { lanes, rounds })
    }

    fn run(&mut self) -> Result {
        for _ in 0..BATCHES / self.lanes.len() {
            for lane in &mut self.lanes {
                let queue = lane.buffer.device().clone();
                lane.buffer.write_pinned(&lane.input)?;
                scramble::launch(&queue, lane.input.len(), self.rounds, &mut lane.buffer)?;
                lane.buffer.read_pinned(&mut lane.output)?;
            }
        }
        Ok((self.lanes.iter()).try_for_each(|lane| lane.buffer.device().finish())?)
    }
}

pub fn run(device: &Device, report: &mut Report) -> Result {
    let (len, rounds) = match device.kind().is_gpu() {
        true => (4 << 20, 500),
        false => (1 << 20, 4),
    };
    let data = Vec::from_iter(0..len as u32);
    let queues = [device.new_queue()?, device.new_queue()?, device.clone()];
    let mut three = Stream::new(&queues, &data, rounds)?;
    let mut one = Stream::new(&queues[2..], &data, rounds)?;
    three.run()?;
    let mut expected = data[..1000].to_vec();
    scramble::on_host(1000, rounds, &mut expected);
    for lane in &three.lanes {
        if !lane.output.as_slice()?.starts_with(&expected) {
            return Err("a batch came back wrong".into());
        }
    }
    let times = race(
        device,
        &mut [Box::new(|| three.run()), Box::new(|| one.run())],
    )?;
    add_row(
        report,
        NAME,
        BATCHES * len * 4,
        "one queue",
        [times[0], times[1]],
    );
    Ok(())
}
