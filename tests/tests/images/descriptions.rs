//! The rules of OpenCL's image descriptor.

use std::fmt::Debug;

use typecl::image::*;
use typecl::ocl::builders::{ImageDescriptor, ImageFormat};
use typecl::ocl::enums::{ImageChannelDataType, ImageChannelOrder, MemObjectType};
use typecl::{Error, Rect, ocl};
use typecl_tests::device;

#[track_caller]
fn message(result: typecl::Result<impl Debug>) -> String {
    result.unwrap_err().to_string()
}

#[test]
fn pitches_hold_whole_pixels_and_rows() -> typecl::Result<()> {
    let volume = Description::<Rgba<u16>, 3>::new([5, 3, 2])?;
    let lines = Description::<R<f32>, 2, Layered>::new([5, 3])?.with_row_pitch(24)?;
    let messages = [
        message(volume.with_row_pitch(32)),
        message(volume.with_row_pitch(44)),
        message(volume.with_row_pitch(48)?.with_slice_pitch(120)),
        message(volume.with_slice_pitch(130)),
        message(volume.with_slice_pitch(160)?.with_row_pitch(48)),
        message(lines.with_slice_pitch(20)),
        message(Description::<R<u8>, 2>::new([5, 3])?.with_slice_pitch(15)),
        message(DeviceImage::zeros(&device(), lines)),
        message(Description::<R<u8>, 3, Layered>::new([5, 3, 0])),
    ];
    let expected = [
        "the row pitch of 32 bytes is under the 40 bytes that a row takes",
        "the row pitch of 44 bytes is not a multiple of the pixel size of 8 bytes",
        "the slice pitch of 120 bytes is under the 144 bytes that a slice takes",
        "the slice pitch of 130 bytes is not a multiple of the row pitch of 40 bytes",
        "the slice pitch of 160 bytes is not a multiple of the row pitch of 48 bytes",
        "the slice pitch of 20 bytes is under the 24 bytes that a slice takes",
        "a 2-D image has no slice pitch, but the description gives one",
        "a row pitch describes the host's data, so it must be 0 for an image made without any",
        "an image's array size must be at least 1, but it is 0",
    ];
    assert_eq!(messages, expected);
    assert_eq!(lines.with_slice_pitch(24)?.slice_pitch(), 24);
    assert_eq!(lines.with_row_pitch(24)?.row_pitch(), 24);
    Ok(())
}

#[test]
fn huge_pitches_are_refused() -> typecl::Result<()> {
    let volume = Description::<R<u8>, 3>::new([1, 3, 2])?.with_row_pitch(usize::MAX)?;
    let result = DeviceImage::from_pixels(&device(), volume, &[0; 6]);
    assert!(matches!(result, Err(Error::Region(_))));
    Ok(())
}

#[test]
fn each_extent_has_the_limit_of_its_kind() {
    fn check<const N: usize, K: Kind<N>>(limits: [(&str, usize); N])
    where
        [usize; N]: typecl::ToDims<N>,
    {
        for (axis, (name, most)) in limits.into_iter().enumerate() {
            let make = |extent| {
                let shape: [usize; N] =
                    std::array::from_fn(|it| if it == axis { extent } else { 1 });
                DeviceImage::<R<u8>, N, K>::zeros(&device(), shape)
            };
            let error = make(most + 1).unwrap_err();
            let Error::Image(ImageError::TooLarge { field, limit, .. }) = error else {
                panic!("{error}");
            };
            assert_eq!((field, limit), (name, most));
            assert!(error.to_string().contains(&format!("limit of {most}")));
            if most <= 1 << 20 {
                make(most).unwrap();
            }
        }
    }

    let limits = device().limits().images.clone().unwrap();
    let (width, height) = (("width", limits.plane[0]), ("height", limits.plane[1]));
    let layers = ("array size", limits.layers);
    check::<1, Plain>([width]);
    check::<1, Buffered>([("width", limits.buffer_width)]);
    check::<2, Plain>([width, height]);
    check::<2, Layered>([width, layers]);
    check::<3, Layered>([width, height, layers]);
    let [x, y, z] = limits.volume;
    check::<3, Plain>([("width", x), ("height", y), ("depth", z)]);
    let all = DeviceImage::<Rgba<f32>, 3, Layered>::zeros(&device(), [width.1, height.1, layers.1]);
    assert!(matches!(all, Err(Error::AllocationTooLarge { .. })));
}

#[test]
fn an_unsupported_format_lists_the_supported_ones() {
    let message = message(DeviceImage::<Bgra<f32>, 2>::zeros(&device(), [1, 1]));
    assert!(
        message.contains("has no 2-D image of format Bgra<f32>; it has ["),
        "{message}"
    );
    assert!(
        message.contains(" Rgba<Unorm8>, ") && message.contains("Bgra<Unorm8>"),
        "{message}"
    );
}

#[test]
fn host_data_has_the_image_s_length() -> typecl::Result<()> {
    let mut image = DeviceImage::<R<u8>, 2>::from_pixels(&device(), [2, 2], &[1; 4])?;
    let mismatch = Err(Error::LengthMismatch {
        expected: 4,
        found: 3,
    });
    assert_eq!(image.write(&[0; 3]), mismatch);
    assert_eq!(image.read(&mut [0; 3]), mismatch);
    let pitched = image.write_rect(Rect::new([1, 1])?.with_dst_pitch(2), &[0]);
    assert!(message(pitched).starts_with("the destination is an image"));
    assert_eq!(image.to_vec()?, [1; 4]);
    Ok(())
}

#[test]
fn descriptions_convert_to_and_from_ocl() -> Result<(), Box<dyn std::error::Error>> {
    type Layers = Description<Rgba<Unorm8>, 3, Layered>;
    let description = Layers::new([5, 4, 3])?
        .with_row_pitch(24)?
        .with_slice_pitch(120)?;
    let (it, format) = description.to_ocl();
    assert_eq!(it.image_type, MemObjectType::Image2dArray);
    assert_eq!(
        [
            it.image_width,
            it.image_height,
            it.image_depth,
            it.image_array_size
        ],
        [5, 4, 1, 3]
    );
    assert_eq!([it.image_row_pitch, it.image_slice_pitch], [24, 120]);
    assert_eq!(
        [it.to_raw().num_mip_levels, it.to_raw().num_samples],
        [0, 0]
    );
    assert_eq!(format.channel_order, ImageChannelOrder::Rgba);
    assert_eq!(format.channel_data_type, ImageChannelDataType::UnormInt8);
    assert_eq!(Layers::from_ocl(&it, &format)?, description);

    let grey = ImageFormat::new(ImageChannelOrder::R, ImageChannelDataType::Float);
    assert_eq!(
        message(Layers::from_ocl(&it, &grey)),
        "the description's format is R<f32>, but the type's is Rgba<Unorm8>"
    );
    assert_eq!(
        message(Description::<Rgba<Unorm8>, 3>::from_ocl(&it, &format)),
        r#"the description's kind is "2-D image array", but the type's is "3-D image""#
    );
    let device = device();
    let buffer = ocl::Buffer::<u8>::builder()
        .queue(device.ocl_queue()?.clone())
        .len(64)
        .build()?;
    let buffer = Some(buffer.as_core().clone());
    assert_eq!(
        message(Layers::from_ocl(
            &ImageDescriptor::new(it.image_type, 1, 1, 0, 1, 0, 0, buffer),
            &format
        )),
        "a 2-D image array has no buffer, but the description gives one"
    );
    Ok(())
}
