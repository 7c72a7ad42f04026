//! Image parameters, and their reads and writes.

/// The message for a sampled position outside an image, on the host and on the device.
pub fn outside_image(shape: &[usize], position: &[f32]) -> String {
    format!("position out of bounds: the shape is {shape:?} but the position is {position:?}")
}
