//! Histograms. Each group counts in local memory and adds that to the result, if the bins fit there.

use super::operands::Input;
use super::operators::Map;
use super::split::{GROUP, LOCAL_BYTES, PER_ITEM, Split, TILE, nearest};
use crate::atomic::{AtomicU32, Ordering};
use crate::{Buffer, Device, DeviceType, Element, Float, Id, Int, Number, Result, device, kernel};

/// Leaves some local memory for reporting a panic.
const MOST_LOCAL_BINS: usize = LOCAL_BYTES / size_of::<u32>() - 64;
/// A group takes at most so many tiles, over which it spreads the cost of adding its counts.
const MOST_TILES: usize = 64;
/// It takes fewer if there would be fewer groups than this for each compute unit.
const GROUPS_PER_UNIT: usize = 16;

/// Queues counting the elements that `bin_of` puts in each of so many `bins`. Those for which it
/// gives `None` are left out. A bin past the last, or a count past `u32::MAX`, is a panic that the
/// result carries.
///
/// ```
/// use typecl::algorithms::{EvenBins, histogram};
///
/// let device = typecl::Device::best()?;
/// let values = device.upload(&[0.1, 0.9, 0.2, 7.0])?;
/// let halves = EvenBins { low: 0.0f32, high: 1.0, bins: 2 };
/// assert_eq!(histogram(&device, &values, 2, halves)?.to_vec()?, [2, 1]);
/// # Ok::<(), typecl::Error>(())
/// ```
///
/// # Errors
///
/// If the device cannot run it.
pub fn histogram<T: Element + Copy>(
    device: &Device,
    values: &impl Input<T>,
    bins: usize,
    bin_of: impl Map<T, Output = Option<usize>>,
) -> Result<Buffer<u32>> {
    let values = &values.as_view();
    let len = values.len();
    let mut counts = device.zeros(bins)?;
    let groups = GROUPS_PER_UNIT * device.limits().compute_units.max(1);
    let (tiles, out) = ((len / TILE / groups).clamp(1, MOST_TILES), &mut counts);
    match Split::on(device, tiles * TILE) {
        _ if bins > MOST_LOCAL_BINS => count_each::launch(device, len, values, bin_of, out),
        split @ Split::Tiles(_) => {
            count_tiles::launch(device, split.grid(len)?, bins, values, bin_of, tiles, out)
        }
        split @ Split::Runs(run) => {
            count_runs::launch(device, split.parts(len), bins, values, bin_of, run, out)
        }
    }?;
    Ok(counts)
}

/// A bin for each integer from 0 on. A negative one, like one that is too large, is a panic.
#[derive(Clone, Copy, Debug, DeviceType)]
pub struct ValueBins;

#[device]
impl<T: Int> Map<T> for ValueBins {
    type Output = Option<usize>;

    fn apply(self, _: usize, value: T) -> Option<usize> {
        assert!(value >= T::ZERO, "there is no bin for {value}");
        Some(value.cast())
    }
}

/// Bins of one width over `low..=high`. Other floats, and NaNs, are left out.
#[derive(Clone, Copy, Debug, DeviceType)]
pub struct EvenBins<T> {
    /// Where the first bin starts.
    pub low: T,
    /// Where the last bin ends. It holds this value too.
    pub high: T,
    /// Their number.
    pub bins: usize,
}

#[device]
impl<T: Float> Map<T> for EvenBins<T> {
    type Output = Option<usize>;

    fn apply(self, _: usize, value: T) -> Option<usize> {
        // Halves, since the difference of two finite floats may be infinite.
        let half = T::from_f64(0.5);
        let share = (value * half - self.low * half) / (self.high * half - self.low * half);
        let bin: usize = (share * self.bins.cast::<T>()).cast();
        let is_inside = self.low <= value && value <= self.high && self.bins > 0;
        is_inside.then_some(bin.min(self.bins.saturating_sub(1)))
    }
}

#[device]
fn add(counts: &[AtomicU32], bin: usize, count: u32) {
    if count > 0 {
        let before = counts[bin].fetch_add(count, Ordering::Relaxed);
        assert!(
            before.checked_add(count).is_some(),
            "bin {bin} has more than `u32::MAX` elements"
        );
    }
}

#[kernel]
fn count_each<T: Element + Copy, M: Map<T, Output = Option<usize>>>(
    id: Id<1>,
    values: &[T],
    bin_of: M,
    counts: &[AtomicU32],
) {
    if let Some(bin) = bin_of.apply(id.x(), values[id.x()]) {
        add(counts, bin, 1);
    }
}

#[kernel(group = GROUP)]
fn count_tiles<T: Element + Copy, M: Map<T, Output = Option<usize>>>(
    id: Id<1>,
    #[local] bins: &[AtomicU32],
    values: &[T],
    bin_of: M,
    tiles: usize,
    counts: &[AtomicU32],
) {
    let own = id.local_id().x();
    for tile in 0..tiles {
        let first = (id.group_id().x() * tiles + tile) * TILE + own;
        // No load may pass an atomic, so all come first.
        let batch: [T; PER_ITEM] =
            std::array::from_fn(|step| nearest(values, first + step * GROUP));
        #[unroll]
        for step in 0..PER_ITEM {
            let index = first + step * GROUP;
            if index < values.len()
                && let Some(bin) = bin_of.apply(index, batch[step])
            {
                bins[bin].fetch_add(1, Ordering::Relaxed);
            }
        }
    }
    id.group().barrier();
    for step in 0..bins.len().div_ceil(GROUP) {
        let bin = step * GROUP + own;
        if bin < bins.len() {
            add(counts, bin, bins[bin].load(Ordering::Relaxed));
        }
    }
}

#[kernel(group = 1)]
fn count_runs<T: Element + Copy, M: Map<T, Output = Option<usize>>>(
    id: Id<1>,
    #[local] bins: &mut [u32],
    values: &[T],
    bin_of: M,
    run: usize,
    counts: &[AtomicU32],
) {
    for index in id.x() * run..((id.x() + 1) * run).min(values.len()) {
        if let Some(bin) = bin_of.apply(index, values[index]) {
            bins[bin] += 1;
        }
    }
    for bin in 0..bins.len() {
        add(counts, bin, bins[bin]);
    }
}
