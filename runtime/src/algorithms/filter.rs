//! Compaction: count what each tile or run keeps, scan the counts, and move the elements.

use super::operands::{Input, read_last, scratch};
use super::operators::{Map, Sum};
use super::reduce::totals_of_parts;
use super::scan::running_totals;
use super::split::{GROUP, PER_ITEM, Split, TILE, nearest, total_before};
use crate::{Buffer, Device, DeviceType, Element, Id, Result, device, kernel};

/// The elements for which `keep` is true, in their order. It waits to learn how many they are.
///
/// # Errors
///
/// If the input carries a panic or `keep` has one, or if the device cannot run it.
pub fn filter<T: Element + Copy>(
    device: &Device,
    values: &impl Input<T>,
    keep: impl Map<T, Output = bool>,
) -> Result<Buffer<T>> {
    let values = &values.as_view();
    if values.is_empty() {
        return scratch(device, 0);
    }
    let split = Split::on(device, TILE);
    let ends = running_totals(
        device,
        totals_of_parts(device, split, values, Count(keep), Sum)?,
        Sum,
    )?;
    let (mut kept, grid) = (
        scratch(device, read_last(&ends, 0)?)?,
        split.grid(values.len())?,
    );
    match split {
        _ if kept.is_empty() => {}
        Split::Tiles(_) => filter_tiles::launch(device, grid, values, keep, &ends, &mut kept)?,
        Split::Runs(run) => filter_runs::launch(device, grid, values, keep, &ends, run, &mut kept)?,
    }
    Ok(kept)
}

#[derive(Clone, Copy, DeviceType)]
struct Count<P>(P);

#[device]
impl<T, P: Map<T, Output = bool>> Map<T> for Count<P> {
    type Output = usize;

    fn apply(self, index: usize, value: T) -> usize {
        self.0.apply(index, value) as usize
    }
}

/// `slots` first says which elements are kept, and then lists them. So it serves any type.
#[kernel(group = GROUP)]
fn filter_tiles<T: Element + Copy, P: Map<T, Output = bool>>(
    id: Id<1>,
    #[local] slots: &mut [u16; TILE],
    values: &[T],
    keep: P,
    ends: &[usize],
    kept: &mut [T],
) {
    let (group, tile, own) = (id.group(), id.group_id().x(), id.local_id().x());
    #[unroll]
    for step in 0..PER_ITEM {
        let at = step * GROUP + own;
        let index = (tile * TILE + at).min(values.len() - 1);
        slots[at] = (keep.apply(index, values[index]) && index == tile * TILE + at) as u16;
    }
    group.barrier();

    let mut flags = 0u32;
    #[unroll]
    for step in 0..PER_ITEM {
        flags |= (slots[own * PER_ITEM + step] as u32) << step;
    }
    let mut place = group.exclusive_scan(flags.count_ones(), 0, |a, b| a.wrapping_add(b));
    group.barrier();
    #[unroll]
    for step in 0..PER_ITEM {
        if flags >> step & 1 == 1 {
            slots[(place as usize).min(TILE - 1)] = (own * PER_ITEM + step) as u16;
            place = place.wrapping_add(1);
        }
    }
    group.barrier();

    let (start, end) = (total_before(ends, tile, 0), ends[tile].min(kept.len()));
    #[unroll]
    for step in 0..PER_ITEM {
        let at = step * GROUP + own;
        let place = start.wrapping_add(at);
        if place < end {
            kept[place] = nearest(values, tile * TILE + slots[at] as usize);
        }
    }
}

#[kernel]
fn filter_runs<T: Element + Copy, P: Map<T, Output = bool>>(
    id: Id<1>,
    values: &[T],
    keep: P,
    ends: &[usize],
    run: usize,
    kept: &mut [T],
) {
    let (mut place, end) = (total_before(ends, id.x(), 0), ends[id.x()].min(kept.len()));
    for index in id.x() * run..((id.x() + 1) * run).min(values.len()) {
        if place >= end {
            break;
        }
        // The next element overwrites one that is not kept, so no branch depends on the data.
        kept[place] = values[index];
        place += keep.apply(index, values[index]) as usize;
    }
}
