//! What generated functions read and write.

use std::array;
use std::fmt::Debug;

use fastrand::Rng;
use typecl::prelude::*;

/// What kind of numbers an input has.
#[derive(Clone, Copy)]
pub enum Flavour {
    /// Small and positive, so that little overflows.
    Tame,
    /// Limits, powers of two and special floats, among small numbers.
    Edges,
    /// Any bits, among small numbers.
    Wild,
}

pub trait Sample: Element + Copy + Debug {
    fn sample(random: &mut Rng, flavour: Flavour) -> Self;

    /// Whether the bits are equal, or both are NaN.
    fn is_same(self, other: Self) -> bool;
}

macro_rules! integers {
    ($($ty:ident)*) => {$(
        impl Sample for $ty {
            fn sample(random: &mut Rng, flavour: Flavour) -> Self {
                let power: Self = 1 << random.u32(..Self::BITS);
                let edges = [0, 1, !0, !1, Self::MIN, Self::MAX, power, power.wrapping_sub(1)];
                match flavour {
                    Flavour::Edges if random.u8(..4) > 0 => edges[random.usize(..edges.len())],
                    Flavour::Wild if random.u8(..4) > 0 => random.$ty(..) >> random.u32(..Self::BITS / 2),
                    _ => random.$ty(1..10),
                }
            }

            fn is_same(self, other: Self) -> bool {
                self == other
            }
        }
    )*};
}

macro_rules! floats {
    ($($ty:ident $bits:ident)*) => {$(
        impl Sample for $ty {
            fn sample(random: &mut Rng, flavour: Flavour) -> Self {
                let power = (1u128 << [7, 8, 15, 16, 24, 31, 32, 53, 63, 64][random.usize(..10)]) as Self;
                let edges = [
                    0.0, 0.5, 1.0, 2.5, Self::NAN, Self::INFINITY, Self::MAX, Self::MIN_POSITIVE,
                    Self::from_bits(1), power, power.next_down(),
                ];
                let sign = if random.bool() { 1.0 } else { -1.0 };
                match flavour {
                    Flavour::Tame => Self::from(random.u8(..80)) / 10.0,
                    Flavour::Edges => sign * edges[random.usize(..edges.len())],
                    Flavour::Wild if random.bool() => sign * random.$ty() * power,
                    // Rust does not define what `min` and `max` make of a signalling NaN.
                    Flavour::Wild => Some(Self::from_bits(random.$bits(..))).filter(|it| !it.is_nan()).unwrap_or(Self::NAN),
                }
            }

            fn is_same(self, other: Self) -> bool {
                self.to_bits() == other.to_bits() || self.is_nan() && other.is_nan()
            }
        }
    )*};
}

integers!(u8 u16 u32 u64 usize i8 i16 i32 i64 isize);
floats!(f32 u32 f64 u64);

/// Says where two slices first differ.
pub fn difference<T: Sample>(name: &str, device: &[T], host: &[T]) -> Option<String> {
    let at = (0..host.len()).find(|&at| !device[at].is_same(host[at]))?;
    let (device, host) = (device[at], host[at]);
    Some(format!(
        "{name}[{at}] is {device:?} on the device and {host:?} on the host"
    ))
}

macro_rules! data {
    ($($field:ident: $ty:ty),*) => {
        /// Four numbers of each type.
        #[derive(Clone, Copy, Debug, DeviceType)]
        pub struct Data {
            $(pub $field: [$ty; 4],)*
        }

        impl Data {
            pub fn sample(random: &mut Rng, flavour: Flavour) -> Self {
                Self { $($field: array::from_fn(|_| Sample::sample(random, flavour)),)* }
            }

            fn difference(&self, host: &Self) -> Option<String> {
                None$(.or_else(|| difference(concat!("state.", stringify!($field)), &self.$field, &host.$field)))*
            }
        }
    };
}

data! {
    u8s: u8, u16s: u16, u32s: u32, u64s: u64, usizes: usize,
    i8s: i8, i16s: i16, i32s: i32, i64s: i64, isizes: isize,
    f32s: f32, f64s: f64
}

/// Digests of a function's variables.
pub type Seen = [u64; 16];

/// All that a function leaves behind.
#[derive(Clone, Copy, DeviceType)]
pub struct Output {
    pub state: Data,
    pub seen: Seen,
    /// `[1, value]` for `Some`, and `[2, 0]` for `None`.
    pub returned: [u64; 2],
}

impl Output {
    pub fn difference(&self, host: &Self) -> Option<String> {
        difference("returned", &self.returned, &host.returned)
            .or_else(|| difference("seen", &self.seen, &host.seen))
            .or_else(|| self.state.difference(&host.state))
    }
}
