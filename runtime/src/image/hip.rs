//! Converts a [`Description`] to and from HIP's `hipArray`, as HIP 5.2 declares it.
//!
//! Only descriptions are converted. Nothing links to HIP or runs on it.

use std::ffi::{c_int, c_uint, c_void};

use ocl::enums::{ImageChannelDataType as Type, ImageChannelOrder as Order, MemObjectType};

use super::description::expect;
use super::kind::words;
use super::{AnyFormat, Description, Format, ImageError, Kind};
use crate::{Dims, Error, Result};

macro_rules! constants {
    ($($name:ident = $value:literal as $original:ident;)*) => {
        $(
            #[doc = concat!("`", stringify!($original), "`.")]
            pub const $name: c_uint = $value;
        )*

        /// Each constant here, by its name in HIP's headers.
        #[doc(hidden)]
        pub const CONSTANTS: &[(&str, c_uint)] = &[$((stringify!($original), $name)),*];
    };
}

constants! {
    KIND_SIGNED = 0 as hipChannelFormatKindSigned;
    KIND_UNSIGNED = 1 as hipChannelFormatKindUnsigned;
    KIND_FLOAT = 2 as hipChannelFormatKindFloat;
    FORMAT_UNSIGNED_INT8 = 0x01 as HIP_AD_FORMAT_UNSIGNED_INT8;
    FORMAT_UNSIGNED_INT16 = 0x02 as HIP_AD_FORMAT_UNSIGNED_INT16;
    FORMAT_UNSIGNED_INT32 = 0x03 as HIP_AD_FORMAT_UNSIGNED_INT32;
    FORMAT_SIGNED_INT8 = 0x08 as HIP_AD_FORMAT_SIGNED_INT8;
    FORMAT_SIGNED_INT16 = 0x09 as HIP_AD_FORMAT_SIGNED_INT16;
    FORMAT_SIGNED_INT32 = 0x0a as HIP_AD_FORMAT_SIGNED_INT32;
    FORMAT_HALF = 0x10 as HIP_AD_FORMAT_HALF;
    FORMAT_FLOAT = 0x20 as HIP_AD_FORMAT_FLOAT;
    ARRAY_DEFAULT = 0x00 as hipArrayDefault;
    ARRAY_LAYERED = 0x01 as hipArrayLayered;
    ARRAY_CUBEMAP = 0x04 as hipArrayCubemap;
    TEXTURE_1D = 0x01 as hipTextureType1D;
    TEXTURE_2D = 0x02 as hipTextureType2D;
    TEXTURE_3D = 0x03 as hipTextureType3D;
    TEXTURE_1D_LAYERED = 0xf1 as hipTextureType1DLayered;
    TEXTURE_2D_LAYERED = 0xf2 as hipTextureType2DLayered;
}

/// `hipChannelFormatDesc`: the bits of each channel, and one of the `KIND_` constants.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[repr(C)]
pub struct ChannelFormatDesc {
    /// The bits of the first channel.
    pub x: c_int,
    /// The bits of the second channel, or 0.
    pub y: c_int,
    /// The bits of the third channel, or 0.
    pub z: c_int,
    /// The bits of the fourth channel, or 0.
    pub w: c_int,
    /// One of the `KIND_` constants.
    pub f: c_uint,
}

/// `hipArray`. An extent that the array lacks is 0, and a layered one's `depth` counts its layers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(C)]
pub struct HipArray {
    /// HIP's own handle, which conversions leave null and never read.
    pub data: *mut c_void,
    /// The format, for HIP's runtime API.
    pub desc: ChannelFormatDesc,
    /// The `ARRAY_` flags.
    pub r#type: c_uint,
    /// In pixels.
    pub width: c_uint,
    /// In rows.
    pub height: c_uint,
    /// In slices or layers.
    pub depth: c_uint,
    /// One of the `FORMAT_` constants, for HIP's driver API.
    pub format: c_uint,
    /// The channels of a pixel, for HIP's driver API.
    pub num_channels: c_uint,
    /// Whether `format` and `num_channels` give the format, rather than `desc`.
    pub is_drv: bool,
    /// One of the `TEXTURE_` constants, or 0 to leave it to the extents and flags.
    pub texture_type: c_uint,
}

/// With the bits, the kind and the driver API's format.
const CHANNELS: [(Type, c_int, c_uint, c_uint); 8] = [
    (Type::UnsignedInt8, 8, KIND_UNSIGNED, FORMAT_UNSIGNED_INT8),
    (
        Type::UnsignedInt16,
        16,
        KIND_UNSIGNED,
        FORMAT_UNSIGNED_INT16,
    ),
    (
        Type::UnsignedInt32,
        32,
        KIND_UNSIGNED,
        FORMAT_UNSIGNED_INT32,
    ),
    (Type::SignedInt8, 8, KIND_SIGNED, FORMAT_SIGNED_INT8),
    (Type::SignedInt16, 16, KIND_SIGNED, FORMAT_SIGNED_INT16),
    (Type::SignedInt32, 32, KIND_SIGNED, FORMAT_SIGNED_INT32),
    (Type::HalfFloat, 16, KIND_FLOAT, FORMAT_HALF),
    (Type::Float, 32, KIND_FLOAT, FORMAT_FLOAT),
];

