//! Device code in another crate and the older edition. That it compiles under these lints, with
//! rustc, clippy and rustdoc, shows that expansions raise none.

#![forbid(unsafe_code)]
#![deny(
    warnings,
    missing_docs,
    missing_debug_implementations,
    missing_copy_implementations,
    rust_2018_idioms,
    single_use_lifetimes,
    trivial_casts,
    unreachable_pub,
    unused,
    unused_qualifications,
    unused_results,
    clippy::all,
    clippy::pedantic,
    clippy::nursery
)]

use std::ops::Sub;

use typecl::{device, kernel, DeviceType, Float, Id};

/// A span of the number line.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, DeviceType)]
pub struct Interval<T> {
    /// Its lower end.
    pub low: T,
    /// Its upper end.
    pub high: T,
}

/// Where a number lies.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, DeviceType)]
pub enum Side {
    /// Before the interval.
    Below,
    /// In it.
    Inside,
    /// After it.
    Above,
}

#[device]
impl<T: Float> Interval<T> {
    /// Where `value` lies.
    pub fn side(&self, value: T) -> Side {
        match (value < self.low, value > self.high) {
            (true, _) => Side::Below,
            (_, true) => Side::Above,
            _ => Side::Inside,
        }
    }
}

#[device]
impl<T: Float> Sub<T> for Interval<T> {
    type Output = Self;

    fn sub(self, shift: T) -> Self {
        Self {
            low: self.low - shift,
            high: self.high - shift,
        }
    }
}

/// Something with a size.
#[device]
pub trait Measure {
    /// Its size.
    fn size(&self) -> f32;

    /// Whether that is nothing.
    fn is_tiny(&self) -> bool {
        self.size() < f32::EPSILON
    }
}

#[device]
impl Measure for Interval<f32> {
    fn size(&self) -> f32 {
        self.high - self.low
    }
}

/// The first of `items` that is `wanted`.
///
/// # Panics
///
/// If there is none.
#[device]
pub fn first_where(items: &[f32], wanted: impl Fn(f32) -> bool) -> &f32 {
    for item in items {
        if wanted(private_identity(*item)) {
            return item;
        }
    }
    panic!("none of {} is wanted", items.len());
}

#[device]
const fn private_identity(value: f32) -> f32 {
    value
}

/// Finds the side of each value.
#[kernel]
#[cfg(all())]
#[allow(clippy::non_minimal_cfg)]
pub fn classify(id: Id<1>, interval: Interval<f32>, values: &[f32], sides: &mut [Side]) {
    #[expect(
        clippy::let_and_return,
        reason = "an expectation holds for the user's code"
    )]
    let value = {
        let value = values[id.x()];
        value
    };
    sides[id.x()] = interval.side(value);
}

#[kernel]
#[cfg(any())]
fn never_compiled(id: Id<1>) {
    missing(id);
}
