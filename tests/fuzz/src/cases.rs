//! The grids and buffers that a generated kernel meets.

use std::array;

use fastrand::Rng;
use typecl::tuning::Tactic;
use typecl::{Grid, ToDims};

/// The host runs them without rustc's optimizer.
const MOST_TILED_IDS: usize = 20_000;

/// The sizes of one launch.
#[derive(Debug)]
pub struct Case<const N: usize> {
    pub grid: Grid<N>,
    pub shape: [usize; N],
    pub n: usize,
    /// The lengths of `a` and `out`.
    pub lens: [usize; 2],
}

fn pick(choices: &[usize], random: &mut Rng) -> usize {
    choices[random.usize(..choices.len())]
}

impl<const N: usize> Case<N>
where
    [usize; N]: ToDims<N>,
{
    /// Half of all cases have no offset and buffers of the grid's shape, as most programs do.
    fn new(extents: [usize; N], n: usize, random: &mut Rng) -> Self {
        let slack = usize::from(random.bool());
        let offset = array::from_fn(|_| slack * pick(&[0, 1, 4, 5], random));
        let shape = array::from_fn(|axis| extents[axis] + offset[axis] + random.usize(..=slack));
        let items = shape.iter().product::<usize>();
        let grid = Grid::new(extents).and_then(|grid| grid.with_offset(offset));
        Self {
            grid: grid.expect("the grid is valid"),
            shape,
            n,
            lens: [n.max(2) * (items + 1) + 8, 2 * items + 8],
        }
    }

    /// The cost model makes a variant for it.
    pub fn large(random: &mut Rng) -> Self {
        let choices = [[65536, 65537, 100_003], [256, 257, 301], [32, 41, 48]][N - 1];
        let extents = array::from_fn(|_| pick(&choices, random));
        Self::new(extents, random.usize(..10), random)
    }

    pub fn empty(random: &mut Rng) -> Self {
        let mut extents = [3; N];
        extents[random.usize(..N)] = 0;
        Self::new(extents, 1, random)
    }

    pub fn awkward(random: &mut Rng) -> Self {
        let choices = match N {
            1 => [1, 3, 63, 257, 1021, 4099],
            _ => [1, 2, 7, 16, 17, 33],
        };
        let extents = array::from_fn(|_| pick(&choices, random));
        Self::new(extents, random.usize(..10), random)
    }

    /// It may be out of bounds.
    pub fn short(random: &mut Rng) -> Self {
        let mut case = Self::awkward(random);
        let items = case.shape.iter().product::<usize>();
        match random.usize(..4) {
            3 => case.lens[0] = (case.n * items).saturating_sub(random.usize(..2)),
            2 => case.shape[random.usize(..N)] -= 1,
            buffer => case.lens[buffer] = items - random.usize(..2),
        }
        case
    }

    /// Whole work items or groups of `tactic`, and whole unrolled trips, or one more or less.
    pub fn near_tiles(tactic: Tactic, random: &mut Rng) -> Self {
        let text = tactic.to_string();
        let size = |name: &str, axis: usize| -> Option<usize> {
            let sizes = text.split('/').find_map(|part| part.strip_prefix(name))?;
            sizes.split('x').nth(axis)?.parse().ok()
        };
        let near = |tile: usize, random: &mut Rng| {
            (tile * random.usize(1..=3) + pick(&[0, 1, 1, 2], random) - 1).max(1)
        };
        for tries in 0.. {
            let extents: [usize; N] = array::from_fn(|axis| {
                let group = size("group=", axis).unwrap_or([64, 4, 1][axis]);
                let items = if tries < 20 && random.u8(..4) > 0 {
                    group
                } else {
                    2
                };
                near(size("lanes=", axis).unwrap_or(1) * items, random)
            });
            if extents.iter().product::<usize>() <= MOST_TILED_IDS {
                let trips = size("unroll=", 0)
                    .unwrap_or(1)
                    .max(pick(&[1, 4, 16], random));
                return Self::new(extents, near(trips, random).min(70), random);
            }
        }
        unreachable!("the range has no end")
    }
}
