//! Scans. The totals of the tiles or runs are scanned first, and then each part on its own. That
//! reads the input twice, but needs no group to wait for another and fixes the order of rounding.
//! [`chained`] reads it once, where it can.

mod chained;

use super::operands::{Input, Output, expect_len, scratch};
use super::operators::{Operator, Unchanged};
use super::reduce::totals_of_parts;
use super::split::{GROUP, Split, TILE, local_size, nearest, total_before};
use crate::{Buffer, Device, Element, Group, Id, Result, View, ViewMut, device, kernel};

/// The tile for elements of more than 8 bytes.
const SHORT_TILE: usize = 3 * GROUP;
/// The elements of a run that are scanned on their own, so that a CPU overlaps their work.
const BLOCK: usize = 8;

/// Queues setting each element of `out` to the `values` up to and including its index, combined.
///
/// # Errors
///
/// If the lengths differ, or the device cannot run it.
pub fn inclusive_scan<T: Element + Copy>(
    device: &Device,
    values: &impl Input<T>,
    operator: impl Operator<T>,
    out: &mut impl Output<T>,
) -> Result<()> {
    scan(
        device,
        &values.as_view(),
        operator,
        true,
        &mut out.as_view_mut(),
    )
}

/// The same for the `values` before each index, so `out` starts with the operator's identity.
///
/// # Errors
///
/// As [`inclusive_scan`].
pub fn exclusive_scan<T: Element + Copy>(
    device: &Device,
    values: &impl Input<T>,
    operator: impl Operator<T>,
    out: &mut impl Output<T>,
) -> Result<()> {
    scan(
        device,
        &values.as_view(),
        operator,
        false,
        &mut out.as_view_mut(),
    )
}

/// The inclusive scan of `totals`.
pub(super) fn running_totals<T: Element + Copy>(
    device: &Device,
    totals: Buffer<T>,
    operator: impl Operator<T>,
) -> Result<Buffer<T>> {
    if totals.len() <= 1 {
        return Ok(totals);
    }
    let mut running = scratch(device, totals.len())?;
    inclusive_scan(device, &totals, operator, &mut running)?;
    Ok(running)
}

fn scan<T: Element + Copy, O: Operator<T>>(
    device: &Device,
    values: &View<'_, T>,
    operator: O,
    is_inclusive: bool,
    out: &mut ViewMut<'_, T>,
) -> Result<()> {
    let len = values.len();
    expect_len(len, out.len())?;
    if len > TILE && chained::suits(device, operator) {
        return chained::scan(device, values, operator, is_inclusive, out);
    }
    let split = match local_size::<T>() {
        ..=8 => Split::on(device, TILE),
        9..=40 => Split::on(device, SHORT_TILE),
        _ => Split::runs(device),
    };
    // No part starts from the total of the last.
    let earlier = values.first(split.parts(len).saturating_sub(1) * split.len())?;
    let running;
    let totals = &if earlier.is_empty() {
        earlier
    } else {
        let totals = totals_of_parts(device, split, &earlier, Unchanged, operator)?;
        running = running_totals(device, totals, operator)?;
        running.as_view()
    };
    let grid = split.grid(len)?;
    let tiled = match split {
        Split::Tiles(TILE) => scan_tiles::launch::<T, O, TILE>,
        Split::Tiles(_) => scan_tiles::launch::<T, O, SHORT_TILE>,
        Split::Runs(run) => {
            return scan_runs::launch(
                device,
                grid,
                values,
                totals,
                operator,
                is_inclusive,
                run,
                out,
            );
        }
    };
    tiled(device, grid, values, totals, operator, is_inclusive, out)
}

#[kernel(group = GROUP)]
fn scan_tiles<T: Element + Copy, O: Operator<T>, const LEN: usize>(
    id: Id<1>,
    #[local] tile: &mut [T; LEN],
    values: &[T],
    totals: &[T],
    operator: O,
    is_inclusive: bool,
    out: &mut [T],
) {
    let (group, number) = (id.group(), id.group_id().x());
    let earlier_tiles = total_before(totals, number, operator.identity());
    scan_tile(
        group,
        tile,
        number,
        values,
        operator,
        is_inclusive,
        out,
        |_| earlier_tiles,
    );
}

/// `earlier_tiles` gives what comes before this tile. The last work item passes it the tile's total.
#[device]
fn scan_tile<T: Element + Copy, O: Operator<T>, const LEN: usize>(
    group: Group,
    tile: &mut [T; LEN],
    number: usize,
    values: &[T],
    operator: O,
    is_inclusive: bool,
    out: &mut [T],
    earlier_tiles: impl FnOnce(T) -> T,
) {
    let (own, items, per_item) = (group.index(), group.len(), LEN / group.len());
    let (first, identity) = (number * LEN, operator.identity());
    #[unroll]
    for step in 0..per_item {
        let at = step * items + own;
        let value = nearest(values, first + at);
        tile[at] = if first + at < values.len() {
            value
        } else {
            identity
        };
    }
    group.barrier();

    let mut total = identity;
    #[unroll]
    for step in 0..per_item {
        total = operator.combine(total, tile[own * per_item + step]);
    }
    let earlier_items = group.exclusive_scan(total, identity, |a, b| operator.combine(a, b));
    let earlier_tiles = earlier_tiles(operator.combine(earlier_items, total));
    total = operator.combine(earlier_tiles, earlier_items);
    #[unroll]
    for step in 0..per_item {
        let at = own * per_item + step;
        let next = operator.combine(total, tile[at]);
        tile[at] = if is_inclusive { next } else { total };
        total = next;
    }
    group.barrier();

    #[unroll]
    for step in 0..per_item {
        let at = step * items + own;
        if first + at < out.len() {
            out[first + at] = tile[at];
        }
    }
}

/// `run` is a multiple of [`BLOCK`].
#[kernel]
fn scan_runs<T: Element + Copy, O: Operator<T>>(
    id: Id<1>,
    values: &[T],
    totals: &[T],
    operator: O,
    is_inclusive: bool,
    run: usize,
    out: &mut [T],
) {
    let (start, end) = (id.x() * run, ((id.x() + 1) * run).min(values.len()));
    let mut total = total_before(totals, id.x(), operator.identity());
    for block in start / BLOCK..end / BLOCK {
        let (before, mut within) = (total, operator.identity());
        #[unroll]
        for step in 0..BLOCK {
            let (index, earlier) = (block * BLOCK + step, total);
            within = operator.combine(within, values[index]);
            total = operator.combine(before, within);
            out[index] = if is_inclusive { total } else { earlier };
        }
    }
    for index in end / BLOCK * BLOCK..end {
        let next = operator.combine(total, values[index]);
        out[index] = if is_inclusive { next } else { total };
        total = next;
    }
}
