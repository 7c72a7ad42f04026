//! A scan in one pass, in which each group waits for the totals of earlier tiles.
//!
//! Totals travel through rows of *slots*. The first of a row gets what all earlier rows come to, and
//! each other the total of one tile. A group always combines all slots of its row before its own, so
//! the order of rounding is fixed. A slot holds the value and its flag together, and needs no fence.

use typecl_codegen::types::Type;
use typecl_macros::builtin;

use super::scan_tile;
use crate::algorithms::Operator;
use crate::algorithms::split::groups_may_wait;
use crate::atomic::{AtomicU64, Ordering};
use crate::{Device, Element, Id, Result, View, ViewMut, kernel};

/// A row has a slot for each work item.
const GROUP: usize = 128;
const TILES_IN_A_ROW: usize = GROUP - 1;
/// Long tiles keep many loads in flight while other groups wait.
const TILE: usize = 63 * GROUP;
/// With what its collectives take.
const LOCAL_BYTES: usize = 33 << 10;
const FILLED: u64 = 1 << 32;

/// A group that panicked would leave the others waiting.
pub fn suits<T: Element>(device: &Device, operator: impl Operator<T>) -> bool {
    groups_may_wait(device)
        && device.limits().local_bytes >= LOCAL_BYTES
        && operator.never_panics()
        && matches!(T::describe(), Type::Scalar(ty) if ty.bits() == 32)
}

pub fn scan<T: Element + Copy>(
    device: &Device,
    values: &View<'_, T>,
    operator: impl Operator<T>,
    is_inclusive: bool,
    out: &mut ViewMut<'_, T>,
) -> Result<()> {
    let tiles = values.len().div_ceil(TILE);
    let slots = &mut device.zeros((tiles / TILES_IN_A_ROW + 1) * GROUP)?;
    scan_chained::launch(
        device,
        tiles * GROUP,
        values,
        operator,
        is_inclusive,
        slots,
        out,
    )
}

#[kernel(group = GROUP)]
fn scan_chained<T: Element + Copy, O: Operator<T>>(
    id: Id<1>,
    #[local] tile: &mut [T; TILE],
    values: &[T],
    operator: O,
    is_inclusive: bool,
    slots: &[AtomicU64],
    out: &mut [T],
) {
    let (group, own) = (id.group(), id.local_id().x());
    // The `min`s change nothing, but leave the kernel without a check.
    let slot = |at: usize| &slots[at.min(slots.len() - 1)];
    // Groups draw their tiles from the very first slot, so each waits only for some that have started.
    let mut ticket = 0;
    if own == 0 {
        ticket = slots[0].fetch_add(1, Ordering::Relaxed) as u32;
    }
    let number = (group.broadcast(ticket, 0) as usize).min(values.len() / TILE);
    let (row, seat) = (number / TILES_IN_A_ROW * GROUP, number % TILES_IN_A_ROW);

    scan_tile(
        group,
        tile,
        number,
        values,
        operator,
        is_inclusive,
        out,
        |total| {
            let fill = |at: usize, value: T| {
                if own == GROUP - 1 {
                    slot(at).store(FILLED | to_word(value) as u64, Ordering::Relaxed);
                }
            };
            fill(row + seat + 1, total);
            let mut seen = operator.identity();
            if own <= seat && row + own > 0 {
                let mut word = 0;
                while word < FILLED {
                    word = slot(row + own).load(Ordering::Relaxed);
                }
                seen = from_word(word as u32);
            }
            let before = group.reduce(seen, |a, b| operator.combine(a, b));
            if seat == TILES_IN_A_ROW - 1 {
                fill(row + GROUP, operator.combine(before, total));
            }
            before
        },
    );
}

/// `T` is a number of 32 bits.
#[builtin]
fn to_word<T: Element>(value: T) -> u32 {
    intrinsic!(bitcast(value) as u32)
}

#[builtin]
fn from_word<T: Element>(word: u32) -> T {
    intrinsic!(bitcast(word) as T)
}
