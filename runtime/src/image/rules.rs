//! What OpenCL and a device allow of an image.

use ocl::builders::ImageDescriptor;
use ocl::enums::{ImageChannelDataType, ImageChannelOrder, MemObjectType};

use super::kind::words;
use super::{AnyFormat, ImageError};
use crate::{Device, Result};

/// The largest images of a device, in pixels.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ImageLimits {
    /// The width and height of a 2-D image. The width bounds a plain 1-D image too.
    pub plane: [usize; 2],
    /// The width, height and depth of a 3-D image.
    pub volume: [usize; 3],
    /// The layers of an array.
    pub layers: usize,
    /// The width of an image over a buffer.
    pub buffer_width: usize,
}

pub(super) const KINDS: [MemObjectType; 6] = {
    use MemObjectType::*;
    [
        Image1d,
        Image1dBuffer,
        Image1dArray,
        Image2d,
        Image2dArray,
        Image3d,
    ]
};

/// A description whose types are values, so that its checks are compiled once.
#[derive(Clone, Copy)]
pub(super) struct Untyped {
    pub kind: MemObjectType,
    pub format: AnyFormat,
    pub pixel_bytes: usize,
    pub extents: [usize; 3],
    pub pitches: [usize; 2],
}

impl Untyped {
    pub fn descriptor(&self) -> ImageDescriptor {
        let fields = words(self.kind).1;
        let [width, height, depth, layers] =
            ["width", "height", "depth", "array size"].map(|name| {
                let axis = fields.iter().position(|&field| field == name);
                axis.map_or(1, |axis| self.extents[axis])
            });
        let [row, slice] = self.pitches;
        ImageDescriptor::new(self.kind, width, height, depth, layers, row, slice, None)
    }

    pub fn bytes(&self) -> u128 {
        self.extents.iter().product::<usize>() as u128 * self.pixel_bytes as u128
    }

    /// Those that hold for every device.
    pub fn check_rules(&self) -> Result<(), ImageError> {
        let (kind, fields) = words(self.kind);
        if let Some(axis) = self.extents.iter().position(|&extent| extent == 0) {
            let field = fields[axis];
            return Err(ImageError::Empty { field });
        }
        let [row, slice] = self.pitches;
        let row_bytes = self.extents[0] as u128 * self.pixel_bytes as u128;
        check_pitch(
            ["row pitch", "a row", "pixel size"],
            row,
            row_bytes,
            self.pixel_bytes,
        )?;
        let rows = match self.kind {
            MemObjectType::Image1dArray => 1,
            MemObjectType::Image2dArray | MemObjectType::Image3d => self.extents[1],
            _ if slice == 0 => return Ok(()),
            _ => {
                let field = "slice pitch";
                return Err(ImageError::UnusedField { field, kind });
            }
        };
        let row = row_bytes.max(row as u128);
        let least = row.saturating_mul(rows as u128);
        check_pitch(
            ["slice pitch", "a slice", "row pitch"],
            slice,
            least,
            row as usize,
        )
    }

    pub fn check_without_data(&self) -> Result<(), ImageError> {
        match self.pitches.iter().position(|&pitch| pitch != 0) {
            Some(index) => Err(ImageError::PitchWithoutData {
                field: ["row pitch", "slice pitch"][index],
            }),
            None => Ok(()),
        }
    }

    pub fn check_device(&self, on: &Device) -> Result<()> {
        let ((kind, fields), device) = (words(self.kind), on.name());
        let limits = on.limits().images.as_ref();
        let limits = limits.ok_or(ImageError::NoImages { device })?;
        let [width, height] = limits.plane;
        let limits = match self.kind {
            MemObjectType::Image3d => limits.volume,
            MemObjectType::Image1dBuffer => [limits.buffer_width, 1, 1],
            MemObjectType::Image1dArray => [width, limits.layers, 1],
            _ => [width, height, limits.layers],
        };
        for ((&field, value), limit) in fields.iter().zip(self.extents).zip(limits) {
            if value > limit {
                return Err(ImageError::TooLarge {
                    field,
                    value,
                    limit,
                    kind,
                    device,
                }
                .into());
            }
        }
        let supported = on.image_formats(self.kind)?;
        if supported.contains(&self.format) {
            return Ok(());
        }
        Err(ImageError::UnsupportedFormat {
            format: self.format,
            supported: supported.to_vec(),
            kind,
            device,
        }
        .into())
    }
}

fn check_pitch(
    [field, needed_by, unit]: [&'static str; 3],
    bytes: usize,
    least: u128,
    unit_bytes: usize,
) -> Result<(), ImageError> {
    if bytes != 0 && (bytes as u128) < least {
        Err(ImageError::PitchTooSmall {
            field,
            bytes,
            least,
            needed_by,
        })
    } else if !bytes.is_multiple_of(unit_bytes) {
        Err(ImageError::PitchNotMultiple {
            field,
            bytes,
            unit,
            unit_bytes,
        })
    } else {
        Ok(())
    }
}

impl Device {
    /// The formats that it has for one kind of image, such as `MemObjectType::Image2d`.
    ///
    /// # Errors
    ///
    /// If the driver fails.
    pub fn image_formats(&self, kind: MemObjectType) -> Result<&'static [AnyFormat]> {
        let index = KINDS.iter().position(|&other| other == kind);
        let Some(index) = index.filter(|_| self.limits().images.is_some()) else {
            return Ok(&[]);
        };
        let session = self.session()?;
        let known = &session.context.image_formats[index];
        if let Some(formats) = known.get() {
            return Ok(formats);
        }
        let codes = session.queue.image_formats(kind)?;
        // PoCL lists this one, but its kernels read 234 from it and write nothing.
        let broken = (self.platform() == "Portable Computing Language").then_some(AnyFormat::new(
            ImageChannelOrder::R,
            ImageChannelDataType::HalfFloat,
        ));
        let formats =
            AnyFormat::all().filter(|&it| codes.contains(&it.codes()) && Some(it) != broken);
        Ok(known.get_or_init(|| formats.collect()))
    }
}
