//! Pixel formats, and OpenCL's rules for converting their channels.

use std::fmt::{self, Debug};

#[cfg(feature = "half")]
use half::f16;
use ocl::builders::ImageFormat;
use ocl::enums::{ImageChannelDataType, ImageChannelOrder};

use super::sealed::Sealed;
use crate::{DeviceType, Element, Number, Vec2, Vec4, Vector};

/// How one channel is stored, and what a kernel sees of it.
///
/// | channel | stored as | a kernel sees |
/// |---|---|---|
/// | [`Unorm8`], [`Unorm16`] | `u8`, `u16` | `f32` in 0 to 1 |
/// | [`Snorm8`], [`Snorm16`] | `i8`, `i16` | `f32` in −1 to 1 |
/// | `f16` (with the feature `half`), `f32` | itself | `f32` |
/// | `u8`, `u16`, `u32` | itself | `u32` |
/// | `i8`, `i16`, `i32` | itself | `i32` |
#[diagnostic::on_unimplemented(
    message = "an image cannot have channels of `{Self}`",
    label = "not a channel type",
    note = "use `Unorm8`, `Unorm16`, `Snorm8`, `Snorm16`, `f16`, `f32`, or an integer of up to 32 bits"
)]
pub trait Channel: Element + Copy + PartialEq + Sealed {
    /// What memory holds.
    type Stored: Element + Copy + Debug + Default + PartialEq;
    /// What a kernel sees.
    type Value: Number;
    /// OpenCL's name for it.
    const TYPE: ImageChannelDataType;

    /// What a kernel reads.
    fn decode(stored: Self::Stored) -> Self::Value;

    /// What a kernel's write stores: the nearest that the channel can hold.
    fn encode(value: Self::Value) -> Self::Stored;
}

macro_rules! channels {
    ($($ty:ty: $name:ident, $stored:ty, $value:ty, $decode:expr, $encode:expr;)*) => {$(
        impl Sealed for $ty {}

        #[diagnostic::do_not_recommend]
        impl Channel for $ty {
            type Stored = $stored;
            type Value = $value;
            const TYPE: ImageChannelDataType = ImageChannelDataType::$name;

            #[inline]
            fn decode(stored: $stored) -> $value {
                ($decode as fn($stored) -> $value)(stored)
            }

            #[inline]
            fn encode(value: $value) -> $stored {
                ($encode as fn($value) -> $stored)(value)
            }
        }
    )*};
}

macro_rules! normalized {
    ($($(#[$doc:meta])* $ty:ident: $name:ident, $stored:ident;)*) => {$(
        $(#[$doc])*
        #[derive(DeviceType)]
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub struct $ty;

        channels! {
            $ty: $name, $stored, f32,
            |stored| (f32::from(stored) / f32::from($stored::MAX)).max(-1.0),
            |value| (value.clamp(-1.0, 1.0) * f32::from($stored::MAX)).round_ties_even() as $stored;
        }
    )*};
}

normalized! {
    /// A `u8` that stands for 0 to 1.
    Unorm8: UnormInt8, u8;
    /// A `u16` that stands for 0 to 1.
    Unorm16: UnormInt16, u16;
    /// An `i8` that stands for −1 to 1.
    Snorm8: SnormInt8, i8;
    /// An `i16` that stands for −1 to 1.
    Snorm16: SnormInt16, i16;
}

macro_rules! integers {
    ($($ty:ident: $name:ident, $value:ty;)*) => {
        channels! {$(
            $ty: $name, $ty, $value, <$value>::from,
            |value| value.clamp($ty::MIN.into(), $ty::MAX.into()) as $ty;
        )*}
    };
}

integers! {
    u8: UnsignedInt8, u32;
    u16: UnsignedInt16, u32;
    u32: UnsignedInt32, u32;
    i8: SignedInt8, i32;
    i16: SignedInt16, i32;
    i32: SignedInt32, i32;
}

#[cfg(feature = "half")]
channels! {
    f16: HalfFloat, f16, f32, f16::to_f32, f16::from_f32;
}

channels! {
    f32: Float, f32, f32, |stored| stored, |value| value;
}

/// Which channels a pixel has, in which order and of which type: [`R`], [`Rg`], [`Rgba`] or [`Bgra`].
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a pixel format",
    label = "expected `R<C>`, `Rg<C>`, `Rgba<C>` or `Bgra<C>`, such as `Rgba<Unorm8>` or `R<f32>`"
)]
pub trait Format: Element + Copy + PartialEq + Sealed {
    /// What memory holds and transfers move: a channel, or an array of them in memory's order.
    type Pixel: Element + Copy + Debug + Default + PartialEq;
    /// What a kernel reads and writes: a [`Value`](Self::Value), or a vector of them, red first.
    type Texel: Element + Copy + Debug + PartialEq;
    /// One channel of a texel: `f32`, `u32` or `i32`.
    type Value: Number;
    /// The same format as a value.
    const ANY: AnyFormat;

    /// What a kernel reads.
    fn decode(pixel: Self::Pixel) -> Self::Texel;

    /// What a kernel's write stores.
    fn encode(texel: Self::Texel) -> Self::Pixel;

