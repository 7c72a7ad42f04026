//! OpenCL's image descriptor, with its kind and format as types.

use std::fmt::{self, Debug};
use std::marker::PhantomData;

use ocl::builders::{ImageDescriptor, ImageFormat};
use ocl::enums::MemObjectType;

use super::kind::words;
use super::rules::{KINDS, Untyped};
use super::{AnyFormat, Format, ImageError, Kind, Plain};
use crate::error::Side;
use crate::{Dims, Rect, Result, ToDims};

/// An image's shape, and the pitches of the host's data that it is made from. It needs no device,
/// and always keeps OpenCL's rules.
///
/// ```
/// use typecl::image::*;
///
/// let padded = Description::<Rgba<f32>, 2>::new([2, 3])?.with_row_pitch(64)?;
/// assert_eq!(padded.to_ocl().0.image_row_pitch, 64);
/// assert!(padded.with_row_pitch(24).is_err());
/// # Ok::<(), typecl::Error>(())
/// ```
#[derive(Clone, Copy, PartialEq)]
pub struct Description<F, const N: usize, K = Plain> {
    dims: Dims<N>,
    /// Of rows and slices, in bytes. 0 is for no gaps.
    pitches: [usize; 2],
    marker: PhantomData<(F, K)>,
}

/// A [`Description`], or a shape for one without pitches.
#[diagnostic::on_unimplemented(
    message = "expected the shape of an image with {N} coordinates, found `{Self}`",
    label = "this needs one integer for each of {N} coordinate(s), or a `Description` of the same image",
    note = "the last coordinate of a `Layered` image is the number of layers"
)]
pub trait ToDescription<F, const N: usize, K> {
    /// The description, or an error if the shape is not one of an image.
    fn to_description(&self) -> Result<Description<F, N, K>>;
}

#[diagnostic::do_not_recommend]
impl<S: ToDims<N>, F: Format, const N: usize, K: Kind<N>> ToDescription<F, N, K> for S {
    fn to_description(&self) -> Result<Description<F, N, K>> {
        Description::new(self)
    }
}

#[diagnostic::do_not_recommend]
impl<F: Format, const N: usize, K: Kind<N>> ToDescription<F, N, K> for Description<F, N, K> {
    fn to_description(&self) -> Result<Self> {
        Ok(*self)
    }
}

impl<F: Format, const N: usize, K: Kind<N>> Description<F, N, K> {
    /// An image of this shape.
    ///
    /// # Errors
    ///
    /// As [`Dims::new`], and if an extent is 0.
    pub fn new(shape: impl ToDims<N>) -> Result<Self> {
        Self::of_image(shape.to_dims()?).with_pitches([0; 2])
    }

    /// Sets the bytes from one row of the host's data to the next. 0 is for no gaps.
    ///
    /// # Errors
    ///
    /// If that is less than a row, or no whole number of pixels, or does not suit the slice pitch.
    pub fn with_row_pitch(self, bytes: usize) -> Result<Self> {
        self.with_pitches([bytes, self.pitches[1]])
    }

    /// Sets the bytes from one slice or layer of the host's data to the next. 0 is for no gaps.
    ///
    /// # Errors
    ///
    /// If that is less than a slice, or no whole number of rows, or the image has no slices.
    pub fn with_slice_pitch(self, bytes: usize) -> Result<Self> {
        self.with_pitches([self.pitches[0], bytes])
    }

    /// The extent of each coordinate.
    pub fn shape(&self) -> [usize; N] {
        self.dims.extents()
    }

    /// The row pitch in bytes, or 0.
    pub fn row_pitch(&self) -> usize {
        self.pitches[0]
    }

    /// The slice pitch in bytes, or 0.
    pub fn slice_pitch(&self) -> usize {
        self.pitches[1]
    }

    /// The same as ocl has it, without a buffer.
    pub fn to_ocl(&self) -> (ImageDescriptor, ImageFormat) {
        (self.untyped().descriptor(), F::ANY.into())
    }

