//! Sums a buffer with a collective: `cargo run --release --example reduction`.

use typecl::Result;
use typecl::prelude::*;

/// The work items in a group.
pub const GROUP: usize = 256;
/// The values that one work item adds before its group adds the results.
pub const PER_ITEM: usize = 16;

/// Neighbouring work items read neighbouring values in each step.
#[kernel(group = GROUP)]
fn sum_by_groups<T: Number>(id: Id<1>, values: &[T], sums: &mut [T]) {
    let own = id.local_id().x();
    let first = id.group_id().x() * GROUP * PER_ITEM + own;
    let mut total = T::ZERO;
    for step in 0..PER_ITEM {
        if let Some(&value) = values.get(first + step * GROUP) {
            total += value;
        }
    }
    let total = id.group().sum(total);
    if own == 0 {
        sums[id.group_id().x()] = total;
    }
}

/// The number of sums that one round makes of `len` values.
pub fn groups(len: usize) -> usize {
    len.div_ceil(GROUP * PER_ITEM).max(1)
}

/// One round: the sum of each `GROUP * PER_ITEM` values.
pub fn partial_sums<T: Number>(
    device: &Device,
    values: &Buffer<T>,
    sums: &mut Buffer<T>,
) -> Result<()> {
    sum_by_groups::launch(device, groups(values.len()) * GROUP, values, sums)
}

/// The order of the additions is fixed, so a sum of floats is the same on every device.
pub fn sum<T: Number>(device: &Device, values: &Buffer<T>) -> Result<T> {
    let mut sums = device.zeros(groups(values.len()))?;
    partial_sums(device, values, &mut sums)?;
    match sums.len() {
        1 => Ok(sums.to_vec()?[0]),
        _ => sum(device, &sums),
    }
}

pub fn main() -> Result<()> {
    let (device, values) = (Device::best()?, Vec::from_iter(1..=20_011u64));

    let total = sum(&device, &device.upload(&values)?)?;

    assert_eq!(total, values.iter().sum::<u64>());
    println!("summed {} numbers to {total} on {device}", values.len());
    Ok(())
}
