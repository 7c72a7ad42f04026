//! Sub-groups. Their collectives are all made of shuffles.

use typecl_codegen::ir::SUB_GROUP;
use typecl_macros::builtin;

use super::Group;
use crate::{DeviceType, Element, Number};

/// How often a distance doubles before it spans a sub-group.
const STEPS: u32 = SUB_GROUP.ilog2();

/// A run of 32 work items of a [`Group`], in the order of [`Group::index`], on every device. A
/// group's last may be shorter. [`Id::sub_group`](crate::Id::sub_group) gives it.
///
/// Its collectives need no barrier on a GPU that exchanges registers. Other devices use local
/// memory, so every work item of the whole group must reach them.
#[derive(Clone, Copy, Debug, DeviceType)]
pub struct SubGroup(pub(super) ());

#[builtin]
impl SubGroup {
    /// The number of its work items.
    #[allow(clippy::len_without_is_empty)]
    pub fn len(self) -> usize {
        let all = Group(()).len();
        if all % SUB_GROUP == 0 {
            SUB_GROUP
        } else {
            all.wrapping_sub(self.id().wrapping_mul(SUB_GROUP))
                .min(SUB_GROUP)
        }
    }

    /// The calling work item's place among them, its lane.
    pub fn index(self) -> usize {
        Group(()).index() % SUB_GROUP
    }

    /// The sub-group's place among those of its group.
    pub fn id(self) -> usize {
        Group(()).index() / SUB_GROUP
    }

    /// The `value` of lane `from`, which may differ from one caller to the next.
    ///
    /// # Panics
    ///
    /// If there is no such lane.
    pub fn shuffle<T: Element + Copy>(self, value: T, from: usize) -> T {
        let len = self.len();
        assert!(
            from < len,
            "the sub-group has {len} work items but the index is {from}"
        );
        exchange(value, from)
    }

    /// [`shuffle`](Self::shuffle) with the same `from` in all lanes.
    pub fn broadcast<T: Element + Copy>(self, value: T, from: usize) -> T {
        self.shuffle(value, from)
    }

    /// The values of all lanes, combined by `combine`, which must be associative.
    pub fn reduce<T: Element + Copy>(self, value: T, combine: impl Fn(T, T) -> T) -> T {
        exchange(reduce_to_first(value, &combine), 0)
    }

    /// The sum of the values of all lanes.
    pub fn sum<T: Number>(self, value: T) -> T {
        self.reduce(value, |a, b| a + b)
    }

    /// The values of the lanes up to and including the caller's, combined.
    pub fn inclusive_scan<T: Element + Copy>(self, mut value: T, combine: impl Fn(T, T) -> T) -> T {
        #[unroll]
        for step in 0..STEPS {
            let (lane, distance) = (self.index(), 1usize.wrapping_shl(step));
            let earlier = exchange(value, lane.saturating_sub(distance));
            if lane >= distance {
                value = combine(earlier, value);
            }
        }
        value
    }

    /// The values of the lanes before the caller's, combined, or `empty` for the first.
    pub fn exclusive_scan<T: Element + Copy>(
        self,
        value: T,
        empty: T,
        combine: impl Fn(T, T) -> T,
    ) -> T {
        let earlier = exchange(
            self.inclusive_scan(value, combine),
            self.index().saturating_sub(1),
        );
        if self.index() == 0 { empty } else { earlier }
    }

    /// Whether `condition` is true in some lane.
    pub fn any(self, condition: bool) -> bool {
        self.ballot(condition) != 0
    }

    /// Whether `condition` is true in every lane.
    pub fn all(self, condition: bool) -> bool {
        !self.any(!condition)
    }

    /// The `condition` of each lane, as one bit each from the lowest.
    pub fn ballot(self, condition: bool) -> u32 {
        self.reduce(
            (condition as u32).wrapping_shl(self.index() as u32),
            |a, b| a | b,
        )
    }
}

/// A lane that has panicked may pass any `from`, so it is kept in range.
#[builtin]
pub(super) fn exchange<T: Element + Copy>(value: T, from: usize) -> T {
    let len = SubGroup(()).len() as u32;
    let members = u32::MAX.wrapping_shr(u32::BITS.wrapping_sub(len));
    intrinsic!(group_shuffle(
        value,
        (from as u32).min(len.wrapping_sub(1)),
        members
    ))
}

/// Leaves the combined values of all lanes in the first.
#[builtin]
pub(super) fn reduce_to_first<T: Element + Copy>(mut value: T, combine: &impl Fn(T, T) -> T) -> T {
    let (lane, len) = (SubGroup(()).index(), SubGroup(()).len());
    #[unroll]
    for step in 0..STEPS {
        let distance = 1usize.wrapping_shl(step);
        let partner = lane.wrapping_add(distance);
        let later = exchange(value, partner);
        if lane & distance.wrapping_mul(2).wrapping_sub(1) == 0 && partner < len {
            value = combine(value, later);
        }
    }
    value
}