    /// What ocl describes so. Extents that the kind lacks may be 0 or 1. A buffer is not kept.
    ///
    /// # Errors
    ///
    /// If the kind or the format is not this type's, or a field breaks one of OpenCL's rules.
    pub fn from_ocl(descriptor: &ImageDescriptor, format: &ImageFormat) -> Result<Self> {
        let found = AnyFormat::new(format.channel_order, format.channel_data_type);
        expect("format", F::ANY, found)?;
        Self::from_raw(&descriptor.to_raw())
    }

    /// For the shape of an image that exists, and so keeps the rules.
    pub(super) fn of_image(dims: Dims<N>) -> Self {
        Self {
            dims,
            pitches: [0; 2],
            marker: PhantomData,
        }
    }

    pub(super) fn from_raw(raw: &ocl::ffi::cl_image_desc) -> Result<Self> {
        let extents = extents_of(raw, K::TYPE)?;
        let dims = Dims::from_extents(std::array::from_fn(|axis| extents[axis]))?;
        Self::new(dims)?.with_pitches([raw.image_row_pitch, raw.image_slice_pitch])
    }

    pub(super) fn dims(&self) -> Dims<N> {
        self.dims
    }

    /// All of the image, from data with its pitches.
    pub(super) fn upload(&self) -> Result<Rect<N>> {
        let rect = Rect::new(self.dims)?;
        if self.pitches == [0; 2] || N == 1 {
            return Ok(rect);
        }
        let [width, height, _] = self.dims.xyz(1);
        let [row, slice] = self.pitches.map(|bytes| bytes / size_of::<F::Pixel>());
        let row = row.max(width);
        // A 1-D array's slices are single rows. Nothing is as long as a pitch that saturates.
        let pitches = match N {
            2 => [row.max(slice), 0],
            _ => [row, slice.max(row * height.min(usize::MAX / row))],
        };
        Ok(rect.with_pitches(Side::Source, pitches))
    }

    pub(super) fn untyped(&self) -> Untyped {
        Untyped {
            kind: K::TYPE,
            format: F::ANY,
            pixel_bytes: size_of::<F::Pixel>(),
            extents: self.dims.xyz(1),
            pitches: self.pitches,
        }
    }

    fn with_pitches(mut self, pitches: [usize; 2]) -> Result<Self> {
        self.pitches = pitches;
        self.untyped().check_rules()?;
        Ok(self)
    }
}

impl<F: Format, const N: usize, K: Kind<N>> Debug for Description<F, N, K> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Description")
            .field("kind", &K::TYPE)
            .field("format", &F::ANY)
            .field("shape", &self.shape())
            .field("pitches", &self.pitches)
            .finish()
    }
}

pub(super) fn expect<T: PartialEq + Debug>(
    field: &'static str,
    expected: T,
    found: T,
) -> Result<()> {
    if expected == found {
        return Ok(());
    }
    let [expected, found] = [expected, found].map(|value| format!("{value:?}"));
    Err(ImageError::Mismatch {
        field,
        expected,
        found,
    }
    .into())
}

/// The extent of each coordinate, if `raw` describes this kind and sets no field that it lacks.
fn extents_of(raw: &ocl::ffi::cl_image_desc, expected: MemObjectType) -> Result<Vec<usize>> {
    let (kind, fields) = words(expected);
    let found = KINDS.into_iter().find(|&it| it as u32 == raw.image_type);
    let found = found.map_or(format!("{:#x}", raw.image_type), |it| words(it).0.into());
    expect("kind", kind, &found)?;
    let extents = [
        ("width", raw.image_width),
        ("height", raw.image_height),
        ("depth", raw.image_depth),
        ("array size", raw.image_array_size),
    ];
    let (used, unused): (Vec<_>, Vec<_>) = extents.iter().partition(|it| fields.contains(&it.0));
    let has_buffer = !raw.buffer.is_null() && expected != MemObjectType::Image1dBuffer;
    let mut stray = unused
        .iter()
        .map(|&(field, value)| (field, value > 1))
        .chain([
            ("mip level count", raw.num_mip_levels != 0),
            ("sample count", raw.num_samples != 0),
            ("buffer", has_buffer),
        ]);
    match stray.find(|&(_, is_set)| is_set) {
        Some((field, _)) => Err(ImageError::UnusedField { field, kind }.into()),
        None => Ok(used.into_iter().map(|(_, extent)| extent).collect()),
    }
}
