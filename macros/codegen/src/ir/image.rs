//! Images and samplers.

/// Every `f32` from here on is an even integer.
const FAR: f32 = (1 << 24) as f32;

/// What the type of an image's parameter says, apart from its direction.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ImageType {
    /// The number of coordinates, the layer included.
    pub coordinates: usize,
    /// Whether the last coordinate chooses a layer.
    pub is_layered: bool,
    /// Whether its pixels lie in a buffer.
    pub is_buffered: bool,
    /// `F32`, `U32` or `I32`: one channel of a texel.
    pub channel: crate::Scalar,
}

/// A sampler that OpenCL defines.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Sampler {
    /// Whether it blends neighbouring pixels.
    pub is_linear: bool,
    /// What lies outside the image.
    pub address: Address,
    /// Whether the image reaches from 0 to 1.
    pub is_normalized: bool,
}

/// An addressing mode.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
#[allow(missing_docs)]
pub enum Address {
    ClampToEdge,
    ClampToBorder,
    /// `ClampToEdge`, after a check that the position is inside.
    Inside,
    Repeat,
    MirroredRepeat,
}

impl Sampler {
    /// The sampler whose fields are these numbers, each cast with `as`.
    pub fn from_codes([is_linear, address, is_normalized]: [usize; 3]) -> Self {
        use Address::*;
        Self {
            is_linear: is_linear != 0,
            address: [ClampToEdge, ClampToBorder, Inside, Repeat, MirroredRepeat][address],
            is_normalized: is_normalized != 0,
        }
    }

    /// As [`range`](Self::range), for the coordinate of a layer.
    pub const LAYERS: (f32, f32) = (0.0, FAR);

    /// Positions are clamped to this range first, and a NaN becomes its start: OpenCL leaves
    /// infinite ones undefined, and drivers overflow on huge ones. No finite one's texel changes.
    pub fn range(self) -> (f32, f32) {
        match self.address {
            Address::Repeat | Address::MirroredRepeat => (-FAR, FAR),
            _ if self.is_normalized => (-1.0, 2.0),
            _ => (-1.0, FAR),
        }
    }
}
