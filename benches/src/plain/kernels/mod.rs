//! One file for each kernel: the Rust, the C, the sizes and the data.

mod black_scholes;
mod convolution;
mod fir;
mod grey;
mod jacobi;
mod kmeans;
mod life;
mod lookup;
mod mandelbrot;
mod matmul;
mod matvec;
mod nbody;
mod particles;
mod pool;
mod resize;
mod saxpy;
mod sobel;
mod spmv;
mod stencil3d;
mod transpose;

use super::harness::{Benchmark, Sizes};

pub const ALL: &[Benchmark] = &[
    saxpy::BENCHMARK,
    grey::BENCHMARK,
    sobel::BENCHMARK,
    convolution::BENCHMARK,
    jacobi::BENCHMARK,
    stencil3d::BENCHMARK,
    transpose::BENCHMARK,
    matmul::BENCHMARK,
    matvec::BENCHMARK,
    nbody::BENCHMARK,
    black_scholes::BENCHMARK,
    mandelbrot::BENCHMARK,
    kmeans::BENCHMARK,
    spmv::BENCHMARK,
];

/// Written after the optimizer, to show how it does on kernels that it was not made for.
pub const LATER: &[Benchmark] = &[
    fir::BENCHMARK,
    life::BENCHMARK,
    resize::BENCHMARK,
    particles::BENCHMARK,
    pool::BENCHMARK,
    lookup::BENCHMARK,
];

pub const fn lines([a, b, c, d]: [usize; 4]) -> Sizes {
    [[a, 1, 1], [b, 1, 1], [c, 1, 1], [d, 1, 1]]
}

/// The large ones are squares of these sides.
pub const fn pictures(round: usize, prime: usize) -> Sizes {
    [
        [64, 48, 1],
        [1921, 1081, 1],
        [round, round, 1],
        [prime, prime, 1],
    ]
}
