//! Work groups, as a kernel sees them.

mod sub_group;

pub use sub_group::SubGroup;
use sub_group::{exchange, reduce_to_first};
use typecl_macros::builtin;

use crate::{DeviceType, Element, Id, Number};

/// The work items that share local memory and can wait for each other. [`Id::group`] gives it.
///
/// Every work item of the group must reach a call of one of its methods, other than
/// [`len`](Self::len) and [`index`](Self::index), or none may. They combine values in a fixed order,
/// so their results are the same in each run and on each device.
///
/// ```
/// # use typecl::prelude::*;
/// #[kernel(group = 4)]
/// fn totals(id: Id<1>, values: &[u32], out: &mut [u32]) {
///     let own = if id.x() < values.len() { values[id.x()] } else { 0 };
///     let total = id.group().sum(own);
///     if id.local_id().x() == 0 {
///         out[id.group_id().x()] = total;
///     }
/// }
///
/// let device = Device::best()?;
/// let mut out = device.zeros(3)?;
/// totals::launch(&device, 12, &device.upload(&[1; 10])?, &mut out)?;
/// assert_eq!(out.to_vec()?, [4, 4, 2]);
/// # Ok::<(), typecl::Error>(())
/// ```
#[derive(Clone, Copy, Debug, DeviceType)]
pub struct Group(());

/// What the host does in place of anything that needs a group.
#[track_caller]
pub fn needs_device() -> ! {
    panic!(
        "work groups exist only on a device; to run this on the processor, launch it on `Device::find(\"cpu\")`"
    )
}

/// The types whose `on_host` can be called, of which a group kernel's is none.
#[diagnostic::on_unimplemented(
    message = "a kernel with work groups cannot run as plain Rust",
    label = "its work items wait for each other while they share `&mut` memory",
    note = "to run it on the processor, launch it on a CPU driver: `Device::find(\"cpu\")`"
)]
pub trait RunsOnHost {}

#[builtin]
impl<const N: usize> Id<N> {
    /// The work item's group.
    #[host(Group(()))]
    pub fn group(self) -> Group {
        Group(())
    }

    /// The work item's sub-group.
    #[host(SubGroup(()))]
    pub fn sub_group(self) -> SubGroup {
        SubGroup(())
    }

    /// The work item's coordinates within its group.
    pub fn local_id(self) -> Id<N> {
        Id(intrinsic!(group_local_id() as _))
    }

    /// The coordinates of its group among all groups, from 0 whatever the launch's offset is.
    pub fn group_id(self) -> Id<N> {
        Id(intrinsic!(group_id() as _))
    }

    /// The number of work items in a group on each axis.
    pub fn group_size(self) -> [usize; N] {
        intrinsic!(group_size() as _)
    }

    /// The number of groups on each axis.
    pub fn group_count(self) -> [usize; N] {
        let (grid, group) = (self.grid_size(), self.group_size());
        std::array::from_fn(|axis| grid[axis].div_ceil(group[axis]))
    }

    /// The number of work items in the grid on each axis.
    pub fn grid_size(self) -> [usize; N] {
        intrinsic!(group_grid() as _)
    }
}

#[builtin]
impl Group {
    /// The number of its work items.
    #[allow(clippy::len_without_is_empty)]
    pub fn len(self) -> usize {
        intrinsic!(group_len() as usize)
    }

    /// The calling work item's place among them, with x the fastest axis.
    pub fn index(self) -> usize {
        intrinsic!(group_index() as usize)
    }

    /// Waits until all work items of the group are here. What they wrote before, to local memory
    /// and to buffers, they can all read after.
    pub fn barrier(self) {
        intrinsic!(group_barrier() as ())
    }

    /// The `value` of the work item whose [`index`](Self::index) is `from`, which may differ from
    /// one caller to the next.
    ///
    /// # Panics
    ///
    /// If there is no such work item.
    pub fn shuffle<T: Element + Copy>(self, value: T, from: usize) -> T {
        let len = self.len();
        assert!(
            from < len,
            "the group has {len} work items but the index is {from}"
        );
        let all = intrinsic!(group_scratch() as &mut [T]);
        self.barrier();
        *all.get_unchecked_mut(self.index()) = value;
        self.barrier();
        *all.get_unchecked(from)
    }

