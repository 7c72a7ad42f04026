use typecl::Error;
use typecl::image::{Buffered, DeviceImage, ImageError, Layered, R, Rgba, Unorm8};
use typecl::ocl::enums::{ImageChannelDataType, ImageChannelOrder, MemObjectType};
use typecl::ocl::{self, prm::Float4};
use typecl::prelude::*;
use typecl_tests::device;

use crate::launches::halve;

type Result<T = ()> = std::result::Result<T, Box<dyn std::error::Error>>;

/// An ocl program, with a context of its own.
fn program() -> Result<ocl::ProQue> {
    let device = device().to_ocl();
    let ocl::enums::DeviceInfoResult::Platform(platform) =
        device.info(ocl::enums::DeviceInfo::Platform)?
    else {
        panic!("a device has a platform")
    };
    let source = "kernel void grow(global uint *data) { data[get_global_id(0)] += 100; }";
    let mut builder = ocl::ProQue::builder();
    builder
        .platform(ocl::Platform::new(platform))
        .device(device);
    Ok(builder.src(source).dims(4).build()?)
}

fn read<T: ocl::OclPrm>(buffer: &ocl::Buffer<T>) -> Result<Vec<T>> {
    let mut out = vec![T::default(); buffer.len()];
    buffer.read(&mut out).enq()?;
    Ok(out)
}

#[test]
fn an_ocl_program_moves_one_kernel_to_rust() -> Result {
    let program = program()?;
    let theirs = program
        .buffer_builder()
        .copy_host_slice(&[2u32, 4, 6, 8])
        .build()?;
    let grow = program.kernel_builder("grow").arg(&theirs).build()?;
    let device = Device::from_ocl(program.queue())?;
    let mut ours = unsafe { Buffer::from_ocl(&device, &theirs)? };

    unsafe { grow.enq()? };
    halve::launch(&device, 4, &mut ours)?;
    unsafe { grow.enq()? };
    assert_eq!(read(&theirs)?, [151, 152, 153, 154]);
    drop((grow, theirs, program));
    assert_eq!(ours.to_vec()?, [151, 152, 153, 154]);
    Ok(())
}

#[test]
fn queues_of_one_context_are_one_device_and_other_contexts_are_refused() -> Result {
    let (own, program) = (device(), program()?);
    let second = ocl::Queue::new(program.context(), own.to_ocl(), None)?;
    let (a, b) = (
        Device::from_ocl(program.queue())?,
        Device::from_ocl(&second)?,
    );
    assert!(a == b && a != own && a.index() == own.index());
    assert_eq!(b.ocl_queue()?.as_ptr(), second.as_ptr());
    assert_eq!(Device::from_ocl(own.ocl_queue()?)?, own);

    let mut data = a.upload(&[6])?;
    halve::launch(&b, 1, &mut data)?;
    assert_eq!(data.to_vec()?, [3]);
    let error = halve::launch(&own, 1, &mut data).unwrap_err();
    assert!(error.to_string().contains("in ocl's context"), "{error}");
    let error = unsafe { Buffer::from_ocl(&own, &program.create_buffer::<u32>()?) }.unwrap_err();
    assert!(error.to_string().contains("Device::from_ocl"), "{error}");

    let unordered = Some(ocl::flags::QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
    let unordered = ocl::Queue::new(program.context(), own.to_ocl(), unordered)?;
    let error = Device::from_ocl(&unordered).unwrap_err();
    assert!(error.to_string().contains("out of order"), "{error}");
    Ok(())
}

#[test]
fn a_buffer_that_ocl_has_is_never_reused() -> Result {
    let device = device();
    let mut ours = device.upload(&[Vec4::new(1.0, 2.0, 3.0, 4.0); 37])?;
    let theirs = unsafe { ours.to_ocl::<Float4>()? };
    theirs.write(&[Float4::splat(9.0)][..]).enq()?;
    assert_eq!(ours.to_vec()?[0], Vec4::splat(9.0));
    drop(ours);
    device.zeros::<Vec4<f32>, 1>(37)?.to_vec()?;
    assert_eq!(read(&theirs)?[36], Float4::new(1.0, 2.0, 3.0, 4.0));
    Ok(())
}

#[test]
fn ocl_gets_no_panic_and_no_empty_buffer() -> Result {
    let mut odd = device().upload(&[1])?;
    halve::launch(&device(), 1, &mut odd)?;
    assert!(matches!(
        unsafe { odd.to_ocl::<u32>() },
        Err(Error::Panic(_))
    ));
    let empty = unsafe { device().zeros::<u32, 1>(0)?.to_ocl::<u32>() };
    assert!(matches!(empty, Err(Error::Unshareable { .. })));
    Ok(())
}

#[test]
fn images_pass_both_ways() -> Result {
    let device = device();
    let theirs = ocl::Image::<u8>::builder()
        .channel_order(ImageChannelOrder::Rgba)
        .channel_data_type(ImageChannelDataType::UnormInt8)
        .image_type(MemObjectType::Image2d)
        .dims([2, 1])
        .copy_host_slice(&[1, 2, 3, 4, 5, 6, 7, 8])
        .queue(device.ocl_queue()?.clone())
        .build()?;
    let mut ours = unsafe { DeviceImage::<Rgba<Unorm8>, 2>::from_ocl(&device, &theirs)? };
    ours.fill_rect([1, 0], [1, 1], Vec4::splat(1.0))?;
    let mut bytes = [0; 8];
    theirs.read(&mut bytes).enq()?;
    assert_eq!(bytes, [1, 2, 3, 4, 255, 255, 255, 255]);
    unsafe { ours.to_ocl::<u8>()? }.write(&[9; 8]).enq()?;
    assert_eq!(ours.to_vec()?, [[9; 4]; 2]);

    let format = unsafe { DeviceImage::<Rgba<u8>, 2>::from_ocl(&device, &theirs).map(drop) };
    let kind = unsafe { DeviceImage::<Rgba<Unorm8>, 3>::from_ocl(&device, &theirs).map(drop) };
    for (result, expected) in [(format, "format"), (kind, "kind")] {
        let Err(Error::Image(ImageError::Mismatch { field, .. })) = result else {
            panic!("{result:?}")
        };
        assert_eq!(field, expected);
    }
    Ok(())
}

#[test]
fn every_kind_of_image_comes_back_from_ocl() -> Result {
    fn round_trip<const N: usize, K: typecl::image::Kind<N>>(
        shape: impl typecl::ToDims<N>,
    ) -> Result {
        let (device, pixels) = (device(), Vec::from_iter(0..12));
        let mut first = DeviceImage::<R<u32>, N, K>::from_pixels(&device, &shape, &pixels)?;
        let theirs = unsafe { first.to_ocl::<u32>()? };
        let second = unsafe { DeviceImage::<R<u32>, N, K>::from_ocl(&device, &theirs)? };
        drop((first, theirs));
        assert_eq!(
            (second.dims(), second.to_vec()?),
            (shape.to_dims()?, pixels)
        );
        Ok(())
    }

    round_trip::<1, typecl::image::Plain>([12])?;
    round_trip::<2, typecl::image::Plain>([4, 3])?;
    round_trip::<3, typecl::image::Plain>([2, 3, 2])?;
    round_trip::<2, Layered>([4, 3])?;
    round_trip::<3, Layered>([2, 3, 2])?;
    round_trip::<1, Buffered>([12])
}
