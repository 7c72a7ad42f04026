//! A pass in which each group has a tile of keys.
//!
//! A group first orders its tile in local memory, so that keys with one digit leave side by side.
//! It moves 16-bit tags for that, whatever the size of keys and values is. The `min`s on indices
//! change nothing, but leave the kernels without a check.

use std::array;

use super::{DIGITS, Pass, SortKey, digit};
use crate::algorithms::Sum;
use crate::algorithms::operands::scratch;
use crate::algorithms::scan::running_totals;
use crate::algorithms::split::{GROUP, PER_ITEM, TILE, local_size, nearest, total_before};
use crate::atomic::{AtomicU32, Ordering};
use crate::{Element, Group, Id, Result, device, kernel};

/// The tiles that one group counts. Only their total goes through the scan.
const BATCH: usize = 8;
/// The keys that a work item takes out of local memory at once.
const STORES: usize = 5;
/// The bits of a tag that say where in the tile its key is.
const PLACE_BITS: u32 = 12;
/// A row of counters has one for each work item, and a gap after every 32.
const ROW: usize = GROUP + 32;
/// A counter's low half is for the nibble of its row, and its high half for that plus 8.
const ROWS: usize = 8;
/// The local memory that moving a tile takes besides its keys.
const OTHER_LOCAL_BYTES: usize = 20 << 10;

const _: () = assert!(DIGITS == GROUP && PER_ITEM < 16 && TILE <= 1 << PLACE_BITS);
const _: () = assert!(BATCH * TILE <= u16::MAX as usize && PER_ITEM.is_multiple_of(STORES));

pub fn run<K: SortKey, V: Element + Copy>(mut pass: Pass<'_, K, V>) -> Result<()> {
    let (keys, values, shift) = (&pass.keys, &pass.values, pass.shift);
    let (device, tiles) = (pass.device, keys.len().div_ceil(TILE));
    let batches = tiles.div_ceil(BATCH);
    let mut counts = scratch(device, tiles * DIGITS)?;
    let mut totals = scratch(device, batches * DIGITS)?;
    count_tiles::launch(
        device,
        batches * GROUP,
        keys,
        shift,
        &mut counts,
        &mut totals,
    )?;
    let ends = &running_totals(device, totals, Sum)?;
    let room = device
        .limits()
        .local_bytes
        .saturating_sub(OTHER_LOCAL_BYTES);
    let launch = match local_size::<K>() {
        size @ ..=4 if size * TILE <= room => move_tiles::launch::<K, V, TILE>,
        _ => move_tiles::launch::<K, V, 1>,
    };
    let (to_keys, to_values) = (&mut pass.sorted_keys, &mut pass.sorted_values);
    launch(
        device,
        tiles * GROUP,
        keys,
        values,
        shift,
        &counts,
        ends,
        to_keys,
        to_values,
    )
}

/// `counts` has a row for each tile, with the digits of its batch up to its end. `totals` has a row
/// for each digit, and a column for each batch.
#[kernel(group = GROUP)]
fn count_tiles<K: SortKey>(
    id: Id<1>,
    #[local] bins: &[AtomicU32; DIGITS],
    keys: &[K],
    shift: u32,
    counts: &mut [u16],
    totals: &mut [usize],
) {
    let (batch, own) = (id.group_id().x(), id.local_id().x());
    let mut count = 0;
    for tile in batch * BATCH..((batch + 1) * BATCH).min(counts.len() / DIGITS) {
        let first = tile * TILE + own;
        let own_keys: [K; PER_ITEM] = array::from_fn(|step| nearest(keys, first + step * GROUP));
        id.group().barrier();
        #[unroll]
        for step in 0..PER_ITEM {
            if first + step * GROUP < keys.len() {
                bins[digit(own_keys[step], shift)].fetch_add(1, Ordering::Relaxed);
            }
        }
        id.group().barrier();
        count = bins[own].load(Ordering::Relaxed);
        counts[tile * DIGITS + own] = count as u16;
    }
    totals[own * (totals.len() / DIGITS) + batch] = count as usize;
}

