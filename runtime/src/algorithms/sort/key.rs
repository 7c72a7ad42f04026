//! What can be sorted.

use crate::{Element, Unsigned, device};

/// An element whose place in a sort is that of an unsigned integer. All numbers are.
///
/// ```
/// use typecl::algorithms::{SortKey, sort};
/// use typecl::prelude::*;
///
/// #[derive(Clone, Copy, DeviceType)]
/// struct Hit {
///     distance: f32,
///     triangle: u32,
/// }
///
/// #[device]
/// impl SortKey for Hit {
///     type Bits = u32;
///
///     fn sort_bits(self) -> u32 {
///         self.distance.sort_bits()
///     }
/// }
///
/// let hits = [(2.5, 0), (0.5, 1)].map(|(distance, triangle)| Hit { distance, triangle });
/// let device = Device::best()?;
/// let mut hits = device.upload(&hits)?;
/// sort(&device, &mut hits)?;
/// assert_eq!(hits.to_vec()?[0].triangle, 1);
/// # Ok::<(), typecl::Error>(())
/// ```
#[device]
pub trait SortKey: Element + Copy {
    /// A sort makes a pass for each of its bytes.
    type Bits: Unsigned;

    /// An integer that is less for a key that comes earlier.
    fn sort_bits(self) -> Self::Bits;
}

macro_rules! integers {
    ($($key:ident $bits:ident,)*) => {$(
        #[device]
        impl SortKey for $key {
            type Bits = $bits;

            #[inline]
            fn sort_bits(self) -> $bits {
                (self ^ $key::MIN) as $bits
            }
        }
    )*};
}

integers! {
    u8 u8, u16 u16, u32 u32, u64 u64, usize usize,
    i8 u8, i16 u16, i32 u32, i64 u64, isize usize,
}

macro_rules! floats {
    ($($key:ident $bits:ident,)*) => {$(
        #[device]
        impl SortKey for $key {
            type Bits = $bits;

            #[inline]
            fn sort_bits(self) -> $bits {
                let (bits, sign) = (self.to_bits(), !($bits::MAX >> 1));
                if bits & sign == 0 { bits | sign } else { !bits }
            }
        }
    )*};
}

floats!(f32 u32, f64 u64,);
