//! Transforms of the few points that one work item holds. Once the loops are unrolled, every index
//! and root is a constant.

use typecl::prelude::*;

use super::Complex;

/// The powers of the root of unity of order `N`.
#[derive(Clone, Copy, DeviceType)]
struct Roots<const N: usize>([Complex; N]);

/// The host evaluates `default()` when a kernel is first used.
impl<const N: usize> Default for Roots<N> {
    fn default() -> Self {
        Self(std::array::from_fn(|power| Complex::root(power, N)))
    }
}

#[device]
fn root<const N: usize>(power: usize) -> Complex {
    Roots::<N>::default().0[power % N]
}

/// The radix of the first step for a transform of `len` points, or 1 if it needs none.
#[device]
pub const fn first_radix(len: usize) -> usize {
    match len {
        _ if len.is_multiple_of(4) => 4,
        _ if len.is_multiple_of(2) => 2,
        _ if len.is_multiple_of(3) => 3,
        _ if len.is_multiple_of(5) => 5,
        _ if len.is_multiple_of(7) => 7,
        _ => 1,
    }
}

const fn radix(len: usize, step: usize) -> usize {
    match step {
        0 => first_radix(len),
        _ => radix(len / first_radix(len), step - 1),
    }
}

/// Transforms the `N / LEN` interleaved sequences in `points`. `LEN` has at most three radices.
#[device]
pub fn transform<const N: usize, const LEN: usize>(points: &mut [Complex; N]) {
    let (first, second) = (const { radix(LEN, 0) }, const { radix(LEN, 1) });
    step(points, first, 1, N / LEN);
    step(points, second, first, N / LEN);
    step(points, const { radix(LEN, 2) }, first * second, N / LEN);
}

/// One step of Stockham's algorithm. `done` is the product of the earlier radices.
#[device]
fn step<const N: usize>(points: &mut [Complex; N], radix: usize, done: usize, sequences: usize) {
    if radix == 1 {
        return;
    }
    let (count, stride) = (N / radix, done * sequences);
    let mut results = [Complex::ZERO; N];
    #[unroll]
    for own in 0..count {
        let mut values = [Complex::ZERO; 7];
        #[unroll]
        for at in 0..radix {
            let (value, power) = (points[own + at * count], own / sequences % done * at);
            let power = power * (count / done);
            values[at] = match power {
                0 => value,
                _ if 4 * power == N => value.times_minus_i(),
                _ => value * root::<N>(power),
            };
        }
        let values = butterfly::<N>(values, radix);
        #[unroll]
        for at in 0..radix {
            results[(own / stride * radix + at) * stride + own % stride] = values[at];
        }
    }
    #[unroll]
    for at in 0..N {
        points[at] = results[at];
    }
}

/// The transform of the first `radix` values, which divides `N`.
#[device]
pub fn butterfly<const N: usize>(x: [Complex; 7], radix: usize) -> [Complex; 7] {
    let mut y = x;
    if radix == 2 {
        (y[0], y[1]) = (x[0] + x[1], x[0] - x[1]);
    } else if radix == 4 {
        let (even, odd) = (x[0] + x[2], x[1] + x[3]);
        let (near, far) = (x[0] - x[2], (x[1] - x[3]).times_minus_i());
        (y[0], y[1], y[2], y[3]) = (even + odd, near + far, even - odd, near - far);
    } else {
        // Opposite points share their cosines and sines.
        #[unroll]
        for out in 1..radix / 2 + 1 {
            let (mut cosines, mut sines) = (x[0], Complex::ZERO);
            #[unroll]
            for at in 1..radix / 2 + 1 {
                let root = root::<N>(out * at * (N / radix));
                cosines = (x[at] + x[radix - at]).scale_add(root.re, cosines);
                sines = (x[at] - x[radix - at]).scale_add(-root.im, sines);
            }
            y[0] = y[0] + (x[out] + x[radix - out]);
            y[out] = cosines + sines.times_minus_i();
            y[radix - out] = cosines - sines.times_minus_i();
        }
    }
    y
}
