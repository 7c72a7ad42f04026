//! The cost model, which chooses the tactic that a launch tries first.

use super::survey::{Access, LINE, Survey};
use super::tactic::MOST_LANES;
use super::{Launch, Tactic, Target};
use crate::ir::{Handle, Kernel, Space};
use crate::passes::WIDEST;

/// The most operations in the code of a work item that the model chooses, and that anyone may.
const USUAL_SIZE: usize = 8 << 10;
const LARGEST_SIZE: usize = 24 << 10;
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
        let tactic = match self.survey.hot_size {
            _ if self.target.is_cpu => self.for_cpu(),
            0 => self.for_streams(),
            _ => self.for_loops(),
        };
        self.within(tactic, USUAL_SIZE)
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
        tactic.splits &= tactic.lanes[0] > 1 && !tactic.stages;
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
                stores.any(is_far).then_some([32, 8, 1])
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

    /// The fewest lanes with which some buffer that is walked along `axis` has accesses of full
    /// width. More would leave gaps between what neighbouring work items touch at once.
    fn widest(&self, axis: usize) -> Option<usize> {
        let lanes = self.survey.accesses.iter().filter_map(|access| {
            let stride = access.strides[axis].filter(|it| (1..LINE).contains(it))?;
            let others = (0..self.dimensions).filter(|&other| other != axis);
            let is_aligned = others
                .filter_map(|it| access.strides[it])
                .all(|it| it % WIDEST == 0);
            Some(match is_aligned {
                true => WIDEST >> stride.trailing_zeros().min(WIDEST.ilog2()),
                // Single bytes are slow enough that sharing them is worth the gaps.
                false => (4 / access.bytes).max(1),
            })
        });
        lanes.min()
    }

    /// Short work items cost more to start than to run, and keep too few bytes in flight.
    fn for_streams(&self) -> Tactic {
        let survey = &self.survey;
        let scatters = |it: &Access| it.is_store && it.strides[0].is_none();
        let mut most = [self.widest(0).unwrap_or(1), 4, 1];
        if self.dimensions == 1 && survey.accesses.iter().any(scatters) || survey.has_image {
            most[0] = 1;
        }
        most[1] = self
            .widest(1)
            .unwrap_or(1)
            .max(if most[0] == 1 { 8 } else { 4 });
        let across = self.grown(most, &[0], 64)[0];
        Tactic {
            lanes: [across, self.grown(most, &[1], 256 * across)[1], 1],
            unroll: if survey.has_short_loop { 2 } else { 1 },
            ..Tactic::PLAIN
        }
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
        let mut tactic = Tactic::PLAIN;
        let most = if survey.has_ragged_loop || survey.has_atomic {
            [1; 3]
        } else if survey.hot_size > 0 {
            tactic.unroll = if survey.has_open_loop { 1 } else { 4 };
            [8, if self.sharing_axes() == [0, 1] { 8 } else { 1 }, 1]
        } else if survey.has_image {
            [1, 4, 1]
        } else if self.dimensions == 1 {
            [row, 1, 1]
        } else if survey.accesses.iter().any(Access::is_far) {
            [8, 8, 1]
        } else if survey.has_clamp || survey.has_short_loop || narrowest < 4 {
            tactic.splits = self.launch.extents[0] >= 32 * 16;
            [if tactic.splits { 32 } else { 8 }, 1, 1]
        } else {
            [1; 3]
        };
        tactic.lanes = self.grown(most, &[0, 1], 16);
        tactic
    }

    /// Lanes pay where they share what a loop loads.
    fn for_loops(&self) -> Tactic {
        let survey = &self.survey;
        let (moving, shared) = (|| survey.moving_loads(), self.sharing_axes());
        // Each work item walks along lines of its own.
        let walks_alone = moving().filter_map(|it| {
            let step = it.step.filter(|&step| step < WIDEST)?;
            it.is_far().then(|| LINE / step)
        });
        let (lanes, unroll) = match (walks_alone.max(), shared.len()) {
            _ if survey.has_open_loop => ([1; 3], 1),
            _ if survey.has_ragged_loop => ([1; 3], 4),
            (_, 2) => (self.grown([8; 3], &shared, 128), 4),
            (Some(trips), _) => ([1; 3], trips.next_power_of_two().min(32)),
            (None, 1) => (self.grown([4; 3], &shared, 1024), 4),
            (None, _) => ([1; 3], 4),
        };
        Tactic {
            lanes,
            unroll,
            ..Tactic::PLAIN
        }
    }
}

/// A group for this many work items, whose extents are powers of two.
pub fn group(kernel: &Kernel, target: &Target, items: [usize; 3]) -> [usize; 3] {
    let is_line = items[1] == 1 && items[2] == 1;
    let mut memories = (0..kernel.memories.len()).map(|at| &kernel.memories[Handle::at(at)]);
    let has_image = memories.any(|it| matches!(it.space, Space::Image { .. }));
    // A CPU driver compiles the kernel anew for each group, so it gets few different ones.
    let (mut size, widest, least) = match (target.is_cpu, is_line) {
        (true, _) => (256, 256, 16),
        (false, true) => (256, 256, 32),
        // A GPU stores and caches an image in tiles.
        (false, false) if has_image => (256, 16, 32),
        (false, false) => (256, 64, 32),
    };
    let step = if target.is_cpu { 16 } else { 2 };
    let total = items
        .iter()
        .fold(1usize, |total, &extent| total.saturating_mul(extent));
    while size > least && total / size < 2 * target.compute_units {
        size /= step;
    }
    size = size.min(1 << target.group_size.max(1).ilog2());

    let mut group = [1; 3];
    let mut grow = |axis: usize, most: usize| {
        while group.iter().product::<usize>() < size
            && (group[axis] < items[axis] || target.is_cpu && is_line && axis == 0)
            && 2 * group[axis] <= most.min(target.group_extents[axis])
        {
            group[axis] *= 2;
        }
    };
    grow(0, widest);
    [1, 2, 0]
        .into_iter()
        .for_each(|axis| grow(axis, usize::MAX));
    group
}
