//! Checks results: samples against plain Rust, and the whole against the C and each other.

use typecl::prelude::*;
use typecl::{ToDims, ocl};

use super::Case;
use super::data::Value;
use crate::Result;

/// The host runs all of a grid up to this size, and blocks of a larger one.
const WHOLE: usize = 1 << 12;
const BLOCKS: usize = 24;
/// The elements that are compared at a time.
const CHUNK: usize = 1 << 22;

/// Runs of the output as plain Rust gives them, each with its offset.
pub struct Samples<T>(Vec<(usize, Vec<T>)>);

impl<T: Value> Samples<T> {
    pub fn new<const N: usize, const D: usize>(case: &mut Case<'_, T, N, D>) -> Result<Self>
    where
        [usize; N]: ToDims<N>,
    {
        let mut ids = Vec::new();
        if case.grid.iter().product::<usize>() <= WHOLE {
            ids.extend(block([0; N], case.grid));
        }
        let extents = case.grid.map(|it| it.min([16, 4, 3][N - 1]));
        for index in 0..BLOCKS {
            // The corners come first.
            let offset = std::array::from_fn(|axis| match case.grid[axis] - extents[axis] {
                last if index < 1 << N => last * (index >> axis & 1),
                last => fastrand::usize(..=last),
            });
            ids.extend(block(offset, extents));
        }
        let mut places = Vec::from_iter(ids.into_iter().map(|id| (case.place(id), id)));
        places.sort_unstable();
        places.dedup();
        for &(_, id) in &places {
            (case.on_host)(
                Grid::new([1usize; N])?.with_offset(id)?,
                &mut case.output.host,
            );
        }
        let runs = places.chunk_by(|a, b| a.0 + 1 == b.0);
        let runs = runs.map(|run| {
            (
                run[0].0,
                case.output.host.as_slice()[run[0].0..][..run.len()].to_vec(),
            )
        });
        Ok(Self(runs.collect()))
    }

    pub fn check_ours<const D: usize>(&self, ours: &Buffer<T, D>, tolerance: f64) -> Result {
        for (offset, expected) in &self.0 {
            let mut actual = expected.clone();
            ours.read_at(*offset, &mut actual)?;
            if count_off(T::flat(&actual), T::flat(expected), tolerance) > 0 {
                return Err(format!("typecl differs from plain Rust from element {offset}").into());
            }
        }
        Ok(())
    }

    /// Up to `outliers` in a hundred may be further off.
    pub fn check_theirs(
        &self,
        theirs: &ocl::Buffer<T::Scalar>,
        tolerance: f64,
        outliers: usize,
    ) -> Result {
        let (mut off, mut all) = (0, 0);
        for (offset, expected) in &self.0 {
            let expected = T::flat(expected);
            let mut actual = expected.to_vec();
            theirs
                .read(&mut actual)
                .offset(offset * scalars::<T>())
                .enq()?;
            off += count_off(&actual, expected, tolerance);
            all += expected.len();
        }
        match 100 * off > outliers * all {
            true => Err(format!("the C differs from plain Rust in {off} of {all} samples").into()),
            false => Ok(()),
        }
    }
}

fn block<const N: usize>(
    offset: [usize; N],
    extents: [usize; N],
) -> impl Iterator<Item = [usize; N]> {
    (0..extents.iter().product()).map(move |mut rest: usize| {
        std::array::from_fn(|axis| {
            let id = offset[axis] + rest % extents[axis];
            rest /= extents[axis];
            id
        })
    })
}

fn scalars<T: Value>() -> usize {
    T::flat(&[T::ZERO]).len()
}

/// The tolerance is relative for numbers over 1.
fn count_off<S: Copy + PartialEq + Into<f64>>(
    actual: &[S],
    expected: &[S],
    tolerance: f64,
) -> usize {
    let pairs = actual.iter().zip(expected);
    // Without a branch, this pass runs at the speed of memory.
    if pairs.clone().fold(true, |same, (a, b)| same & (a == b)) {
        return 0;
    }
    let is_close = |a: f64, b: f64| (a - b).abs() <= tolerance * b.abs().max(1.0);
    pairs
        .filter(|&(&a, &b)| !is_close(a.into(), b.into()))
        .count()
}

pub fn compare_whole<T: Value, const D: usize>(
    ours: &Buffer<T, D>,
    theirs: &ocl::Buffer<T::Scalar>,
    tolerance: f64,
) -> Result {
    let mut our_part = vec![T::ZERO; ours.len().min(CHUNK)];
    let mut their_part = T::flat(&our_part).to_vec();
    for offset in (0..ours.len()).step_by(CHUNK) {
        let len = CHUNK.min(ours.len() - offset);
        our_part.truncate(len);
        their_part.truncate(len * scalars::<T>());
        ours.read_at(offset, &mut our_part)?;
        theirs
            .read(&mut their_part)
            .offset(offset * scalars::<T>())
            .enq()?;
        if count_off(T::flat(&our_part), &their_part, tolerance) > 0 {
            return Err(format!("typecl differs from the C from element {offset}").into());
        }
    }
    Ok(())
}
