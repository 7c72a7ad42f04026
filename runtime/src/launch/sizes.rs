//! Work sizes that every driver takes.

use typecl_codegen::compile::{Launch, Plan};

use super::compiled::Compiled;
use crate::{Device, Error, Result};

/// GPUs count the groups on y and z in 16 bits.
const MAX_GROUPS: [usize; 3] = [MAX_TOTAL, u16::MAX as usize, u16::MAX as usize];
/// Drivers count all groups, and the work items on one axis, in 32 bits.
const MAX_TOTAL: usize = i32::MAX as usize;

/// The group that the kernel or the launch states, if the two agree and it suits the grid.
pub(super) fn group(
    compiled: &'static Compiled,
    device: &Device,
    launch: &Launch<'_>,
) -> Result<Option<[usize; 3]>> {
    let (kernel, ir) = (compiled.name(), compiled.program.kernel());
    let (stated, axes) = (ir.grouping.size, ..ir.dimensions);
    let group = match (stated, launch.group) {
        (None, None) if !ir.grouping.is_observed => return Ok(None),
        (Some(group), None) | (None, Some(group)) => group,
        (Some(group), Some(other)) if group == other => group,
        _ => {
            return Err(Error::WrongGroup {
                stated: stated.map(|it| it[axes].into()),
                kernel,
            });
        }
    };
    if group.contains(&0) {
        return Err(Error::EmptyGroup {
            group: group[axes].into(),
        });
    }
    check_group(kernel, device, group)?;
    match (0..3)
        .find(|&axis| ir.grouping.synchronizes && !launch.extents[axis].is_multiple_of(group[axis]))
    {
        Some(axis) => Err(Error::PartialGroup {
            axis,
            extent: launch.extents[axis],
            group: group[axis],
            kernel,
        }),
        None => Ok(Some(group)),
    }
}

/// Refuses a group of the user's that is over the device's limits.
pub(crate) fn check_group(kernel: &'static str, device: &Device, group: [usize; 3]) -> Result<()> {
    let limits = device.limits();
    let whole = (None, group.iter().product(), limits.group_size);
    let axes = (0..3).map(|axis| (Some(axis), group[axis], limits.group_extents[axis]));
    match [whole]
        .into_iter()
        .chain(axes)
        .find(|(_, size, limit)| size > limit)
    {
        None => Ok(()),
        Some((axis, size, limit)) => Err(Error::GroupTooLarge {
            size,
            axis,
            limit,
            kernel,
            device: device.name(),
        }),
    }
}

/// The global work size, or else the axis on which the grid is too long for one command.
pub(super) fn global(plan: &Plan) -> Result<[usize; 3], usize> {
    let groups: [usize; 3] =
        std::array::from_fn(|axis| plan.items[axis].div_ceil(plan.group[axis]));
    let global: [usize; 3] = std::array::from_fn(|axis| groups[axis] * plan.group[axis]);
    let too_long = (0..3).find(|&axis| groups[axis] > MAX_GROUPS[axis] || global[axis] > MAX_TOTAL);
    let too_many = || {
        let longest = (0..3).max_by_key(|&axis| groups[axis]);
        longest.filter(|_| groups.iter().product::<usize>() > MAX_TOTAL)
    };
    too_long.or_else(too_many).map_or(Ok(global), Err)
}

/// Cuts a launch that has several groups on `axis` in two, between groups.
pub(super) fn halves<'a>(launch: &Launch<'a>, plan: &Plan, axis: usize) -> [Launch<'a>; 2] {
    let [mut first, mut second] = [*launch; 2];
    first.extents[axis] = (launch.extents[axis] / 2).next_multiple_of(plan.group[axis]);
    second.offset[axis] += first.extents[axis];
    second.extents[axis] -= first.extents[axis];
    [first, second]
}
