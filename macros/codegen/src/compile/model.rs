//! The cost model, which chooses the tactic that a launch tries first.

use super::survey::{Access, LINE, Survey};
use super::tactic::MOST_LANES;
use super::{Launch, Tactic, Target, Vendor};
use crate::passes::WIDEST;

/// The most operations in the code of a work item that the model chooses, and that anyone may.
const USUAL_SIZE: usize = 12 << 10;
const LARGEST_SIZE: usize = 24 << 10;
/// The most checks in that of the model. Each is a branch, and a driver's time grows fast with those.
const USUAL_CHECKS: usize = 128;
/// With this many divisions and functions for each id, lanes lengthen the build for little gain.
const MUCH_ARITHMETIC: usize = 24;
/// In a larger loop that lanes leave one by one, their masks cost more than their vectors gain.
const SMALL_OPEN_LOOP: usize = 64;
/// A trip of a larger loop spends more time on arithmetic than on waiting for its loads.
const SMALL_LOOP: usize = 32;
/// On a CPU, many trips of a larger loop gain nothing, and Intel's compiler may crash on them.
const LARGE_LOOP: usize = 160;
/// The registers that a GPU's work item may fill with what its lanes store, and with what they
/// carry through loops. With more, NVIDIA's compiler runs out of its 255.
const USUAL_STORED: usize = 32;
const USUAL_CARRIED: usize = 128;
/// Drivers build no kernel with many registers for a larger group.
const STAGING_GROUP: usize = 256;

/// What tactics are chosen for.
pub struct Situation<'a> {
    pub target: &'a Target,
    pub launch: &'a Launch<'a>,
    pub survey: Survey,
    pub dimensions: usize,
    /// Whether a work item may take several ids.
    pub can_fuse: bool,
    pub can_fault: bool,
}

