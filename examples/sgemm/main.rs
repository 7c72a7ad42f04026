//! Multiplies two matrices: `cargo run --release --example sgemm -- 2000 3000 1000`.

mod sgemm;
#[cfg(test)]
mod tests;

use std::time::Instant;

use anyhow::ensure;
use clap::Parser;
use sgemm::{Matrix, Sgemm};
use typecl::prelude::*;

/// Times the product of an M × K and a K × N matrix.
#[derive(Parser)]
struct Sizes {
    #[arg(default_value_t = 1024)]
    m: usize,
    #[arg(default_value_t = 1024)]
    n: usize,
    #[arg(default_value_t = 1024)]
    k: usize,
}

/// Small whole numbers, whose sums are exact.
#[device]
fn element(x: usize, y: usize) -> f32 {
    ((3 * x + 5 * y) % 7) as f32 - 3.0
}

#[kernel]
fn fill(id: Id<2>, matrix: &mut Array<f32, 2>) {
    matrix[id] = element(id.x(), id.y());
}

fn matrix(device: &Device, shape: [usize; 2]) -> typecl::Result<Matrix> {
    let mut matrix = device.zeros(shape)?;
    fill::launch(device, shape, &mut matrix)?;
    Ok(matrix)
}

fn main() -> anyhow::Result<()> {
    let (Sizes { m, n, k }, device) = (Sizes::parse(), Device::best()?);
    let (a, b) = (matrix(&device, [k, m])?, matrix(&device, [n, k])?);
    let mut c = device.zeros([n, m])?;
    let mut sgemm = Sgemm::new(&device, [m, n, k])?;

    // The first launch builds the kernel.
    sgemm.run(&device, 1.0, &a, &b, 0.0, &mut c)?;
    device.finish()?;
    let start = Instant::now();
    sgemm.run(&device, 1.0, &a, &b, 0.0, &mut c)?;
    device.finish()?;
    let time = start.elapsed();

    if let Some(&last) = c.to_vec()?.last() {
        let terms = (0..k).map(|term| element(term, m - 1) * element(n - 1, term));
        ensure!(last == terms.sum(), "the last element is wrong");
    }
    let rate = 2e-9 * m as f64 * n as f64 * k as f64 / time.as_secs_f64();
    println!("{m} × {k} times {k} × {n} took {time:.2?} on {device}: {rate:.1} GFLOP/s");
    Ok(())
}
