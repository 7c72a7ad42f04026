//! The files of pictures.

use std::io::Cursor;
use std::path::Path;

use anyhow::{Context, ensure};
use image::{DynamicImage, ImageDecoder, ImageFormat, ImageReader};
use zune_jpeg::JpegDecoder;
use zune_jpeg::errors::DecodeErrors;
use zune_jpeg::zune_core::options::DecoderOptions;

/// Reads a picture the right way up, whatever its colour type and its name are.
pub fn open(path: &Path) -> anyhow::Result<DynamicImage> {
    decode(path).with_context(|| format!("cannot read {} as a PNG or JPEG picture", path.display()))
}

/// Refuses a name that says no format, before any work is done.
pub fn check_name(path: &Path) -> anyhow::Result<()> {
    ensure!(
        ImageFormat::from_path(path).is_ok_and(|format| format.writing_enabled()),
        "cannot write {}: the name must end in .png, .jpg or .jpeg",
        path.display()
    );
    Ok(())
}

fn decode(path: &Path) -> anyhow::Result<DynamicImage> {
    let file = std::fs::read(path)?;
    let mut decoder = ImageReader::new(Cursor::new(&file))
        .with_guessed_format()?
        .into_decoder()?;
    // A few bytes of header can ask for more memory than there is.
    image::Limits::default().reserve(decoder.total_bytes())?;
    ensure!(!is_cut_jpeg(&file), "the file ends before the picture does");
    let orientation = decoder.orientation()?;
    let mut picture = DynamicImage::from_decoder(decoder)?;
    picture.apply_orientation(orientation);
    Ok(picture)
}

/// `image` runs this decoder leniently, and so silently paints what is missing grey.
fn is_cut_jpeg(file: &[u8]) -> bool {
    let strict = DecoderOptions::default()
        .set_strict_mode(true)
        .set_max_width(usize::MAX)
        .set_max_height(usize::MAX);
    let result = JpegDecoder::new_with_options(Cursor::new(file), strict).decode();
    matches!(result, Err(DecodeErrors::ExhaustedData))
}
