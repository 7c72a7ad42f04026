//! Listing devices, and choosing among them.

use std::cmp::Reverse;
use std::sync::OnceLock;

use super::{Device, DeviceKind, Properties, Shared};
use crate::{Error, Result, sys};

/// Drivers are asked once, because some fail when threads make their first call together.
pub(super) fn all() -> Result<&'static [Shared]> {
    static DEVICES: OnceLock<Result<Vec<Shared>>> = OnceLock::new();
    DEVICES
        .get_or_init(enumerate)
        .as_deref()
        .map_err(Error::clone)
}

/// A broken driver or device hides no other. Its error counts only if nothing else works.
fn enumerate() -> Result<Vec<Shared>> {
    let mut devices = Vec::new();
    let mut failure = Error::NoDevice;
    for platform in sys::platforms()? {
        let ids = sys::devices(platform).map_err(|error| failure = error);
        for id in ids.unwrap_or_default() {
            match Properties::query(id) {
                Ok(properties) => {
                    devices.push(Shared::new(devices.len(), devices.len(), id, properties))
                }
                Err(error) => failure = error,
            }
        }
    }
    if devices.is_empty() {
        Err(failure)
    } else {
        Ok(devices)
    }
}

pub(super) fn find(selector: &str) -> Result<&'static Shared> {
    let devices = all()?;
    let candidates = devices.iter().map(|device| {
        let Properties {
            name,
            platform,
            kind,
            limits,
            ..
        } = &device.properties;
        Candidate {
            name,
            platform,
            kind: *kind,
            compute_units: limits.compute_units,
        }
    });
    match choose(candidates, selector) {
        Some(index) => Ok(&devices[index]),
        None => Err(Error::NoMatchingDevice {
            selector: selector.to_owned(),
            devices: devices
                .iter()
                .map(|device| format!("{:?}", Device::new(device)))
                .collect(),
        }),
    }
}

#[derive(Clone, Copy)]
struct Candidate<'a> {
    name: &'a str,
    platform: &'a str,
    kind: DeviceKind,
    compute_units: usize,
}

fn choose<'a>(devices: impl Iterator<Item = Candidate<'a>>, selector: &str) -> Option<usize> {
    let selector = selector.trim().to_lowercase();
    // A longer number, such as 4090, is part of a name.
    let wanted_index = selector
        .parse::<usize>()
        .ok()
        .filter(|_| selector.len() <= 2);
    let mentions = |name: &str| name.to_lowercase().contains(&selector);
    let fits = |(index, device): &(usize, Candidate)| match (selector.as_str(), wanted_index) {
        ("gpu", _) => device.kind.is_gpu(),
        ("cpu", _) => device.kind == DeviceKind::Cpu,
        (_, Some(wanted)) => *index == wanted,
        _ => mentions(device.name) || mentions(device.platform),
    };
    let rank = |(_, device): &(usize, Candidate)| (device.kind, Reverse(device.compute_units));
    let (index, _) = devices.enumerate().filter(fits).min_by_key(rank)?;
    Some(index)
}

#[cfg(test)]
mod tests {
    use super::DeviceKind::*;
    use super::*;

    fn choose_among(count: usize, selector: &str) -> Option<usize> {
        let devices = [
            ("Core i9 CPU", "Portable Computing Language", Cpu, 64),
            ("Iris Xe", "Intel", IntegratedGpu, 96),
            ("GeForce GT 1030", "NVIDIA CUDA", DiscreteGpu, 3),
            ("GeForce RTX 4090", "NVIDIA CUDA", DiscreteGpu, 128),
            ("GeForce RTX 4090", "NVIDIA CUDA", DiscreteGpu, 128),
        ];
        let devices = devices.map(|(name, platform, kind, compute_units)| Candidate {
            name,
            platform,
            kind,
            compute_units,
        });
        choose(devices.into_iter().take(count), selector)
    }

    #[test]
    fn the_first_of_the_largest_discrete_gpus_wins() {
        let best = [1, 2, 3, 5].map(|count| choose_among(count, ""));
        assert_eq!(best, [0, 1, 2, 3].map(Some));
    }

    #[test]
    fn selectors_are_kinds_indices_or_names() {
        let cases = [
            ("GPU", 3),
            ("Cpu", 0),
            (" 4 ", 4),
            ("iris", 1),
            ("1030", 2),
            ("nvidia", 3),
        ];
        for (selector, index) in cases {
            assert_eq!(choose_among(5, selector), Some(index), "{selector}");
        }
        assert_eq!(choose_among(1, "gpu"), None);
        assert_eq!(choose_among(5, "9"), None);
        assert_eq!(choose_among(5, "radeon"), None);
    }
}
