//! Saving a result with the channels and the depth of the picture that it was made from.

use std::path::Path;

use anyhow::Context;
use image::{ColorType, DynamicImage, ImageBuffer, ImageFormat, LumaA};
use typecl::image::{DeviceImage, Rgba, Unorm16};

/// A JPEG file has 8 bits and no alpha, whatever `color` has.
pub fn save(
    result: &DeviceImage<Rgba<Unorm16>, 2>,
    color: ColorType,
    path: &Path,
) -> anyhow::Result<()> {
    let rgba = result.to_image()?.into_picture()?;
    let picture = match color.has_color() {
        true => DynamicImage::from(rgba),
        false => DynamicImage::from(ImageBuffer::from_fn(rgba.width(), rgba.height(), |x, y| {
            LumaA([rgba[(x, y)][0], rgba[(x, y)][3]])
        })),
    };
    let is_jpeg = ImageFormat::from_path(path)? == ImageFormat::Jpeg;
    let picture: DynamicImage = match color {
        _ if is_jpeg && color.has_color() => picture.into_rgb8().into(),
        _ if is_jpeg => picture.into_luma8().into(),
        ColorType::L8 => picture.into_luma8().into(),
        ColorType::La8 => picture.into_luma_alpha8().into(),
        ColorType::Rgb8 => picture.into_rgb8().into(),
        ColorType::Rgba8 => picture.into_rgba8().into(),
        ColorType::L16 => picture.into_luma16().into(),
        ColorType::Rgb16 => picture.into_rgb16().into(),
        _ => picture,
    };
    picture
        .save(path)
        .with_context(|| format!("cannot write {}", path.display()))?;
    println!("wrote {}", path.display());
    Ok(())
}
