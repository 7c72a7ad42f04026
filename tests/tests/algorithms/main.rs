//! `typecl::algorithms` against `std`, with the kernels for this device and those for a GPU.

mod filter;
mod histogram;
mod reduce;
mod scan;
mod sort;

use std::ops::Range;

use fastrand::Rng;
use proptest::prelude::any;
use proptest::test_runner::TestRunner;
use typecl::algorithms::{Operator, as_on_a_gpu};
use typecl::prelude::*;
use typecl_tests::{device, seeded};

/// The elements that a GPU's group takes, and a CPU's work item.
const TILE: usize = 3840;
const RUN: usize = 1 << 16;

fn upload<T: Element>(values: &[T]) -> Buffer<T> {
    device().upload(values).unwrap()
}

fn random<T>(rng: &mut Rng, len: usize, mut element: impl FnMut(&mut Rng) -> T) -> Vec<T> {
    (0..len).map(|_| element(rng)).collect()
}

/// Runs `check` with both kinds of kernel.
fn both_ways(check: impl Fn()) {
    check();
    as_on_a_gpu(check);
}

/// Runs `check` both ways, on one length that ends within a third tile.
fn at_one_length(check: impl Fn(&mut Rng, usize)) {
    both_ways(|| check(&mut Rng::with_seed(1), 2 * TILE + 77));
}

/// Runs `check` both ways, on the lengths at which an algorithm changes course and on random ones.
fn at_any_length(check: impl Fn(&mut Rng, usize)) {
    let over = |edges: &[usize], lengths: Range<usize>| {
        (edges.iter()).for_each(|&len| check(&mut Rng::with_seed(len as u64), len));
        let outcome = TestRunner::new(seeded(3)).run(&(lengths, any::<u64>()), |(len, seed)| {
            check(&mut Rng::with_seed(seed), len);
            Ok(())
        });
        outcome.unwrap();
    };
    over(&[0, 1, RUN + 1], 2..1000);
    as_on_a_gpu(|| over(&[0, 1, TILE], TILE + 1..3 * TILE));
}

/// Composes maps `x -> a * x + b`, which is associative and does not commute.
#[derive(Clone, Copy, DeviceType)]
struct Compose;

#[device]
impl<T: Unsigned> Operator<(T, T)> for Compose {
    fn identity(self) -> (T, T) {
        (T::ONE, T::ZERO)
    }

    fn combine(self, first: (T, T), second: (T, T)) -> (T, T) {
        let offset = first.1.wrapping_mul(second.0).wrapping_add(second.1);
        (first.0.wrapping_mul(second.0), offset)
    }
}

/// An odd factor loses nothing of the maps before it.
fn affine(rng: &mut Rng) -> (u64, u64) {
    (rng.u64(..) | 1, rng.u64(..))
}
