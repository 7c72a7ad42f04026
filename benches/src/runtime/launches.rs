//! What a launch costs, beside the bare calls.

use std::time::Duration;

use typecl::ocl::{self, ffi};
use typecl::prelude::*;
use typecl::tuning::{Mode, inspect};

use crate::Result;
use crate::cubecl::{self, Job, Peer};
use crate::measure::{Contender, Pace, race_at};
use crate::opencl::{Floats, build, upload};
use crate::report::{Report, Row};

pub const NAME: &str = "launch";
const LEN: usize = 4096;
const GROUP: usize = 256;
/// The two sides differ by little, and their times drift, so turns are many.
const PACE: Pace = Pace {
    rounds: 41,
    turn: Duration::from_millis(5),
};
const SOURCE: &str = "
__kernel void saxpy(__global float *restrict y, __global const float *restrict x, float a, uint n)
{
    const uint i = get_global_id(0);
    if (i < n) y[i] += a * x[i];
}";

#[kernel]
fn saxpy(id: Id<1>, a: f32, x: &[f32], y: &mut [f32]) {
    y[id.x()] += a * x[id.x()];
}

/// Its check depends on data, so each launch needs a place for a panic.
#[kernel]
fn checked(id: Id<1>, a: f32, x: &[f32], y: &mut [f32]) {
    assert!(x[id.x()] >= 0.0);
    y[id.x()] += a * x[id.x()];
}

type Launch = fn(&Device, usize, f32, &Buffer<f32>, &mut Buffer<f32>) -> typecl::Result<()>;

/// `clEnqueueNDRangeKernel`, after a `clSetKernelArg` for `a` if that changes.
#[allow(unsafe_code)]
fn bare(queue: &ocl::Queue, kernel: &ocl::Kernel, a: Option<f32>) -> Result {
    let (queue, kernel, none) = (queue.as_ptr(), kernel.as_ptr(), std::ptr::null());
    // SAFETY: the third parameter is a float, the grid has one axis, and the kernel guards its id.
    let code = unsafe {
        a.map_or(0, |a| {
            ffi::clSetKernelArg(kernel, 2, 4, (&raw const a).cast())
        }) | ffi::clEnqueueNDRangeKernel(
            queue,
            kernel,
            1,
            none,
            &LEN,
            &GROUP,
            0,
            none.cast(),
            std::ptr::null_mut(),
        )
    };
    match code {
        0 => Ok(()),
        _ => Err(format!("a bare launch failed with {code}").into()),
    }
}

pub fn run(device: &Device, report: &mut Report) -> Result {
    let data = Vec::from_iter((0..LEN).map(|_| fastrand::f32()));
    let (x, mut y) = (device.upload(&data)?, device.upload(&data)?);
    let (their_x, their_y) = (upload(device, &data)?, upload(device, &data)?);
    let (queue, program) = (device.ocl_queue()?, build(device, SOURCE, Floats::Strict)?);
    let mut kernel = ocl::Kernel::builder();
    kernel.program(&program).name("saxpy").queue(queue.clone());
    let kernel = kernel
        .arg(&their_y)
        .arg(&their_x)
        .arg(1f32)
        .arg(LEN as u32)
        .build()?;

    let (doubled, mut theirs) = (Vec::from_iter(data.iter().map(|it| it + it)), data.clone());
    saxpy::launch(device, LEN, 1.0, &x, &mut y)?;
    bare(queue, &kernel, None)?;
    their_y.read(&mut theirs).enq()?;
    let mut results = vec![y.to_vec()?, theirs];
    let mut peer = Peer::start()?;
    if let Some(peer) = &mut peer {
        let mut job = Job::new("saxpy", &[LEN], [&[GROUP][..]].into_iter());
        (0..2).for_each(|_| job.buffer(&data));
        job.number(&1f32.to_ne_bytes());
        job.number(&(LEN as u32).to_ne_bytes());
        results.extend(peer.load(&job, std::iter::once(0..LEN))?);
    }
    if results.iter().any(|it| *it != doubled) {
        return Err("a launch gave a wrong result".into());
    }

    let [proven, checked]: [Launch; 2] = [saxpy::launch, checked::launch];
    for (size, launch, changes, waits) in [
        ("queued", proven, false, false),
        ("new argument", proven, true, false),
        ("may panic", checked, false, false),
        ("and wait", proven, false, true),
    ] {
        // The tuner's builds would disturb both sides.
        let mut once = || inspect(|| launch(device, LEN, 1.0, &x, &mut y));
        while !Mode::Eager.scope(&mut once)?[0].is_settled() {}
        let next = || changes.then(fastrand::f32);
        let ours: Contender<'_> = Box::new(|| {
            launch(device, LEN, next().unwrap_or(1.0), &x, &mut y)?;
            if waits {
                device.finish()?;
            }
            Ok(())
        });
        let theirs: Contender<'_> = Box::new(|| {
            bare(queue, &kernel, next())?;
            if waits {
                queue.finish()?;
            }
            Ok(())
        });
        let times = race_at(PACE, device, &mut [ours, theirs])?;
        let mut peers = vec![("bare OpenCL calls", times[1])];
        if let Some(peer) = peer.as_mut().filter(|_| size == "queued" || waits) {
            peers.push((cubecl::NAME, peer.time(waits)?));
        }
        for (peer, theirs) in peers {
            let (ours, note) = (times[0], String::new());
            report.add(Row {
                name: NAME,
                size,
                peer,
                ours,
                theirs,
                note,
            });
        }
    }
    Ok(())
}
