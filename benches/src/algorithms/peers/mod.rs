//! The libraries that typecl's algorithms are timed beside.

mod opencl;
mod pytorch;

use std::time::Duration;

use opencl::Libraries;
use pytorch::PyTorch;
use typecl::Device;
use typecl::ocl::{self, OclPrm};

use crate::Result;
use crate::measure::{Contender, Pace, race, race_at};
use crate::report::{Report, Row};

pub struct Peers<'a> {
    pub device: &'a Device,
    pub libraries: Libraries,
    pytorch: Option<PyTorch>,
    report: &'a mut Report,
}

/// One benchmark at one size.
pub struct Case<'a> {
    pub name: &'a str,
    pub size: String,
    /// What PyTorch's counterpart is called and its sizes, if there is one.
    pub pytorch: Option<(&'a str, &'a [usize])>,
    /// The work in one run, and the unit for billions of that in a second.
    pub work: (usize, &'a str),
}

impl<'a> Peers<'a> {
    pub fn new(device: &'a Device, report: &'a mut Report) -> Result<Self> {
        let pytorch = device
            .kind()
            .is_gpu()
            .then(|| PyTorch::start(device))
            .flatten();
        if pytorch.is_none() {
            println!("`python3` has no PyTorch for this device, so CUDA's libraries are left out");
        }
        Ok(Self {
            device,
            libraries: Libraries::load(device)?,
            pytorch,
            report,
        })
    }

    /// Times `ours` beside each peer, and adds a row for each.
    pub fn race<'b>(
        &mut self,
        case: Case<'_>,
        ours: Contender<'b>,
        peers: Vec<(&str, Contender<'b>)>,
    ) -> Result {
        let (names, mut contenders): (Vec<_>, Vec<_>) = peers.into_iter().unzip();
        contenders.insert(0, ours);
        let times = match self.device.kind().is_gpu() {
            true => race(self.device, &mut contenders)?,
            false => {
                let pace = Pace {
                    rounds: 5,
                    turn: Duration::from_millis(30),
                };
                race_at(pace, self.device, &mut contenders)?
            }
        };
        let mut others = Vec::from_iter(names.into_iter().zip(times[1..].iter().copied()));
        if let Some((pytorch, (peer, sizes))) = self.pytorch.as_mut().zip(case.pytorch) {
            others.push((peer, pytorch.time(case.name, sizes)?));
        }
        let rate = case.work.0 as f64 / times[0].as_secs_f64() / 1e9;
        for (peer, theirs) in others {
            self.report.add(Row {
                name: case.name,
                size: &case.size,
                peer,
                ours: times[0],
                theirs,
                note: format!("{rate:.1} {}", case.work.1),
            });
        }
        Ok(())
    }
}

pub fn download<T: OclPrm>(buffer: &ocl::Buffer<T>) -> Result<Vec<T>> {
    let mut elements = vec![T::default(); buffer.len()];
    buffer.read(&mut elements).enq()?;
    Ok(elements)
}

pub fn expect(is_right: bool, who: &str, name: &str) -> Result {
    match is_right {
        true => Ok(()),
        false => Err(format!("{who}'s {name} differs from the reference").into()),
    }
}

/// Floats in `-0.5..0.5`.
pub fn random_floats(len: usize) -> Vec<f32> {
    let mut rng = fastrand::Rng::with_seed(len as u64);
    (0..len).map(|_| rng.f32() - 0.5).collect()
}