    /// [`shuffle`](Self::shuffle) with the same `from` in all work items. The result may then
    /// decide whether they reach a barrier, as may those of the reductions.
    pub fn broadcast<T: Element + Copy>(self, value: T, from: usize) -> T {
        self.shuffle(value, from)
    }

    /// The values of all work items, combined by `combine`, which must be associative.
    pub fn reduce<T: Element + Copy>(self, value: T, combine: impl Fn(T, T) -> T) -> T {
        let totals = share(reduce_to_first(value, &combine), 0);
        fold_first(totals, totals.len(), &combine)
    }

    /// The sum of the values of all work items.
    pub fn sum<T: Number>(self, value: T) -> T {
        self.reduce(value, |a, b| a + b)
    }

    /// The values of the work items up to and including the caller, combined.
    pub fn inclusive_scan<T: Element + Copy>(self, value: T, combine: impl Fn(T, T) -> T) -> T {
        let sub_group = SubGroup(());
        let own = sub_group.inclusive_scan(value, |a, b| combine(a, b));
        let totals = share(own, sub_group.len().wrapping_sub(1));
        if sub_group.id() == 0 {
            own
        } else {
            combine(fold_first(totals, sub_group.id(), &combine), own)
        }
    }

    /// The values of the work items before the caller, combined, or `empty` for the first.
    pub fn exclusive_scan<T: Element + Copy>(
        self,
        value: T,
        empty: T,
        combine: impl Fn(T, T) -> T,
    ) -> T {
        let sub_group = SubGroup(());
        let own = sub_group.inclusive_scan(value, |a, b| combine(a, b));
        let earlier = exchange(own, sub_group.index().saturating_sub(1));
        let totals = share(own, sub_group.len().wrapping_sub(1));
        match (sub_group.id(), sub_group.index()) {
            (0, 0) => empty,
            (0, _) => earlier,
            (id, lane) => {
                let before = fold_first(totals, id, &combine);
                if lane == 0 {
                    before
                } else {
                    combine(before, earlier)
                }
            }
        }
    }

    /// Whether `condition` is true in some work item.
    pub fn any(self, condition: bool) -> bool {
        self.reduce(condition, |a, b| a | b)
    }

    /// Whether `condition` is true in every work item.
    pub fn all(self, condition: bool) -> bool {
        !self.any(!condition)
    }

    /// The `condition` of each work item: that of the item at `index` is bit `index % 32` of word
    /// `index / 32`.
    ///
    /// # Panics
    ///
    /// If the group has more than `32 * WORDS` work items.
    pub fn ballot<const WORDS: usize>(self, condition: bool) -> [u32; WORDS] {
        let (words, len) = (share(SubGroup(()).ballot(condition), 0), self.len());
        assert!(
            words.len() <= WORDS,
            "the ballot of {len} work items does not fit {WORDS} words"
        );
        std::array::from_fn(|word| {
            if word < words.len() {
                *words.get_unchecked(word)
            } else {
                0
            }
        })
    }
}

/// The `value` of `lane` in each sub-group, valid until the next collective of the group.
#[builtin]
fn share<T: Element + Copy>(value: T, lane: usize) -> &'static [T] {
    let (group, sub_group) = (Group(()), SubGroup(()));
    let all = intrinsic!(group_sub_group_scratch() as &mut [T]);
    group.barrier();
    if sub_group.index() == lane {
        *all.get_unchecked_mut(sub_group.id()) = value;
    }
    group.barrier();
    all
}

/// `count` is not 0.
#[builtin]
fn fold_first<T: Element + Copy>(values: &[T], count: usize, combine: &impl Fn(T, T) -> T) -> T {
    let mut total = *values.get_unchecked(0);
    // All work items make the same trips, and their number is a constant if the group's size is.
    for index in 1..values.len() {
        let value = *values.get_unchecked(index);
        if index < count {
            total = combine(total, value);
        }
    }
    total
}
