//! Image kernels, and image and rect transfers, against the same work through plain ocl.

mod kernels;
mod transfers;

use std::time::Duration;

use typecl::image::{Format, Rgba, Unorm8};
use typecl::ocl::enums::MemObjectType;
use typecl::{Device, ocl};

use crate::Result;
use crate::measure::{Contender, Pace, race_at};
use crate::report::{Report, Row};

type Rgba8 = Rgba<Unorm8>;

/// The two sides differ by little, and a small command's time drifts, so turns are many and short.
const PACE: Pace = Pace {
    rounds: 41,
    turn: Duration::from_millis(2),
};

pub fn run(device: &Device, report: &mut Report) -> Result {
    let large = if device.kind().is_gpu() { 4096 } else { 1024 };
    for side in [64, large] {
        let mut random = fastrand::Rng::with_seed(1);
        let pixels = Vec::from_iter((0..side * side).map(|_| random.u32(..).to_ne_bytes()));
        let mut bench = Bench {
            device,
            queue: device.ocl_queue()?,
            report,
            side,
            pixels: &pixels,
        };
        kernels::run(&mut bench)?;
        transfers::images(&mut bench)?;
        transfers::rects(&mut bench)?;
    }
    Ok(())
}

/// The benchmarks of one square picture.
struct Bench<'a> {
    device: &'a Device,
    queue: &'a ocl::Queue,
    report: &'a mut Report,
    side: usize,
    pixels: &'a [[u8; 4]],
}

impl Bench<'_> {
    /// The picture, as ocl's image.
    fn ocl_image(&self) -> Result<ocl::Image<u8>> {
        let image = ocl::Image::builder()
            .image_format(Rgba8::ANY.into())
            .image_type(MemObjectType::Image2d)
            .dims([self.side; 2])
            .queue(self.queue.clone())
            .build()?;
        image.write(self.pixels.as_flattened()).enq()?;
        Ok(image)
    }

    /// The first contender is ours, and the fastest of the others counts.
    fn race(&mut self, name: &str, contenders: &mut [Contender<'_>]) -> Result {
        if self.report.wants(name) {
            let times = race_at(PACE, self.device, contenders)?;
            self.report.add(Row {
                name,
                size: &format!("{0}x{0}", self.side),
                peer: "ocl",
                ours: times[0],
                theirs: *times[1..].iter().min().expect("there is a peer"),
                note: String::new(),
            });
        }
        Ok(())
    }
}

/// Both sides must have done the same work. A blend may round either way.
fn check(name: &str, ours: &[u8], theirs: &[u8]) -> Result {
    match ours.len() == theirs.len() && ours.iter().zip(theirs).all(|(a, &b)| a.abs_diff(b) <= 1) {
        true => Ok(()),
        false => Err(format!("typecl's {name} differs from ocl's").into()),
    }
}
