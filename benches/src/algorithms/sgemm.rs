#[path = "../../../examples/sgemm/sgemm/mod.rs"]
mod example;

use super::peers::{Case, Peers, download, expect, random_floats};
use crate::Result;
use crate::opencl::{product, upload};

pub fn run(peers: &mut Peers<'_>, sizes @ [m, n, k]: [usize; 3]) -> Result {
    let (device, libraries) = (peers.device, peers.libraries);
    let factors = random_floats(m * k + k * n);
    let ((a, b), zeros) = (factors.split_at(m * k), vec![0.0; m * n]);
    let (our_a, our_b) = (
        device.upload(a)?.reshape([k, m])?,
        device.upload(b)?.reshape([n, k])?,
    );
    let mut our_c = device.zeros([n, m])?;
    let theirs = [
        upload(device, a)?,
        upload(device, b)?,
        upload(device, &zeros)?,
    ];
    let mut sgemm = example::Sgemm::new(device, sizes)?;
    sgemm.run(device, 1.0, &our_a, &our_b, 0.0, &mut our_c)?;
    libraries.sgemm(sizes, &theirs)?;
    for (who, c) in [
        ("typecl", our_c.to_vec()?),
        ("CLBlast", download(&theirs[2])?),
    ] {
        let is_right = |at: usize| {
            let terms = (0..k).map(|term| f64::from(a[at / n * k + term] * b[term * n + at % n]));
            (f64::from(c[at]) - terms.sum::<f64>()).abs() < 1e-3
        };
        let mut samples = (0..1000)
            .map(|_| fastrand::usize(..m * n))
            .chain([m * n - 1]);
        expect(samples.all(is_right), who, "product")?;
    }
    let pytorch = Some(("cuBLAS", &sizes[..]));
    peers.race(
        Case {
            name: "sgemm",
            size: product(&sizes),
            pytorch,
            work: (2 * m * n * k, "GFLOP/s"),
        },
        Box::new(|| Ok(sgemm.run(device, 1.0, &our_a, &our_b, 0.0, &mut our_c)?)),
        vec![("CLBlast", Box::new(|| libraries.sgemm(sizes, &theirs)))],
    )
}
