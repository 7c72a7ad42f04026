//! OpenCL's six kinds of image.

use ocl::enums::MemObjectType;

use super::sealed::Sealed;
use crate::{DeviceType, Element};

/// With the number of coordinates `N`, one of OpenCL's six kinds of image.
#[diagnostic::on_unimplemented(
    message = "there is no `{Self}` image with {N} coordinates",
    label = "not one of OpenCL's kinds of image",
    note = "a plain image has 1, 2 or 3 coordinates, a `Layered` one 2 or 3, and a `Buffered` one 1"
)]
pub trait Kind<const N: usize>: Element + Copy + PartialEq + Sealed {
    /// OpenCL's name for it.
    const TYPE: MemObjectType;

    /// Whether the last coordinate chooses a layer.
    const IS_LAYERED: bool = matches!(
        Self::TYPE,
        MemObjectType::Image1dArray | MemObjectType::Image2dArray
    );
}

/// The kinds that take a sampler, which are all but [`Buffered`].
#[diagnostic::on_unimplemented(
    message = "an image over a buffer cannot be sampled",
    label = "use `read`, or a plain 1-D image"
)]
pub trait Sampled {}

#[diagnostic::do_not_recommend]
impl Sampled for Plain {}
#[diagnostic::do_not_recommend]
impl Sampled for Layered {}

macro_rules! kinds {
    ($($(#[$doc:meta])* $name:ident: $($coordinates:literal $ty:ident)*;)*) => {$(
        $(#[$doc])*
        #[derive(DeviceType)]
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub struct $name;

        impl Sealed for $name {}

        $(
            #[diagnostic::do_not_recommend]
            impl Kind<$coordinates> for $name {
                const TYPE: MemObjectType = MemObjectType::$ty;
            }
        )*
    )*};
}

kinds! {
    /// An image of 1, 2 or 3 dimensions. It is the default.
    Plain: 1 Image1d 2 Image2d 3 Image3d;
    /// An array of 1-D or 2-D images. Its last coordinate is the layer, so it has 2 or 3.
    Layered: 2 Image1dArray 3 Image2dArray;
    /// A 1-D image whose pixels lie in a buffer. It can be far longer than a plain one.
    Buffered: 1 Image1dBuffer;
}

/// Its name in messages, and the descriptor's field for each coordinate.
pub(super) fn words(kind: MemObjectType) -> (&'static str, &'static [&'static str]) {
    match kind {
        MemObjectType::Image1d => ("1-D image", &["width"]),
        MemObjectType::Image1dBuffer => ("1-D image over a buffer", &["width"]),
        MemObjectType::Image1dArray => ("1-D image array", &["width", "array size"]),
        MemObjectType::Image2d => ("2-D image", &["width", "height"]),
        MemObjectType::Image2dArray => ("2-D image array", &["width", "height", "array size"]),
        MemObjectType::Image3d => ("3-D image", &["width", "height", "depth"]),
        MemObjectType::Buffer => ("buffer", &[]),
    }
}