/// `KEPT` is [`TILE`] if the keys fit local memory. Otherwise they are read a second time.
#[kernel(group = GROUP)]
fn move_tiles<K: SortKey, V: Copy, const KEPT: usize>(
    id: Id<1>,
    #[local] kept: &mut [K; KEPT],
    #[local] tags: &mut [u16; TILE],
    #[local] counters: &mut [u32; ROWS * ROW],
    #[local] offsets: &mut [usize; DIGITS],
    keys: &[K],
    values: &[V],
    shift: u32,
    counts: &[u16],
    ends: &[usize],
    sorted_keys: &mut [K],
    sorted_values: &mut [V],
) {
    let (group, tile, own) = (id.group(), id.group_id().x(), id.local_id().x());
    let first = tile * TILE;
    let own_keys: [K; PER_ITEM] = array::from_fn(|step| nearest(keys, first + step * GROUP + own));
    let in_batch = match tile % BATCH {
        0 => 0,
        _ => counts[tile.saturating_sub(1) * DIGITS + own],
    };
    let count = counts[tile * DIGITS + own].wrapping_sub(in_batch) as u32;
    let start = total_before(ends, own * (ends.len() / DIGITS) + tile / BATCH, 0);
    #[unroll]
    for step in 0..PER_ITEM {
        let (at, key) = (step * GROUP + own, own_keys[step]);
        if KEPT == TILE {
            kept[at] = key;
        }
        // What pads the last tile stays at its end.
        tags[at] = if first + at < keys.len() {
            digit(key, shift)
        } else {
            DIGITS - 1
        } as u16;
    }
    let in_tile = group.exclusive_scan(count, 0, |a, b| a.wrapping_add(b));
    offsets[own] = (start.wrapping_add(in_batch as usize)).wrapping_sub(in_tile as usize);
    group.barrier();

    sort_by_nibble(group, tags, counters, |at, digit| {
        (digit & 15, digit >> 4 << PLACE_BITS | at)
    });
    sort_by_nibble(group, tags, counters, |_, tag| {
        (tag >> PLACE_BITS, tag % (1 << PLACE_BITS))
    });

    // The loads of a batch overlap, which a store between them would prevent.
    #[unroll]
    for batch in 0..PER_ITEM / STORES {
        let at = |step: usize| (batch * STORES + step) * GROUP + own;
        let from: [usize; STORES] = array::from_fn(|step| tags[at(step)] as usize);
        let own_values = from.map(|from| nearest(values, first + from));
        let own_keys = from.map(|from| match KEPT == TILE {
            true => nearest(kept, from),
            false => nearest(keys, first + from),
        });
        let own_offsets = own_keys.map(|key| offsets[digit(key, shift)]);
        #[unroll]
        for step in 0..STORES {
            let place = own_offsets[step].wrapping_add(at(step)).min(keys.len() - 1);
            if first + at(step) < keys.len() {
                (sorted_keys[place], sorted_values[place]) = (own_keys[step], own_values[step]);
            }
        }
    }
}

/// Where the counter of a work item lies. The gaps keep those who scan a row in different banks.
#[device]
fn counter(row: usize, item: usize) -> usize {
    row * ROW + item + item / 32
}

/// Orders `tags` and keeps equals in order. Given a tag's place and the tag, `split` gives the
/// nibble to order it by, and what to store for it.
#[device]
fn sort_by_nibble(
    group: Group,
    tags: &mut [u16; TILE],
    counters: &mut [u32; ROWS * ROW],
    split: impl Fn(u32, u32) -> (u32, u32),
) {
    let own = group.index();
    // Four bits for each nibble count the work item's own.
    let mut counts = 0u64;
    let ranked: [(u32, u32, u32); PER_ITEM] = array::from_fn(|step| {
        let at = own * PER_ITEM + step;
        let (nibble, tag) = split(at as u32, tags[at] as u32);
        let rank = counts.wrapping_shr(4 * nibble) as u32 & 15;
        counts = counts.wrapping_add(1u64.wrapping_shl(4 * nibble));
        (nibble, rank, tag)
    });
    #[unroll]
    for row in 0..ROWS {
        let [low, high] = [counts as u32, (counts >> 32) as u32].map(|it| it >> (4 * row) & 15);
        counters[counter(row, own)] = low | high << 16;
    }
    group.barrier();

    let stretch = counter(own * ROWS / GROUP, own * ROWS % GROUP);
    let words: [u32; ROWS] = array::from_fn(|step| counters[stretch + step]);
    let total = words.iter().fold(0u32, |a, &b| a.wrapping_add(b));
    let mut running = group.exclusive_scan(total, 0, |a, b| a.wrapping_add(b));
    #[unroll]
    for step in 0..ROWS {
        counters[stretch + step] = running;
        running = running.wrapping_add(words[step]);
    }
    if own == GROUP - 1 {
        counters[ROWS * ROW - 1] = running;
    }
    group.barrier();

    // The high nibbles come after all the low ones.
    let lows = counters[ROWS * ROW - 1] << 16;
    let places = ranked.map(|(nibble, rank, _)| {
        let word = counters[counter(nibble as usize % ROWS, own)].wrapping_add(lows);
        let start = if nibble < 8 {
            word & 0xffff
        } else {
            word >> 16
        };
        start + rank
    });
    #[unroll]
    for step in 0..PER_ITEM {
        tags[(places[step] as usize).min(TILE - 1)] = ranked[step].2 as u16;
    }
    group.barrier();
}
