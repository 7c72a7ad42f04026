//! Compares generated kernels with `on_host`, over awkward grids and buffers.

use std::array;
use std::collections::HashSet;
use std::time::{Duration, Instant};

use fastrand::Rng;
use typecl::prelude::*;
use typecl::tuning::{Inspection, Mode, Tactic, inspect};
use typecl::{Error, ToDims};
use typecl_tests::{device, host_panic};

use crate::cases::Case;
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

impl<const N: usize> Case<N>
where
    [usize; N]: ToDims<N>,
{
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
    let (mut random, start) = (Rng::with_seed(seed), Instant::now());
    let mut check = |case: Case<N>, mode: Mode, random: &mut Rng| {
        let mut outcome = Ok(None);
        let seen = inspect(|| {
            outcome = mode.scope(|| case.compare(random, (on_host, launch), &mut tally));
            Ok::<_, String>(())
        })?;
        match outcome.unwrap_or_else(|error| Some(error.to_string())) {
            None => Ok(seen),
            Some(difference) => Err(format!("{difference}\n{case:?}\n{mode:?} ran {seen:?}")),
        }
    };
    let mut tactics = HashSet::new();
    let mut check_all = |random: &mut Rng| -> Result<(), String> {
        let large = check(Case::large(random), Mode::Off, random)?;
        for case in [Case::empty, Case::awkward, Case::short] {
            check(case(random), Mode::Off, random)?;
        }
        let likely = large[0].tactics().map_err(|error| error.to_string())?;
        for tactic in choose_tactics::<N>(likely, random) {
            let [near, other] = [(); 2].map(|()| Case::near_tiles(tactic, random));
            let odd = [Case::awkward, Case::short][random.usize(..2)](random);
            for case in [near, other, odd] {
                let seen = check(case, Mode::Force(tactic), random)?;
                tactics.extend(seen.iter().map(Inspection::tactic));
            }
        }
        Ok(())
    };
    if let Err(failure) = check_all(&mut random) {
        let source = listing(&format!("grid_{seed}"), "fn indexing(");
        tally.failed_kernels = 1;
        report(seed, &format!("{failure}\n{source}"));
    }
    // A long run shows that it is alive, and which kernels are slow to build.
    if start.elapsed() > Duration::from_secs(20) {
        eprintln!("seed {seed} took {:.0?}", start.elapsed());
    }
    tally.tactics = tactics.len();
    tally
}

/// As many as `FUZZ_TACTICS` says: by turns one that the tuner might try, and one of any kind.
fn choose_tactics<const N: usize>(mut likely: Vec<Tactic>, random: &mut Rng) -> Vec<Tactic> {
    let count = match std::env::var("FUZZ_TACTICS").as_deref() {
        Ok("all") => return likely,
        Ok(count) => count.parse().expect("FUZZ_TACTICS is a number or `all`"),
        Err(_) => 2,
    };
    random.shuffle(&mut likely);
    let mut any = || loop {
        let mut sizes =
            |most| Vec::from_iter((0..N).map(|_| (1 << random.u32(..=most)).to_string()));
        let (lanes, group) = (sizes(3).join("x"), sizes(5).join("x"));
        let mut text = format!("lanes={lanes}/unroll={}", 1 << random.u32(..4));
        for part in [&format!("group={group}"), "split", "stage", "shapes"] {
            if random.bool() {
                text = format!("{text}/{part}");
            }
        }
        if let Ok(tactic) = text.parse() {
            return tactic;
        }
    };
    let mut next = |at: usize| {
        likely
            .pop()
            .filter(|_| at.is_multiple_of(2))
            .unwrap_or_else(&mut any)
    };
    (0..count).map(&mut next).collect()
}
