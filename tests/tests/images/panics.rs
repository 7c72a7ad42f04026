//! A panic follows the data through copies, and only a whole write or fill clears it.

use std::fmt::Debug;

use typecl::Error;
use typecl::image::*;
use typecl::prelude::*;
use typecl_tests::device;

type Line = DeviceImage<R<u32>, 1>;

#[kernel]
fn gather(id: Id<1>, indices: &[usize], table: &[u32], out: &mut [u32]) {
    out[id.x()] = table[indices[id.x()]];
}

/// Four elements from a launch that panics if `index` is not 0. Nothing has looked at it yet.
pub fn gathered(index: usize) -> typecl::Result<Buffer<u32>> {
    let (device, mut out) = (device(), device().zeros(4)?);
    gather::launch(
        &device,
        4,
        &device.upload(&[index; 4])?,
        &device.upload(&[7])?,
        &mut out,
    )?;
    Ok(out)
}

#[track_caller]
pub fn assert_carries_panic(result: typecl::Result<impl Debug>) {
    match result {
        Err(Error::Panic(panic)) => assert!(panic.to_string().contains("`gather`"), "{panic}"),
        other => panic!("{other:?}"),
    }
}

#[test]
fn parts_of_a_buffer_keep_its_panic() -> typecl::Result<()> {
    let (mut buffer, sound) = (gathered(9)?, gathered(0)?);
    buffer.write_at(1, &[1, 2, 3])?;
    buffer.fill_range(..3, 0)?;
    buffer.copy_at(0, &sound, ..2)?;
    buffer.copy_within(..2, 2)?;
    assert_carries_panic(buffer.read_at(0, &mut [0]));
    assert_carries_panic(buffer.read_rect(Rect::new(1)?, &mut [0]));
    buffer.copy_at(0, &sound, ..)?;
    assert_eq!(buffer.to_vec()?, [7; 4]);

    let (mut written, mut filled) = (gathered(9)?, gathered(9)?);
    written.write_rect(Rect::new(4)?, &[5; 4])?;
    filled.fill_range(.., 5)?;
    assert_eq!([written.to_vec()?, filled.to_vec()?], [[5; 4]; 2]);
    Ok(())
}

#[test]
fn copies_pass_a_panic_on_through_images() -> typecl::Result<()> {
    let (device, one) = (device(), Rect::new(1)?);
    let (mut first, mut second) = (Line::zeros(&device, 4)?, Line::zeros(&device, 4)?);
    let (mut middle, mut last) = (gathered(0)?, gathered(0)?);
    middle.copy_rect(one, &gathered(9)?)?;
    first.copy_from_buffer(one, &middle)?;
    second.copy_rect(one, &first)?;
    second.copy_to_buffer(one, &mut last)?;
    assert_carries_panic(last.to_vec());
    assert_carries_panic(second.map(0, 1, |_| ()));
    assert_carries_panic(second.map_mut(0, 4, |_| ()));

    first.fill_rect(0, 3, 1)?;
    first.write_rect(one, &[1])?;
    assert_carries_panic(first.to_vec());
    first.fill(2)?;
    second.copy_rect(Rect::new(4)?, &first)?;
    assert_eq!(second.to_vec()?, [2; 4]);
    device.finish()
}

#[test]
fn a_buffer_and_the_image_over_it_share_a_panic() -> typecl::Result<()> {
    let over =
        |buffer, width: usize| DeviceImage::<R<u32>, 1, Buffered>::over_buffer(buffer, width);
    let mut part = over(gathered(9)?, 3)?;
    assert_carries_panic(part.to_vec());
    part.fill(1)?;
    assert_carries_panic(part.into_buffer().to_vec());

    let mut whole = over(gathered(9)?, 4)?;
    whole.fill(1)?;
    let mut whole = over(whole.into_buffer(), 4)?;
    assert_eq!(whole.to_vec()?, [1; 4]);
    whole.copy_from_buffer(Rect::new(1)?, &gathered(9)?)?;
    assert_carries_panic(whole.into_buffer().to_vec());
    Ok(())
}
