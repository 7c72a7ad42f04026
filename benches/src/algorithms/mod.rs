//! `typecl::algorithms`, SGEMM and the FFT against libraries, and the examples that use work groups
//! against line-for-line twins in OpenCL C without checks.

mod histogram;
mod library;
mod nbody;
mod peers;
mod reduction;
mod sgemm;
mod transforms;
mod transpose;
mod twin;

use peers::Peers;
use typecl::Device;

use crate::Result;
use crate::report::Report;

pub fn run(device: &Device, report: &mut Report) -> Result {
    fastrand::seed(1);
    against_libraries(device, report)?;
    against_twins(device, report)
}

fn against_libraries(device: &Device, report: &mut Report) -> Result {
    let wanted = ["sum", "scan", "sort", "sgemm", "fft"].map(|name| report.wants(name));
    let [sum, scan, sort, sgemm, fft] = wanted;
    if !wanted.contains(&true) {
        return Ok(());
    }
    let peers = &mut Peers::new(device, report)?;
    let (len, keys, points, sides) = match device.kind().is_gpu() {
        true => (1 << 28, 1 << 26, 1 << 25, &[64, 1024, 2048, 4096][..]),
        false => (1 << 24, 1 << 22, 1 << 21, &[64, 256, 1024][..]),
    };
    type Run = fn(&mut Peers<'_>, usize) -> Result;
    for (is_wanted, run, len) in [
        (sum, library::sum as Run, len),
        (scan, library::scan, len),
        (sort, library::sort, keys),
    ] {
        if is_wanted {
            [1000, 1_000_003, len]
                .into_iter()
                .try_for_each(|len| run(peers, len))?;
        }
    }
    if sgemm {
        let largest = sides[sides.len() - 1];
        let odd = [[1023, 517, 769], [largest - 3, largest + 5, largest - 7]];
        let mut sizes = sides.iter().map(|&side| [side; 3]).chain(odd);
        sizes.try_for_each(|sizes| sgemm::run(peers, sizes))?;
    }
    if fft {
        transforms::run(peers, [1000, 1], 1000)?;
        for width in [256, 1000, 4096, 65536, 1 << 20] {
            transforms::run(peers, [width, 1], points)?;
        }
        transforms::run(peers, [1024, 1024], points)?;
    }
    Ok(())
}

fn against_twins(device: &Device, report: &mut Report) -> Result {
    // Each large size has a prime next to it.
    let (lengths, sides, bodies) = match device.kind().is_gpu() {
        true => ([1 << 28, 268_435_399], [16384, 16381], [1 << 17, 131_071]),
        false => ([1 << 24, 16_777_213], [4096, 4093], [4096, 4093]),
    };
    if report.wants(transpose::NAME) {
        for shape in [[1921, 1081], [sides[0]; 2], [sides[1]; 2]] {
            transpose::run(device, report, shape)?;
        }
    }
    let lengths = [10_000_019, lengths[0], lengths[1]];
    type Run = fn(&Device, &mut Report, usize) -> Result;
    for (name, run, lengths) in [
        (histogram::NAME, histogram::run as Run, lengths),
        (nbody::NAME, nbody::run, [1009, bodies[0], bodies[1]]),
        (reduction::NAME, reduction::run, lengths),
    ] {
        if report.wants(name) {
            (lengths.into_iter()).try_for_each(|len| run(device, report, len))?;
        }
    }
    Ok(())
}
