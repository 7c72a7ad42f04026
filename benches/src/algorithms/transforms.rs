#[allow(dead_code)]
#[path = "../../../examples/fft/fft/mod.rs"]
mod fft;
#[path = "../../../examples/fft/reference.rs"]
mod reference;

use fft::{Complex, Fft};

use super::peers::{Case, Peers, download, expect, random_floats};
use crate::Result;
use crate::opencl::{allocate, product, upload};

fn complex(parts: &[f32]) -> Vec<Complex> {
    Vec::from_iter(parts.chunks(2).map(|it| Complex::new(it[0], it[1])))
}

/// Forward and out of place, on as many transforms as fit so many `points`.
pub fn run(peers: &mut Peers<'_>, [width, height]: [usize; 2], points: usize) -> Result {
    let (device, each) = (peers.device, width * height);
    let (sizes, len) = ([width, height, points / each], points / each * each);
    let (extents, parts) = (
        &sizes[..1 + usize::from(height > 1)],
        random_floats(2 * len),
    );
    let input = complex(&parts);
    let check = |who: &str, output: &[Complex]| {
        let error = |at| reference::error(extents, &input[at..][..each], &output[at..][..each]);
        expect(
            error(0) < 1e-5 && error(len - each) < 1e-5,
            who,
            "transform",
        )
    };

    let plan = match height {
        1 => Fft::new(device, [width])?,
        _ => Fft::new(device, [width, height])?,
    };
    let (ours, mut our_output) = (device.upload(&input)?, device.zeros(len)?);
    plan.forward(device, &ours, &mut our_output)?;
    check("typecl", &our_output.to_vec()?)?;

    let (theirs, their_output) = (upload(device, &parts)?, allocate(device, 2 * len)?);
    let mut contenders = Vec::new();
    for peer in ["clFFT", "VkFFT"] {
        let mut run = peers.libraries.fft(peer, sizes, [&theirs, &their_output])?;
        their_output.cmd().fill(0.0, None).enq()?;
        match run().and_then(|()| check(peer, &complex(&download(&their_output)?))) {
            Ok(()) => contenders.push((peer, run)),
            Err(error) => println!("left out: {error}"),
        }
    }
    let size = format!("{} of {}", sizes[2], product(extents));
    peers.race(
        Case {
            name: "fft",
            size,
            pytorch: Some(("cuFFT", &sizes)),
            work: (16 * len, "GB/s"),
        },
        Box::new(|| Ok(plan.forward(device, &ours, &mut our_output)?)),
        contenders,
    )
}
