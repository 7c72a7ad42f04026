//! Reading a picture.

use std::io::Cursor;
use std::path::Path;

use anyhow::ensure;
use image::{DynamicImage, ImageDecoder, ImageReader, RgbaImage};
use zune_jpeg::JpegDecoder;
use zune_jpeg::errors::DecodeErrors;
use zune_jpeg::zune_core::options::DecoderOptions;

/// Reads a picture the right way up, whatever its colour type and its name are.
pub fn open(path: &Path) -> anyhow::Result<RgbaImage> {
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
    Ok(picture.into_rgba8())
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
