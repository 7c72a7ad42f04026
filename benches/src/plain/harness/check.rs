//! Checks results: samples against plain Rust, and the whole against the C and each other.

use std::ops::Range;

use typecl::prelude::*;
use typecl::tuning::{Mode, Tactic};
use typecl::{ToDims, ocl};

use super::Case;
use super::data::Value;
use crate::Result;
use crate::opencl::Floats;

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
        let initial = Vec::from_iter(places.iter().map(|it| case.output.host.as_slice()[it.0]));
        for &(_, id) in &places {
            (case.on_host)(
                Grid::new([1usize; N])?.with_offset(id)?,
                &mut case.output.host,
            );
        }
        // The output goes back to what it was, for the peers.
        let output = case.output.host.as_mut_slice();
        let mut initial = initial.into_iter();
        let runs = places.chunk_by(|a, b| a.0 + 1 == b.0).map(|run| {
            let elements = output[run[0].0..][..run.len()].iter_mut().zip(&mut initial);
            let results = elements.map(|(element, initial)| std::mem::replace(element, initial));
            (run[0].0, results.collect())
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

    /// The runs, in scalars.
    pub fn ranges(&self) -> impl Iterator<Item = Range<usize>> {
        let runs = self.0.iter();
        runs.map(|(offset, run)| offset * scalars::<T>()..(offset + run.len()) * scalars::<T>())
    }

    pub fn read(&self, theirs: &ocl::Buffer<T::Scalar>) -> Result<Vec<Vec<T::Scalar>>> {
        let read = |range: Range<usize>| {
            let mut run = vec![T::Scalar::default(); range.len()];
            theirs.read(&mut run).offset(range.start).enq()?;
            Ok(run)
        };
        self.ranges().map(read).collect()
    }

    /// Checks what a peer with these float rules has in the [`ranges`](Self::ranges).
    pub fn check_theirs(&self, runs: &[Vec<T::Scalar>], floats: Floats, tolerance: f64) -> Result {
        let (tolerance, percent_off) = match floats {
            Floats::Strict => (tolerance, 0),
            // One other rounding can change a count or a choice altogether.
            Floats::Default => (0.01, 5),
        };
        let expected = Vec::from_iter(self.0.iter().flat_map(|it| T::flat(&it.1)).copied());
        let (actual, all) = (runs.concat(), expected.len());
        let off = count_off(&actual, &expected, tolerance) + all.abs_diff(actual.len());
        match 100 * off > percent_off * all {
            true => Err(format!("a peer differs from plain Rust in {off} of {all} samples").into()),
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

/// The elements in which two results of ours differ.
pub fn differences<T: Value, const D: usize>(buffers: [&Buffer<T, D>; 2]) -> Result<u32> {
    let (device, len) = (buffers[0].device(), buffers[0].len());
    let (mut a, mut b, mut count) = (device.zeros(len)?, device.zeros(len)?, device.zeros(1)?);
    a.copy_at(0, buffers[0], ..)?;
    b.copy_at(0, buffers[1], ..)?;
    Mode::Force(Tactic::PLAIN).scope(|| T::count_differences(&a, &b, &mut count))?;
    Ok(count.to_vec()?[0])
}
