//! Reductions. Each round leaves one value for each tile or run, until one is left.

use super::operands::{Input, Output, expect_len, read_last, scratch};
use super::operators::{ArgMax, ArgMin, Enumerate, Map, Max, Min, Operator, Sum, Unchanged};
use super::split::{GROUP, PER_ITEM, Split, TILE};
use crate::{
    Buffer, Device, DeviceType, Element, Id, Number, Result, View, ViewMut, device, kernel,
};

/// The totals that a CPU keeps side by side, in vector registers.
const LANES: usize = 32;
/// Tiles grow to at most so many times [`TILE`], if that saves a round.
const MOST_BATCHES: usize = 32;

/// The sum of all elements, or 0.
///
/// # Errors
///
/// As [`reduce`].
pub fn sum<T: Number>(device: &Device, values: &impl Input<T>) -> Result<T> {
    reduce(device, values, Sum)
}

/// The least element, unless there is none. It is a NaN only if all are.
///
/// # Errors
///
/// As [`reduce`].
pub fn min<T: Number>(device: &Device, values: &impl Input<T>) -> Result<Option<T>> {
    unless_empty(values, reduce(device, values, Min))
}

/// The greatest element, unless there is none. It is a NaN only if all are.
///
/// # Errors
///
/// As [`reduce`].
pub fn max<T: Number>(device: &Device, values: &impl Input<T>) -> Result<Option<T>> {
    unless_empty(values, reduce(device, values, Max))
}

/// The first index of the [`min`], and that element.
///
/// # Errors
///
/// As [`reduce`].
pub fn arg_min<T: Number>(device: &Device, values: &impl Input<T>) -> Result<Option<(usize, T)>> {
    unless_empty(values, map_reduce(device, values, Enumerate, ArgMin))
}

/// The first index of the [`max`], and that element.
///
/// # Errors
///
/// As [`reduce`].
pub fn arg_max<T: Number>(device: &Device, values: &impl Input<T>) -> Result<Option<(usize, T)>> {
    unless_empty(values, map_reduce(device, values, Enumerate, ArgMax))
}

fn unless_empty<T, U>(values: &impl Input<T>, total: Result<U>) -> Result<Option<U>> {
    Ok(Some(total?).filter(|_| !values.as_view().is_empty()))
}

/// The sum of the products of elements with the same index.
///
/// # Errors
///
/// As [`zip_reduce`].
pub fn dot<T: Number>(device: &Device, a: &impl Input<T>, b: &impl Input<T>) -> Result<T> {
    zip_reduce(device, a, b, Multiply, Sum)
}

/// All elements, combined in their order, or the operator's identity. It waits for the result.
///
/// # Errors
///
/// If the input carries a panic or the operator has one, or if the device cannot run it.
pub fn reduce<T: Element + Copy>(
    device: &Device,
    values: &impl Input<T>,
    operator: impl Operator<T>,
) -> Result<T> {
    map_reduce(device, values, Unchanged, operator)
}

/// [`reduce`] of what `map` makes of each element.
///
/// # Errors
///
/// As [`reduce`].
pub fn map_reduce<T: Element + Copy, M: Map<T>>(
    device: &Device,
    values: &impl Input<T>,
    map: M,
    operator: impl Operator<M::Output>,
) -> Result<M::Output> {
    zip_reduce(device, values, values, OfFirst(map), operator)
}

/// [`map_reduce`] without waiting. The result goes to the one element of `total`.
///
/// # Errors
///
/// If `total` has another length, or the device cannot run it.
pub fn map_reduce_into<T: Element + Copy, M: Map<T>>(
    device: &Device,
    values: &impl Input<T>,
    map: M,
    operator: impl Operator<M::Output>,
    total: &mut impl Output<M::Output>,
) -> Result<()> {
    let (values, total) = (&values.as_view(), &mut total.as_view_mut());
    expect_len(1, total.len())?;
    reduce_to_one(device, values, values, OfFirst(map), operator, total)
}

/// [`reduce`] of what `map` makes of each pair of elements with the same index.
///
/// # Errors
///
/// As [`reduce`], and if the lengths differ.
pub fn zip_reduce<A: Element + Copy, B: Element + Copy, M: Map<(A, B)>>(
    device: &Device,
    a: &impl Input<A>,
    b: &impl Input<B>,
    map: M,
    operator: impl Operator<M::Output>,
) -> Result<M::Output> {
    let (a, b) = (&a.as_view(), &b.as_view());
    expect_len(a.len(), b.len())?;
    let mut total = scratch(device, 1)?;
    reduce_to_one(device, a, b, map, operator, &mut total.as_view_mut())?;
    read_last(&total, operator.identity())
}