impl Situation<'_> {
    pub fn first(&self) -> Tactic {
        let mut tactic = match self.survey.hot_size {
            _ if self.target.is_cpu => self.for_cpu(),
            0 => self.for_streams(),
            _ => self.for_loops(),
        };
        tactic.quickens = !self.survey.has_open_loop;
        while tactic.lanes != [1; 3]
            && tactic.lanes.iter().product::<usize>() * self.survey.checks > USUAL_CHECKS
        {
            *tactic.lanes.iter_mut().max().expect("there are three") /= 2;
        }
        self.within(tactic, USUAL_SIZE)
    }

    /// A GPU has no other work while so few ids wait for a load, so several trips load at once.
    pub fn for_few_ids(&self) -> Tactic {
        let survey = &self.survey;
        let waits = survey.moving_loads().next().is_some()
            && !survey.has_open_loop
            && survey.costly == 0
            && survey.hot_size <= SMALL_LOOP;
        self.applicable(Tactic {
            unroll: if waits { 8 } else { 1 },
            ..Tactic::PLAIN
        })
    }

    /// `tactic` without what does not apply.
    pub fn applicable(&self, tactic: Tactic) -> Tactic {
        self.within(tactic, LARGEST_SIZE)
    }

    fn within(&self, mut tactic: Tactic, most: usize) -> Tactic {
        let (survey, extents) = (&self.survey, self.launch.extents);
        for (lanes, extent) in tactic.lanes.iter_mut().zip(extents) {
            *lanes = (*lanes).min(if self.can_fuse {
                1 << extent.ilog2()
            } else {
                1
            });
        }
        if survey.hot_size == 0 {
            // More than 1 has short loops written out.
            tactic.unroll = tactic.unroll.min(if survey.has_short_loop { 2 } else { 1 });
        }
        if self.target.is_cpu && survey.hot_size > LARGE_LOOP {
            tactic.unroll = tactic.unroll.min(2);
        }
        loop {
            let lanes: usize = tactic.lanes.iter().product();
            let size = lanes * (survey.size + survey.hot_size * (tactic.unroll - 1));
            let widest = tactic.lanes.iter_mut().max().expect("there are three");
            match (*widest, tactic.unroll) {
                _ if size <= most && lanes <= MOST_LANES => break,
                (1, 1) => break,
                (lanes, unroll) if lanes >= unroll => *widest /= 2,
                _ => tactic.unroll /= 2,
            }
        }
        if survey.hot_size == 0 && tactic.lanes != [1; 3] {
            tactic.unroll = 1;
        }
        let fits = |group: &[usize; 3]| {
            let most = |axis| {
                if axis < self.dimensions {
                    self.target.group_extents[axis]
                } else {
                    1
                }
            };
            (0..3).all(|axis| group[axis] <= most(axis))
                && group.iter().product::<usize>() <= self.target.group_size
        };
        tactic.group = tactic
            .group
            .filter(|it| self.launch.group.is_none() && fits(it));
        let is_flat = |it: &[usize; 3]| it[2] == 1 && it[0] * it[1] <= STAGING_GROUP;
        let staging_group = self.staging_group().filter(|_| tactic.stages);
        match staging_group.map(|usual| tactic.group.filter(is_flat).unwrap_or(usual)) {
            Some(group) if fits(&group) => tactic.group = Some(group),
            _ => tactic.stages = false,
        }
        tactic.quickens &= survey.has_slow_floats && self.target.vendor == Vendor::Nvidia;
        let is_fused = tactic.lanes[0] > 1 || !self.target.is_cpu && tactic.lanes != [1; 3];
        tactic.splits &= is_fused && !tactic.stages;
        tactic
    }

    /// The usual group for staging, unless that has nothing to gain.
    fn staging_group(&self) -> Option<[usize; 3]> {
        let survey = &self.survey;
        let is_far = Access::is_far;
        let is_shared = |it: &Access| it.strides[..self.dimensions].contains(&Some(0));
        let mut moving = survey.moving_loads();
        match self.dimensions {
            _ if !self.can_fuse || self.can_fault || survey.has_atomic => None,
            2.. if survey.hot_size == 0 => {
                let mut stores = survey.accesses.iter().filter(|it| it.is_store);
                // A tall tile has few lines that it fills in part.
                let bytes = stores.find(|it| is_far(it))?.bytes;
                Some(if bytes < 4 { [32, 8, 1] } else { [16, 16, 1] })
            }
            _ if !moving.any(|it| is_far(it) || is_shared(it)) => None,
            1 if survey.moving_loads().any(is_far) => Some([32, 1, 1]),
            1 => Some([128, 1, 1]),
            _ => Some([16, 16, 1]),
        }
    }

    /// Doubles the lanes on `axes` in turn up to `most`, while each compute unit keeps `least` items.
    fn grown(&self, most: [usize; 3], axes: &[usize], least: usize) -> [usize; 3] {
        let ids = self
            .launch
            .extents
            .into_iter()
            .fold(1, usize::saturating_mul);
        let least = self.target.compute_units * least;
        let mut lanes = [1; 3];
        for &axis in axes
            .iter()
            .cycle()
            .take(axes.len() * MOST_LANES.ilog2() as usize)
        {
            if lanes[axis] < most[axis] && ids / lanes.iter().product::<usize>() >= 2 * least {
                lanes[axis] *= 2;
            }
        }
        lanes
    }

    /// Whether each step of the id, except along `but`, keeps a wide access aligned.
    fn is_aligned(&self, access: &Access, but: Option<usize>) -> bool {
        let axes = (0..self.dimensions).filter(|&axis| Some(axis) != but);
        axes.filter_map(|it| access.strides[it])
            .all(|it| it % WIDEST == 0)
    }

    /// The fewest lanes with which some buffer that is walked along `axis` has accesses of full
    /// width. More would leave gaps between what neighbouring work items touch at once.
    fn widest(&self, axis: usize) -> Option<usize> {
        let lanes = self.survey.accesses.iter().filter_map(|access| {
            let stride = access.strides[axis].filter(|it| (1..LINE).contains(it))?;
            Some(match self.is_aligned(access, Some(axis)) {
                true => WIDEST >> stride.trailing_zeros().min(WIDEST.ilog2()),
                // Single bytes are slow enough that sharing them is worth the gaps.
                false => (2 / access.bytes).max(1),
            })
        });
        lanes.min()
    }

    /// Short work items cost more to start than to run, and keep too few bytes in flight.
    fn for_streams(&self) -> Tactic {
        let survey = &self.survey;
        let scatters = |it: &Access| it.is_store && it.strides[0].is_none();
        let mut across = self.widest(0).unwrap_or(1);
        if self.dimensions == 1 && survey.accesses.iter().any(scatters) || survey.has_image {
            across = 1;
        } else if self.dimensions > 1 {
            across = across.min(8);
        }
        let down = self
            .widest(1)
            .unwrap_or(1)
            .min(16)
            .max(if across > 2 || survey.has_image { 4 } else { 8 });
        let across = self.grown([across, 1, 1], &[0], 64)[0];
        let mut tactic = Tactic {
            lanes: [across, self.grown([1, down, 1], &[1], 256 * across)[1], 1],
            unroll: if survey.has_short_loop { 2 } else { 1 },
            ..Tactic::PLAIN
        };
        if survey.costly >= MUCH_ARITHMETIC {
            tactic.lanes = [1; 3];
        }
        // The lanes across make accesses wide, so they go last.
        while tactic.lanes.iter().product::<usize>() * survey.stored > USUAL_STORED
            && let Some(lanes) = tactic.lanes.iter_mut().rfind(|it| **it > 1)
        {
            *lanes /= 2;
        }
        // Stores that fill part of a line are slow, and a tall group's fill more of it.
        let mut far = survey
            .accesses
            .iter()
            .filter(|it| it.is_store && it.is_far());
        if let Some(store) = far.next().filter(|_| self.dimensions > 1) {
            tactic.stages = !self.is_aligned(store, Some(1)) && self.staging_group().is_some();
            tactic.group = (!tactic.stages).then_some([8, 16, 1]);
        }
        tactic
    }

    /// The first two axes along which neighbours load the same in a loop.
    fn sharing_axes(&self) -> Vec<usize> {
        let shares = |&axis: &usize| {
            self.survey
                .moving_loads()
                .any(|it| it.strides[axis] == Some(0))
        };
        (0..self.dimensions).filter(shares).take(2).collect()
    }

    /// A CPU's driver makes vectors of neighbouring work items only if they run straight, over
    /// neighbouring words. Otherwise it can make them of lanes.
    fn for_cpu(&self) -> Tactic {
        let survey = &self.survey;
        let narrowest = survey.accesses.iter().map(|it| it.bytes).min().unwrap_or(4);
        let row = (2 * WIDEST / narrowest).max(8);
        // The lanes of an interior, beside which the tiles at the ends of a row are few.
        let inner = [32, 16]
            .into_iter()
            .find(|it| it * it / 2 <= self.launch.extents[0]);
        let mut tactic = Tactic::PLAIN;
        let diverges = survey.has_open_loop && survey.hot_size > SMALL_OPEN_LOOP;
        let most = if survey.has_ragged_loop || survey.has_atomic || diverges {
            [1; 3]
        } else if survey.hot_size > 0 {
            tactic.unroll = 4;
            [8, if self.sharing_axes() == [0, 1] { 8 } else { 1 }, 1]
        } else if survey.has_image {
            [1, 4, 1]
        } else if self.dimensions == 1 {
            [row, 1, 1]
        } else if survey.accesses.iter().any(Access::is_far) {
            [8, 8, 1]
        } else if let Some(inner) = inner {
            tactic.splits = true;
            [inner, 1, 1]
        } else if survey.has_clamp || survey.has_short_loop || narrowest < 4 {
            [8, 1, 1]
        } else {
            [1; 3]
        };
        tactic.lanes = self.grown(most, &[0, 1], 16);
        tactic
    }

    /// Lanes pay where they share what a loop loads.
    fn for_loops(&self) -> Tactic {
        let (survey, shared) = (&self.survey, self.sharing_axes());
        // Each work item walks along lines of its own.
        let walks_alone = survey.moving_loads().find_map(|it| {
            let step = it.step.filter(|&step| step < WIDEST && it.is_far())?;
            Some(if self.is_aligned(it, None) {
                WIDEST / step
            } else {
                1
            })
        });
        let mut tactic = Tactic {
            unroll: 4,
            ..Tactic::PLAIN
        };
        match (walks_alone, shared.len()) {
            // Neighbours in both directions are likelier to take as many trips.
            _ if survey.has_open_loop => {
                let steps = survey.moving_loads().any(|it| it.step.is_some());
                (tactic.unroll, tactic.group) = (if steps { 4 } else { 1 }, Some([8, 16, 1]));
            }
            _ if survey.has_ragged_loop => tactic.unroll = 8,
            (_, 2) => {
                (tactic.lanes, tactic.stages) = (self.grown([8; 3], &shared, 128), true);
                tactic.unroll = if tactic.lanes.iter().product::<usize>() < 64 {
                    4
                } else {
                    2
                };
            }
            (Some(trips), _) if self.staging_group().is_some() => {
                (tactic.unroll, tactic.stages) = (trips.next_power_of_two(), true);
            }
            (Some(_), _) => tactic.unroll = 16,
            (None, 1) => {
                tactic.lanes = self.grown([4; 3], &shared, 256);
                // Few work items cannot hide the wait for each load.
                tactic.stages = self.grown([2; 3], &shared, 2048) == [1; 3];
                // The last tile of an odd grid would leave none of them aligned.
                let slides = |it: &Access| it.step.is_some() && it.step == it.strides[0];
                tactic.splits = !self.launch.extents[0].is_multiple_of(tactic.lanes[0])
                    && survey.moving_loads().any(slides);
            }
            (None, _) => {}
        }
        // A division or a function keeps its operands until it has a result.
        let each = survey.carried + 3 * survey.costly;
        while tactic.lanes.iter().product::<usize>() * each > USUAL_CARRIED
            && let Some(lanes) = tactic.lanes.iter_mut().max().filter(|it| **it > 1)
        {
            *lanes /= 2;
        }
        tactic
    }
}
