//! Large transfers, mapping and pinned memory.

use typecl::image::{DeviceImage, Layered, R};
use typecl::prelude::*;
use typecl::{Error, Result};
use typecl_tests::{Child, device};

use crate::kernels::{add, gather};

/// Runs `test` with staging on, which is otherwise only for discrete GPUs.
pub fn staged(test: impl FnOnce() -> Result<()>) {
    Child::new(|| test().unwrap())
        .env("TYPECL_STAGING", "on")
        .run();
}

fn random(len: usize) -> Vec<u32> {
    let mut random = fastrand::Rng::with_seed(len as u64);
    Vec::from_iter((0..len).map(|_| random.u32(..)))
}

#[test]
fn staged_transfers_of_awkward_sizes_and_offsets_are_exact() {
    staged(|| {
        for len in [1, 4099, (128 << 10) + 1, 300_007, 1_000_003, (9 << 20) + 7] {
            let mut model = random(len);
            let mut buffer = device().upload(&model)?;
            assert!(buffer.to_vec()? == model, "{len}");

            let (offset, mut part) = (len / 7, random(len / 2));
            buffer.write_at(offset, &part)?;
            model[offset..][..part.len()].copy_from_slice(&part);
            // The slice is free again, though the device may not have it yet.
            part.fill(0);
            buffer.read_at(len / 3, &mut part)?;
            assert!(part == model[len / 3..][..part.len()], "{len}");
            assert!(buffer.to_vec()? == model, "{len}");
        }
        Ok(())
    });
}

#[test]
fn staged_rects_move_their_region_only() {
    staged(|| {
        // The pieces are parts of rows, then rows, then slices.
        for region in [[300_001, 2, 2], [1001, 603, 2], [31, 33, 1201], [5, 4, 3]] {
            let [shape, host] = [2, 3].map(|margin| region.map(|extent| extent + margin));
            let (mut model, data) = (
                random(shape.iter().product()),
                random(host.iter().product()),
            );
            let mut buffer = device().upload(&model)?.reshape(shape)?;
            let rect = Rect::new(region)?.with_src_origin([2; 3])?;
            let rect = (rect.with_dst_origin([1; 3])?).with_src_pitches(host[0], host[0] * host[1]);
            let (mut out, mut expected) = (vec![0; data.len()], vec![0; data.len()]);
            for (y, z) in (0..region[1]).flat_map(|y| (0..region[2]).map(move |z| (y, z))) {
                let row = |[width, height, _]: [usize; 3], at: usize| {
                    let start = at + (y + at + (z + at) * height) * width;
                    start..start + region[0]
                };
                model[row(shape, 1)].copy_from_slice(&data[row(host, 2)]);
                expected[row(host, 2)].copy_from_slice(&data[row(host, 2)]);
            }
            buffer.write_rect(rect, &data)?;
            buffer.read_rect(rect.reversed(), &mut out)?;
            assert!(buffer.to_vec()? == model && out == expected, "{region:?}");
        }
        Ok(())
    });
}

#[test]
fn staged_images_are_exact() {
    staged(|| {
        let (device, pixels) = (device(), random(1201 * 1001));
        let plane = DeviceImage::<R<u32>, 2>::from_pixels(&device, [1201, 1001], &pixels)?;
        let volume = DeviceImage::<R<u32>, 3>::from_pixels(&device, [1201, 13, 77], &pixels)?;
        let lines = DeviceImage::<R<u32>, 2, Layered>::from_pixels(&device, [1201, 1001], &pixels)?;
        assert!(plane.to_vec()? == pixels && volume.to_vec()? == pixels);
        assert!(lines.to_vec()? == pixels);
        // A single row is a single piece, so a mistake that both directions make shows here.
        let (mut row, one) = (vec![0; 1201], Rect::new([1201, 1])?);
        lines.read_rect(one.with_src_origin([0, 900])?, &mut row)?;
        assert!(row == pixels[900 * 1201..][..1201]);
        Ok(())
    });
}

#[test]
fn a_map_sees_launches_and_launches_see_its_changes() -> Result<()> {
    let device = device();
    let mut data = device.upload(&[1, 2, 3, 4])?;
    add::launch(&device, 4, 10, &mut data)?;
    assert_eq!(data.map(|all| all.iter().sum::<u32>())?, 50);
    data.map_mut(|all| all.reverse())?;
    add::launch(&device, 4, 10, &mut data)?;
    assert_eq!(data.to_vec()?, [24, 23, 22, 21]);

    let mut packed = device.upload(&[Some(1u8), None])?;
    packed.map_mut(|all| all.swap(0, 1))?;
    assert_eq!(packed.map(<[_]>::to_vec)?, [None, Some(1)]);
    assert_eq!(device.zeros::<u8, 1>(0)?.map(<[_]>::len)?, 0);

    let mut out = device.zeros(4)?;
    gather::launch(&device, 4, &data, &data, &mut out)?;
    assert!(matches!(out.map(|_| ()), Err(Error::Panic(_))));
    Ok(())
}

#[test]
fn pinned_memory_refuses_packed_types_and_other_lengths() -> Result<()> {
    let device = device();
    let element = "bool";
    assert_eq!(
        device.pinned::<bool>(1).unwrap_err(),
        Error::NotPlain { element }
    );
    let too_large = device.pinned::<u64>(usize::MAX).unwrap_err();
    assert!(matches!(too_large, Error::AllocationTooLarge { .. }));

    let (mut pinned, mut buffer) = (device.pinned::<u8>(3)?, device.zeros(2)?);
    let (expected, found) = (2, 3);
    let mismatch = Err(Error::LengthMismatch { expected, found });
    assert_eq!(buffer.write_pinned(&pinned), mismatch);
    assert_eq!(buffer.read_pinned(&mut pinned), mismatch);

    let (mut pinned, mut buffer) = (device.pinned::<u8>(0)?, device.zeros(0)?);
    buffer.write_pinned(&pinned)?;
    buffer.read_pinned(&mut pinned)?;
    assert!(pinned.as_slice()?.is_empty());
    Ok(())
}

#[test]
fn a_staging_setting_that_makes_no_sense_is_named() {
    let mut child = Child::new(|| {
        let error = device().upload(&[1u8]).unwrap_err().to_string();
        assert!(
            error.contains("TYPECL_STAGING") && error.contains("`on` or `off`"),
            "{error}"
        );
    });
    child.env("TYPECL_STAGING", "no").run();
}
