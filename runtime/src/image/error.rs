//! What can be wrong with the description of an image.

use super::AnyFormat;

/// Why an image cannot be described, made or converted.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum ImageError {
    /// The device has no images at all.
    #[error("{device} has no images: use a `Buffer`, or another device")]
    NoImages {
        /// The device's name.
        device: &'static str,
    },

    /// An extent is 0.
    #[error("an image's {field} must be at least 1, but it is 0")]
    Empty {
        /// The name of the description's field.
        field: &'static str,
    },

    /// An extent is over the device's maximum for that kind.
    #[error("the {field} of {value} is over {device}'s limit of {limit} for a {kind}")]
    TooLarge {
        /// The name of the description's field.
        field: &'static str,
        /// The extent.
        value: usize,
        /// The device's maximum.
        limit: usize,
        /// The kind of image.
        kind: &'static str,
        /// The device's name.
        device: &'static str,
    },

    /// A pitch leaves no room for a row or a slice.
    #[error("the {field} of {bytes} bytes is under the {least} bytes that {needed_by} takes")]
    PitchTooSmall {
        /// The name of the description's field.
        field: &'static str,
        /// The pitch.
        bytes: usize,
        /// The smallest pitch that would do.
        least: u128,
        /// A row or a slice.
        needed_by: &'static str,
    },

    /// A pitch holds no whole number of pixels or rows.
    #[error("the {field} of {bytes} bytes is not a multiple of the {unit} of {unit_bytes} bytes")]
    PitchNotMultiple {
        /// The name of the description's field.
        field: &'static str,
        /// The pitch.
        bytes: usize,
        /// What it must hold a whole number of.
        unit: &'static str,
        /// The size of that.
        unit_bytes: usize,
    },

    /// A pitch was given for an image that is made without the host's data.
    #[error("a {field} describes the host's data, so it must be 0 for an image made without any")]
    PitchWithoutData {
        /// The name of the description's field.
        field: &'static str,
    },

    /// A field is set that this kind of image does not have.
    #[error("a {kind} has no {field}, but the description gives one")]
    UnusedField {
        /// The name of the description's field.
        field: &'static str,
        /// The kind of image.
        kind: &'static str,
    },

    /// The buffer under an image is shorter than the image.
    #[error("the width of {width} is over the {len} pixels that the image's buffer holds")]
    BufferTooSmall {
        /// The image's width.
        width: usize,
        /// The buffer's length.
        len: usize,
    },

    /// The device lacks the format for this kind of image.
    #[error("{device} has no {kind} of format {format}; it has {supported:?}")]
    UnsupportedFormat {
        /// The format that was asked for.
        format: AnyFormat,
        /// The device's formats for this kind.
        supported: Vec<AnyFormat>,
        /// The kind of image.
        kind: &'static str,
        /// The device's name.
        device: &'static str,
    },

    /// Another runtime's description is of another kind or format than the type.
    #[error("the description's {field} is {found}, but the type's is {expected}")]
    Mismatch {
        /// The name of the description's field.
        field: &'static str,
        /// What the type has.
        expected: String,
        /// What the description has.
        found: String,
    },

    /// One side of a conversion has no way to say what the other does.
    #[error("{target} cannot express {what}")]
    Inexpressible {
        /// The side that was converted to.
        target: &'static str,
        /// What it lacks.
        what: String,
    },
}