    /// Red, green, blue and alpha, with 0 for those that the format lacks.
    #[doc(hidden)]
    fn widen(texel: Self::Texel) -> [Self::Value; 4];

    #[doc(hidden)]
    fn narrow(channels: [Self::Value; 4]) -> Self::Texel;
}

macro_rules! format_marker {
    ($(#[$doc:meta])* $name:ident) => {
        $(#[$doc])*
        #[derive(DeviceType)]
        #[derive(Clone, Copy, Debug, PartialEq)]
        pub struct $name<C>(C);

        impl<C> Sealed for $name<C> {}
    };
}

format_marker! {
    /// One channel. Its pixels and texels are plain numbers.
    R
}

#[diagnostic::do_not_recommend]
impl<C: Channel> Format for R<C> {
    type Pixel = C::Stored;
    type Texel = C::Value;
    type Value = C::Value;
    const ANY: AnyFormat = AnyFormat::new(ImageChannelOrder::R, C::TYPE);

    #[inline]
    fn decode(pixel: C::Stored) -> C::Value {
        C::decode(pixel)
    }

    #[inline]
    fn encode(texel: C::Value) -> C::Stored {
        C::encode(texel)
    }

    #[inline]
    fn widen(texel: C::Value) -> [C::Value; 4] {
        [texel, Number::ZERO, Number::ZERO, Number::ZERO]
    }

    #[inline]
    fn narrow([red, ..]: [C::Value; 4]) -> C::Value {
        red
    }
}

/// Each `$order` is its own inverse.
macro_rules! vector_formats {
    ($($(#[$doc:meta])* $name:ident: $vector:ident, $count:literal, $order:expr;)*) => {$(
        format_marker!($(#[$doc])* $name);

        #[diagnostic::do_not_recommend]
        impl<C: Channel> Format for $name<C> {
            type Pixel = [C::Stored; $count];
            type Texel = $vector<C::Value>;
            type Value = C::Value;
            const ANY: AnyFormat = AnyFormat::new(ImageChannelOrder::$name, C::TYPE);

            #[inline]
            fn decode(pixel: Self::Pixel) -> Self::Texel {
                Vector::from_array($order.map(|at| C::decode(pixel[at])))
            }

            #[inline]
            fn encode(texel: Self::Texel) -> Self::Pixel {
                $order.map(|at| C::encode(texel[at]))
            }

            #[inline]
            fn widen(texel: Self::Texel) -> [C::Value; 4] {
                std::array::from_fn(|at| if at < $count { texel[at] } else { Number::ZERO })
            }

            #[inline]
            fn narrow(channels: [C::Value; 4]) -> Self::Texel {
                Vector::from_array(std::array::from_fn(|at| channels[at]))
            }
        }
    )*};
}

vector_formats! {
    /// Red and green.
    Rg: Vec2, 2, [0, 1];
    /// Red, green, blue and alpha.
    Rgba: Vec4, 4, [0, 1, 2, 3];
    /// Blue comes first in a pixel, and red first in a texel. OpenCL has it for 8-bit channels.
    Bgra: Vec4, 4, [2, 1, 0, 3];
}

/// A [`Format`] as a value. It displays as the type is written.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct AnyFormat {
    /// Which channels it has.
    pub order: ImageChannelOrder,
    /// Their type.
    pub channel: ImageChannelDataType,
}

const ORDERS: [(ImageChannelOrder, &str); 4] = {
    use ImageChannelOrder::*;
    [(R, "R"), (Rg, "Rg"), (Rgba, "Rgba"), (Bgra, "Bgra")]
};

const CHANNELS: [(ImageChannelDataType, &str); 12] = [
    (Unorm8::TYPE, "Unorm8"),
    (Unorm16::TYPE, "Unorm16"),
    (Snorm8::TYPE, "Snorm8"),
    (Snorm16::TYPE, "Snorm16"),
    (u8::TYPE, "u8"),
    (u16::TYPE, "u16"),
    (u32::TYPE, "u32"),
    (i8::TYPE, "i8"),
    (i16::TYPE, "i16"),
    (i32::TYPE, "i32"),
    (ImageChannelDataType::HalfFloat, "f16"),
    (f32::TYPE, "f32"),
];

impl AnyFormat {
    /// The format of this order and type.
    pub const fn new(order: ImageChannelOrder, channel: ImageChannelDataType) -> Self {
        Self { order, channel }
    }

    /// Those that have a type.
    pub(super) fn all() -> impl Iterator<Item = Self> {
        let with_order = |(order, _)| CHANNELS.map(|(channel, _)| Self { order, channel });
        ORDERS.into_iter().flat_map(with_order)
    }

    /// The fields of its `cl_image_format`.
    pub(crate) fn codes(self) -> [u32; 2] {
        [self.order as u32, self.channel as u32]
    }
}

impl From<AnyFormat> for ImageFormat {
    fn from(format: AnyFormat) -> Self {
        Self::new(format.order, format.channel)
    }
}

impl fmt::Display for AnyFormat {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match CHANNELS.iter().find(|row| row.0 == self.channel) {
            Some((_, channel)) => write!(f, "{:?}<{channel}>", self.order),
            None => write!(f, "{:?}<{:?}>", self.order, self.channel),
        }
    }
}

impl Debug for AnyFormat {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
