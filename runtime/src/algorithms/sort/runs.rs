//! A pass in which each work item has a run of keys.

use super::{DIGITS, Pass, SortKey, digit};
use crate::algorithms::Sum;
use crate::algorithms::operands::scratch;
use crate::algorithms::scan::running_totals;
use crate::algorithms::split::{Split, total_before};
use crate::{Element, Id, Result, kernel};

pub fn run<K: SortKey, V: Element + Copy>(mut pass: Pass<'_, K, V>, split: Split) -> Result<()> {
    let (keys, values, shift) = (&pass.keys, &pass.values, pass.shift);
    let (device, grid, run) = (pass.device, split.grid(keys.len())?, split.len());
    let runs = split.parts(keys.len());
    let mut counts = scratch(device, DIGITS * runs)?;
    count_digits::launch(device, grid, keys, shift, run, &mut counts)?;
    let ends = &running_totals(device, counts, Sum)?;
    let (to_keys, to_values) = (&mut pass.sorted_keys, &mut pass.sorted_values);
    move_runs::launch(
        device, grid, keys, values, shift, run, ends, to_keys, to_values,
    )
}

/// `totals` has a row for each digit, and a column for each run.
#[kernel]
fn count_digits<K: SortKey>(id: Id<1>, keys: &[K], shift: u32, run: usize, totals: &mut [usize]) {
    let mut counts = [0usize; DIGITS];
    for index in id.x() * run..((id.x() + 1) * run).min(keys.len()) {
        let count = &mut counts[digit(keys[index], shift)];
        *count = count.wrapping_add(1);
    }
    let runs = totals.len() / DIGITS;
    for digit in 0..DIGITS {
        totals[digit * runs + id.x()] = counts[digit];
    }
}

#[kernel]
fn move_runs<K: SortKey, V: Copy>(
    id: Id<1>,
    keys: &[K],
    values: &[V],
    shift: u32,
    run: usize,
    ends: &[usize],
    sorted_keys: &mut [K],
    sorted_values: &mut [V],
) {
    let runs = ends.len() / DIGITS;
    let mut places: [usize; DIGITS] =
        std::array::from_fn(|digit| total_before(ends, digit * runs + id.x(), 0));
    for index in id.x() * run..((id.x() + 1) * run).min(keys.len()) {
        let digit = digit(keys[index], shift);
        // It is in bounds anyway. Saying so leaves the kernel without a check.
        let place = places[digit].min(keys.len() - 1);
        places[digit] = place + 1;
        (sorted_keys[place], sorted_values[place]) = (keys[index], values[index]);
    }
}
