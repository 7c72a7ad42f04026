//! Compares generated kernels with `on_host`, over awkward grids and buffers.

use std::array;

use fastrand::Rng;
use typecl::prelude::*;
use typecl::{Error, ToDims};
use typecl_tests::{device, host_panic};

use crate::data::{Flavour, Sample, difference};
use crate::programs::listing;
use crate::{Tally, panic_difference, report};

type OnHost<T, U, const N: usize> =
    fn(Grid<N>, usize, usize, usize, usize, &[T], &Array<U, N>, &mut [T], &mut Array<U, N>);
type Launch<T, U, const N: usize> = fn(
    &Device,
    Grid<N>,
    usize,
    usize,
    usize,
    usize,
    &Buffer<T>,
    &Buffer<U, N>,
    &mut Buffer<T>,
    &mut Buffer<U, N>,
) -> typecl::Result<()>;

/// The sizes of one launch.
#[derive(Debug)]
struct Case<const N: usize> {
    grid: Grid<N>,
    shape: [usize; N],
    n: usize,
    /// The lengths of `a` and `out`.
    lens: [usize; 2],
}

impl<const N: usize> Case<N>
where
    [usize; N]: ToDims<N>,
{
    /// The first round is large enough to widen, the second awkward, and the third may be out of
    /// bounds.
    fn new(round: usize, random: &mut Rng) -> typecl::Result<Self> {
        let choices: &[usize] = match (round, N) {
            (0, 1) => &[65536, 65537, 100_003],
            (0, 2) => &[256, 257, 301],
            (0, _) => &[32, 41, 48],
            (_, 1) => &[1, 3, 63, 257, 1021, 4099],
            _ => &[1, 2, 7, 16, 17, 33],
        };
        let extents: [usize; N] = array::from_fn(|_| choices[random.usize(..choices.len())]);
        let offset: [usize; N] = array::from_fn(|_| [0, 0, 1, 5][random.usize(..4)]);
        let mut shape = array::from_fn(|axis| extents[axis] + offset[axis] + random.usize(..2));
        let items = shape.iter().product::<usize>();
        let mut lens = [2 * items + 8; 2];
        match (round, random.usize(..3)) {
            (2, 2) => shape[random.usize(..N)] -= 1,
            (2, buffer) => lens[buffer] = items - random.usize(..2),
            _ => {}
        }
        Ok(Self {
            grid: Grid::new(extents)?.with_offset(offset)?,
            shape,
            n: random.usize(..10),
            lens,
        })
    }

    /// What differs between the device and the host.
    fn compare<T: Sample, U: Sample>(
        &self,
        random: &mut Rng,
        (on_host, launch): (OnHost<T, U, N>, Launch<T, U, N>),
        tally: &mut Tally,
    ) -> typecl::Result<Option<String>> {
        let Self { grid, shape, n, .. } = *self;
        // Ids stay below these even where `shape` is too small, which keeps work items apart.
        let [w, h, d] = array::from_fn(|axis| match axis < N {
            true => shape[axis].max(grid.offset()[axis] + grid.extents()[axis]),
            false => 1,
        });
        let flavour = [Flavour::Tame, Flavour::Edges, Flavour::Wild][random.usize(..3)];
        let [a, out] = self.lens.map(|len| samples::<T>(len, random, flavour));
        let [src, dst] = [(); 2].map(|()| samples::<U>(shape.iter().product(), random, flavour));

        let device = device();
        let shaped = |elements: &[U]| device.upload(elements)?.reshape(shape);
        let (mut device_out, mut device_dst) = (device.upload(&out)?, shaped(&dst)?);
        let (device_a, device_src) = (device.upload(&a)?, shaped(&src)?);
        launch(
            &device,
            grid,
            w,
            h,
            d,
            n,
            &device_a,
            &device_src,
            &mut device_out,
            &mut device_dst,
        )?;

        let (src, dst) = (Array::from_vec(shape, src)?, Array::from_vec(shape, dst)?);
        let run = |grid| {
            let (mut out, mut dst) = (out.clone(), dst.clone());
            let panic = host_panic(|| on_host(grid, w, h, d, n, &a, &src, &mut out, &mut dst));
            (panic, out, dst)
        };
        Ok(match (device_out.to_vec(), run(grid)) {
            // Any failing work item may be the one that the device reports.
            (Err(Error::Panic(found)), _) => {
                tally.panics += 1;
                let id: [usize; N] = array::from_fn(|axis| found.id()[axis]);
                let is_in_grid =
                    (0..N).all(|it| id[it].wrapping_sub(grid.offset()[it]) < grid.extents()[it]);
                let (expected, ..) = run(Grid::new([1; N])?.with_offset(id)?);
                panic_difference(&found, expected.as_ref().filter(|_| is_in_grid))
            }
            (Err(error), _) => return Err(error),
            (Ok(_), (Some(panic), ..)) => Some(format!("only the host panics: {panic:?}")),
            (Ok(found), (None, out, dst)) => {
                tally.results += 1;
                difference("out", &found, &out).or(difference(
                    "dst",
                    &device_dst.to_vec()?,
                    dst.as_slice(),
                ))
            }
        })
    }
}

fn samples<T: Sample>(len: usize, random: &mut Rng, flavour: Flavour) -> Vec<T> {
    Vec::from_iter((0..len).map(|_| T::sample(random, flavour)))
}

pub fn check_grids<T: Sample, U: Sample, const N: usize>(
    seed: u64,
    on_host: OnHost<T, U, N>,
    launch: Launch<T, U, N>,
) -> Tally
where
    [usize; N]: ToDims<N>,
{
    let mut tally = Tally {
        kernels: 1,
        ..Tally::default()
    };
    let mut random = Rng::with_seed(seed);
    for round in 0..3 {
        let case = Case::new(round, &mut random).expect("the grid is valid");
        let outcome = case.compare(&mut random, (on_host, launch), &mut tally);
        if let Some(difference) = outcome.unwrap_or_else(|error| Some(error.to_string())) {
            let source = listing(&format!("grid_{seed}"), "fn indexing(");
            tally.failed_kernels = 1;
            report(seed, &format!("{difference}\n{case:?}\n{source}"));
            break;
        }
    }
    tally
}