fn reduce_to_one<A, B, M, O>(
    device: &Device,
    a: &View<'_, A>,
    b: &View<'_, B>,
    map: M,
    operator: O,
    total: &mut ViewMut<'_, M::Output>,
) -> Result<()>
where
    A: Element + Copy,
    B: Element + Copy,
    M: Map<(A, B)>,
    O: Operator<M::Output>,
{
    let len = a.len();
    let split = match len.div_ceil(TILE * TILE) {
        0 => Split::runs(device),
        batches if O::COMMUTES => Split::on(device, TILE * batches.min(MOST_BATCHES)),
        _ => Split::on(device, TILE),
    };
    if split.parts(len) <= 1 {
        return reduce_parts(device, split, a, b, map, operator, total);
    }
    let mut totals = scratch(device, split.parts(len))?;
    reduce_parts(
        device,
        split,
        a,
        b,
        map,
        operator,
        &mut totals.as_view_mut(),
    )?;
    let totals = &totals.as_view();
    reduce_to_one(device, totals, totals, OfFirst(Unchanged), operator, total)
}

/// The total of each tile or run of `values`.
pub(super) fn totals_of_parts<T: Element + Copy, M: Map<T>>(
    device: &Device,
    split: Split,
    values: &View<'_, T>,
    map: M,
    operator: impl Operator<M::Output>,
) -> Result<Buffer<M::Output>> {
    let mut totals = scratch(device, split.parts(values.len()))?;
    let out = &mut totals.as_view_mut();
    reduce_parts(device, split, values, values, OfFirst(map), operator, out)?;
    Ok(totals)
}

fn reduce_parts<A: Element + Copy, B: Element + Copy, M: Map<(A, B)>>(
    device: &Device,
    split: Split,
    a: &View<'_, A>,
    b: &View<'_, B>,
    map: M,
    operator: impl Operator<M::Output>,
    totals: &mut ViewMut<'_, M::Output>,
) -> Result<()> {
    let grid = split.grid(a.len().max(1))?;
    match split {
        Split::Tiles(len) => {
            reduce_tiles::launch(device, grid, a, b, map, operator, len / GROUP, totals)
        }
        Split::Runs(len) => reduce_runs::launch(device, grid, a, b, map, operator, len, totals),
    }
}

#[kernel(group = GROUP)]
fn reduce_tiles<A: Element + Copy, B: Element + Copy, M: Map<(A, B)>, O: Operator<M::Output>>(
    id: Id<1>,
    a: &[A],
    b: &[B],
    map: M,
    operator: O,
    per_item: usize,
    totals: &mut [M::Output],
) {
    let (tile, own) = (id.group_id().x(), id.local_id().x());
    let mut total = operator.identity();
    for batch in 0..per_item.div_ceil(PER_ITEM) {
        #[unroll]
        for step in 0..PER_ITEM {
            let step = batch * PER_ITEM + step;
            let within = match O::COMMUTES {
                true => step * GROUP + own,
                false => own * per_item + step,
            };
            let index = tile * per_item * GROUP + within;
            // Loads come first, without a branch, so that many are in flight.
            let nearest = index.min(a.len() - 1);
            let value = map.apply(nearest, (a[nearest], b[nearest]));
            let is_inside = step < per_item && index == nearest;
            let value = if is_inside {
                value
            } else {
                operator.identity()
            };
            total = operator.combine(total, value);
        }
    }
    let total = id.group().reduce(total, |a, b| operator.combine(a, b));
    if own == 0 {
        totals[tile] = total;
    }
}

/// `run` is a multiple of [`LANES`].
#[kernel]
fn reduce_runs<A: Element + Copy, B: Element + Copy, M: Map<(A, B)>, O: Operator<M::Output>>(
    id: Id<1>,
    a: &[A],
    b: &[B],
    map: M,
    operator: O,
    run: usize,
    totals: &mut [M::Output],
) {
    let (mut start, end) = (id.x() * run, ((id.x() + 1) * run).min(a.len()));
    let mut total = operator.identity();
    if O::COMMUTES {
        let mut lanes = [total; LANES];
        for block in start / LANES..end / LANES {
            #[unroll]
            for lane in 0..LANES {
                let index = block * LANES + lane;
                lanes[lane] = operator.combine(lanes[lane], map.apply(index, (a[index], b[index])));
            }
        }
        for lane in lanes {
            total = operator.combine(total, lane);
        }
        start = end / LANES * LANES;
    }
    for index in start..end {
        total = operator.combine(total, map.apply(index, (a[index], b[index])));
    }
    totals[id.x()] = total;
}

/// Lets the kernels for two inputs serve for one.
#[derive(Clone, Copy, DeviceType)]
struct OfFirst<M>(M);

#[device]
impl<T, M: Map<T>> Map<(T, T)> for OfFirst<M> {
    type Output = M::Output;

    fn apply(self, index: usize, pair: (T, T)) -> M::Output {
        self.0.apply(index, pair.0)
    }
}

#[derive(Clone, Copy, DeviceType)]
struct Multiply;

#[device]
impl<T: Number> Map<(T, T)> for Multiply {
    type Output = T;

    fn apply(self, _: usize, pair: (T, T)) -> T {
        pair.0 * pair.1
    }
}