/// With the texture type, and which of width, height and depth each coordinate is.
const KINDS: [(MemObjectType, c_uint, &[usize]); 5] = [
    (MemObjectType::Image1d, TEXTURE_1D, &[0]),
    (MemObjectType::Image2d, TEXTURE_2D, &[0, 1]),
    (MemObjectType::Image3d, TEXTURE_3D, &[0, 1, 2]),
    (MemObjectType::Image1dArray, TEXTURE_1D_LAYERED, &[0, 2]),
    (MemObjectType::Image2dArray, TEXTURE_2D_LAYERED, &[0, 1, 2]),
];

fn inexpressible(what: String) -> Error {
    let target = "a `hipArray`";
    ImageError::Inexpressible { target, what }.into()
}

fn kind_of(kind: MemObjectType) -> Result<(c_uint, &'static [usize])> {
    let row = KINDS.iter().find(|row| row.0 == kind);
    let row = row.ok_or_else(|| inexpressible(format!("a {}", words(kind).0)))?;
    Ok((row.1, row.2))
}

/// The runtime API's form of it, and the driver API's.
fn format_of(format: AnyFormat) -> Result<(ChannelFormatDesc, [c_uint; 2])> {
    let count = match format.order {
        Order::R => 1,
        Order::Rg => 2,
        Order::Rgba => 4,
        _ => return Err(inexpressible(format!("the channel order of {format}"))),
    };
    let Some(&(_, bits, f, code)) = CHANNELS.iter().find(|row| row.0 == format.channel) else {
        return Err(inexpressible(format!(
            "the normalised channels of {format}: describe their integers, which a HIP texture's \
             read mode normalises"
        )));
    };
    let [x, y, z, w] = [0, 1, 2, 3].map(|channel| if channel < count { bits } else { 0 });
    Ok((ChannelFormatDesc { x, y, z, w, f }, [code, count]))
}

impl<F: Format, const N: usize, K: Kind<N>> Description<F, N, K> {
    /// The same as a `hipArray` whose `data` is null. Both forms of its format are set.
    ///
    /// # Errors
    ///
    /// For what HIP lacks: normalised channels, BGRA, pitches, a buffer, and extents over 32 bits.
    pub fn to_hip(&self) -> Result<HipArray> {
        let (texture_type, places) = kind_of(K::TYPE)?;
        let (desc, [format, num_channels]) = format_of(F::ANY)?;
        if self.untyped().pitches != [0; 2] {
            return Err(inexpressible("pitches".into()));
        }
        let mut extents = [0; 3];
        for (&place, extent) in places.iter().zip(self.shape()) {
            let too_large = |_| inexpressible(format!("an extent of {extent}"));
            extents[place] = extent.try_into().map_err(too_large)?;
        }
        Ok(HipArray {
            data: std::ptr::null_mut(),
            desc,
            r#type: if K::IS_LAYERED {
                ARRAY_LAYERED
            } else {
                ARRAY_DEFAULT
            },
            width: extents[0],
            height: extents[1],
            depth: extents[2],
            format,
            num_channels,
            is_drv: false,
            texture_type,
        })
    }

    /// What `array` describes. Its `data` is not looked at.
    ///
    /// # Errors
    ///
    /// If its kind or format is not this type's, or it is a cube map.
    pub fn from_hip(array: &HipArray) -> Result<Self> {
        let (texture_type, places) = kind_of(K::TYPE)?;
        let (desc, driver_format) = format_of(F::ANY)?;
        if array.r#type & ARRAY_CUBEMAP != 0 {
            let (target, what) = ("an OpenCL image", "a cube map".into());
            return Err(ImageError::Inexpressible { target, what }.into());
        }
        if array.is_drv || array.num_channels != 0 {
            let found = [array.format, array.num_channels];
            expect("format and channel count", driver_format, found)?;
        }
        if !array.is_drv {
            expect("channel format", desc, array.desc)?;
        }
        if array.texture_type != 0 {
            expect("texture type", texture_type, array.texture_type)?;
        }
        let is_layered = array.r#type & ARRAY_LAYERED != 0;
        if is_layered || array.texture_type == 0 {
            expect("layered flag", K::IS_LAYERED, is_layered)?;
        }
        let extents = [array.width, array.height, array.depth].map(|extent| extent as usize);
        if let Some(place) = (0..3).find(|place| !places.contains(place) && extents[*place] > 1) {
            let (field, kind) = (["width", "height", "depth"][place], words(K::TYPE).0);
            return Err(ImageError::UnusedField { field, kind }.into());
        }
        Self::new(Dims::from_extents(std::array::from_fn(|axis| {
            extents[places[axis]]
        }))?)
    }
}
