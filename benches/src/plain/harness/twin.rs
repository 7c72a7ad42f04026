//! A kernel's twin in OpenCL C.

use typecl::Device;
use typecl::ocl;

use super::Case;
use super::check::Samples;
use super::data::{Argument, Value};
use crate::Result;
use crate::cubecl::{Job, Peer};
use crate::measure::{Contender, Pace, race_at};
use crate::opencl::{Floats, launcher, product};

/// The heats only pick a group. The winner is timed anew, so that luck does not count.
const HEAT: Pace = Pace {
    rounds: 3,
    turn: std::time::Duration::from_millis(2),
};

/// The C in its fastest group.
pub struct Twin {
    pub launch: Contender<'static>,
    pub group: String,
}

impl Twin {
    /// Finds the group and checks the C in it. `output` then holds the result of one run.
    pub fn new<T: Value, const N: usize, const D: usize>(
        device: &Device,
        (program, floats): (&ocl::Program, Floats),
        name: &str,
        case: &Case<'_, T, N, D>,
        samples: &Samples<T>,
        output: &ocl::Buffer<T::Scalar>,
    ) -> Result<Self> {
        let mut builder = ocl::Kernel::builder();
        builder
            .program(program)
            .name(name)
            .queue(device.ocl_queue()?.clone());
        builder.arg(output);
        case.arguments.iter().for_each(|it| it.pass(&mut builder));

        let run_once = |launch: &mut Contender<'_>| -> Result {
            case.output.theirs.copy(output, None, None).enq()?;
            launch()?;
            samples.check_theirs(&samples.read(output)?, floats, case.tolerance)
        };
        let mut contenders = Vec::new();
        for &group in groups(N) {
            // The driver can only choose well if the grid has small factors.
            let multiples = group.unwrap_or([&[1024][..], &[256, 32], &[32, 8, 4]][N - 1]);
            let padded = case.grid.iter().zip(multiples);
            let padded = Vec::from_iter(padded.map(|(extent, &it)| extent.next_multiple_of(it)));
            contenders.push(launcher(builder.build()?, &padded, group));
        }
        let times = race_at(HEAT, device, &mut contenders)?;
        let best = (0..times.len())
            .min_by_key(|&at| times[at])
            .expect("there are groups");
        let mut launch = contenders.swap_remove(best);
        run_once(&mut launch)?;
        let group = groups(N)[best].map_or("the driver's".into(), product);
        Ok(Self { launch, group })
    }
}

/// Loads the same kernel into CubeCL, and checks it there.
pub fn load_into<T: Value, const N: usize, const D: usize>(
    peer: &mut Peer,
    name: &str,
    case: &Case<'_, T, N, D>,
    samples: &Samples<T>,
) -> Result {
    let mut job = Job::new(name, &case.grid, groups(N).iter().flatten().copied());
    case.output.send(&mut job);
    case.arguments.iter().for_each(|it| it.send(&mut job));
    let runs = peer.load(&job, samples.ranges())?;
    samples.check_theirs(&runs, Floats::Default, case.tolerance)
}

/// The driver's choice, and the usual ones.
fn groups(axes: usize) -> &'static [Option<&'static [usize]>] {
    match axes {
        1 => &[None, Some(&[256])],
        2 => &[None, Some(&[16, 16]), Some(&[32, 8]), Some(&[8, 32])],
        _ => &[None, Some(&[8, 8, 4]), Some(&[32, 8, 1])],
    }
}
