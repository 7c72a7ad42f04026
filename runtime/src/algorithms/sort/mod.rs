//! A radix sort. Each pass orders the keys by one byte, from the lowest, and keeps equals in order.

mod key;
mod runs;
mod tiles;

pub use key::SortKey;

use super::operands::{Input, Output, expect_len, scratch};
use super::split::{Split, TILE};
use crate::{Device, Element, Int, Number, Result, View, ViewMut, device};

/// The number of values that a digit can have.
const DIGITS: usize = 256;

/// Queues sorting `keys` into ascending order, which for floats is that of `total_cmp`. Equal keys
/// stay in their order. It needs room on the device for a second copy.
///
/// # Errors
///
/// If there is no such room, or the device cannot run it.
pub fn sort<K: SortKey>(device: &Device, keys: &mut impl Output<K>) -> Result<()> {
    let mut nothing = scratch::<()>(device, keys.as_view().len())?;
    sort_pairs(device, keys, &mut nothing)
}

/// [`sort`], which moves each of `values` along with the key at its index.
///
/// # Errors
///
/// As [`sort`], and if the lengths differ.
pub fn sort_pairs<K: SortKey, V: Element + Copy>(
    device: &Device,
    keys: &mut impl Output<K>,
    values: &mut impl Output<V>,
) -> Result<()> {
    let len = keys.as_view().len();
    expect_len(len, values.as_view().len())?;
    if len == 0 {
        return Ok(());
    }
    let (mut other_keys, mut other_values) = (scratch(device, len)?, scratch(device, len)?);
    let mut from = (keys.as_view_mut(), values.as_view_mut());
    let mut to = (other_keys.as_view_mut(), other_values.as_view_mut());
    // After an even number of passes, the keys are where they began. A single byte is sorted twice.
    for byte in 0..(K::Bits::BITS / u8::BITS).next_multiple_of(2) {
        let pass = Pass {
            device,
            keys: from.0.as_view(),
            values: from.1.as_view(),
            shift: byte * u8::BITS,
            sorted_keys: to.0.as_view_mut(),
            sorted_values: to.1.as_view_mut(),
        };
        match Split::on(device, TILE) {
            Split::Tiles(_) => tiles::run(pass)?,
            split => runs::run(pass, split)?,
        }
        (from, to) = (to, from);
    }
    Ok(())
}

struct Pass<'a, K, V> {
    device: &'a Device,
    keys: View<'a, K>,
    values: View<'a, V>,
    /// The bits below the digit.
    shift: u32,
    sorted_keys: ViewMut<'a, K>,
    sorted_values: ViewMut<'a, V>,
}

#[device]
fn digit<K: SortKey>(key: K, shift: u32) -> usize {
    key.sort_bits().wrapping_shr(shift).cast::<u8>() as usize
}
