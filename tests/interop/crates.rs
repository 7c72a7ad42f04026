use image::{DynamicImage, ImageBuffer, Luma, Rgb, RgbImage};
use ndarray::{Array2, Array3, s};
use typecl::Array;
use typecl::image::*;
use typecl_tests::device;

#[test]
fn pictures_go_to_a_device_and_back() -> typecl::Result<()> {
    let picture = DynamicImage::from(RgbImage::from_fn(3, 2, |x, y| Rgb([x as u8, y as u8, 7])));
    let image = Image::<Rgba<Unorm8>, 2>::from_picture(&picture)?;
    assert_eq!((image.shape(), image.pixels()[5]), ([3, 2], [2, 1, 7, 255]));
    let back = DeviceImage::from_image(&device(), &image)?.to_image()?;
    assert_eq!(back.into_picture()?, picture.to_rgba8());

    let deep = ImageBuffer::from_fn(2, 3, |x, y| Luma([(1000 * x + y) as u16]));
    let image = Image::<R<Unorm16>, 2>::from_picture(&deep.clone().into())?;
    assert_eq!(image.pixels(), [0, 1000, 1, 1001, 2, 1002]);
    assert_eq!(image.into_picture()?, deep);
    assert!(Image::<R<f32>, 2>::from_picture(&DynamicImage::new_luma8(0, 4)).is_err());
    Ok(())
}

#[test]
fn ndarrays_of_any_strides_have_their_axes_reversed() -> typecl::Result<()> {
    let whole = Array3::from_shape_fn((4, 3, 5), |(z, y, x)| 100 * z + 10 * y + x);
    let one_row = whole.slice(s![..1, ..1, ..]);
    let views = [
        whole.view(),
        whole.t(),
        whole.slice(s![..;-1, 1.., ..;2]),
        whole.slice(s![.., ..0, ..]),
        one_row.broadcast((2, 3, 5)).unwrap(),
    ];
    for view in views {
        let (buffer, array) = (device().upload_ndarray(&view)?, Array::from_ndarray(&view)?);
        let (depth, height, width) = view.dim();
        assert_eq!([buffer.shape(), array.shape()], [[width, height, depth]; 2]);
        assert!(
            view.indexed_iter()
                .all(|((z, y, x), &value)| array[[x, y, z]] == value)
        );
        assert_eq!(buffer.to_ndarray()?, view);
        assert_eq!(array.into_ndarray(), view);
    }
    assert_eq!(
        device().upload_ndarray(&Array2::<f32>::eye(2))?.to_vec()?,
        [1.0, 0.0, 0.0, 1.0]
    );
    Ok(())
}
