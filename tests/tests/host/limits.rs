use typecl::prelude::*;
use typecl::{DeviceKind, Error, Result};
use typecl_tests::device;

use crate::kernels::{add, stamp};

#[test]
fn an_oversized_buffer_is_an_error_that_names_the_limit() -> Result<()> {
    let device = device();
    let limit = device.limits().allocation_bytes;
    // The size of the second wraps to 16 bytes in 64 bits.
    for len in [limit / 4 + 1, (1 << 62) + 4] {
        let error = device.zeros::<f32, 1>(len).unwrap_err();
        let bytes = u128::from(len) * 4;
        assert_eq!(
            error,
            Error::AllocationTooLarge {
                bytes,
                limit,
                device: device.name()
            }
        );
        assert!(
            error
                .to_string()
                .contains(&format!("limit of {limit} bytes"))
        );
    }
    let overflow = device.zeros::<u8, 2>([1u64 << 40; 2]);
    assert!(matches!(overflow, Err(Error::ExtentsOverflow { .. })));
    assert_eq!(device.zeros::<u8, 1>(2)?.to_vec()?, [0, 0]);
    Ok(())
}

#[test]
fn an_impossible_group_is_an_error_that_names_the_limit() -> Result<()> {
    let device = device();
    let most = device.limits().group_size;
    let mut data = device.zeros(3)?;
    let mut launch = |group| add::launch(&device, Grid::new(3)?.with_group(group)?, 1, &mut data);
    for group in [isize::MAX as usize, most + 1] {
        let error = launch(group).unwrap_err();
        let Error::GroupTooLarge { size, limit, .. } = error else {
            panic!("{error}")
        };
        assert!(size == group && limit <= most);
        assert!(
            error
                .to_string()
                .contains(&format!("{}'s limit of {limit}", device.name()))
        );
        launch(limit)?;
    }
    assert_eq!(data.to_vec()?, [2; 3]);

    let [x, y, z] = device.limits().group_extents;
    let mut out = device.zeros([1, 1, 1])?;
    for group in [[x, y, 2], [1, 1, z + 1]] {
        let result = stamp::launch(&device, Grid::new([1, 1, 1])?.with_group(group)?, &mut out);
        assert!(
            matches!(result, Err(Error::GroupTooLarge { .. })),
            "{result:?}"
        );
    }
    Ok(())
}

#[test]
fn oversized_arguments_are_an_error_that_names_the_limit() -> Result<()> {
    #[kernel]
    fn look_up(id: Id<1>, table: [u64; 4200], out: &mut [u64]) {
        out[id.x()] = table[id.x()];
    }

    let device = device();
    let error = look_up::launch(&device, 1, [1; 4200], &mut device.zeros(1)?).unwrap_err();
    let Error::ArgumentsTooLarge { bytes, limit, .. } = error else {
        panic!("{error}")
    };
    assert!(bytes >= 8 * 4200);
    assert_eq!(limit, device.limits().argument_bytes);
    Ok(())
}

#[kernel]
fn scratch<const LEN: usize>(id: Id<1>, data: &mut [u32]) {
    let mut counts = [0u32; LEN];
    for step in 0..100 {
        counts[data[id.x()] as usize * step % LEN] += 1;
    }
    data[id.x()] = counts[0] + counts[id.x()];
}

#[test]
fn large_private_arrays_get_a_small_group_or_an_error() -> Result<()> {
    const LEN: usize = 4 * 1024;
    let device = device();
    let mut expected: Vec<u32> = (0..4096).collect();
    let mut data = device.upload(&expected)?;
    scratch::launch::<LEN>(&device, 4096, &mut data)?;
    scratch::on_host::<LEN>(4096, &mut expected);
    assert_eq!(data.to_vec()?, expected);

    let result = scratch::launch::<LEN>(&device, Grid::new(4096)?.with_group(256)?, &mut data);
    if device.kind() == DeviceKind::Cpu {
        let Err(Error::PrivateMemoryTooLarge {
            bytes,
            items,
            limit,
            ..
        }) = result
        else {
            panic!("{result:?}")
        };
        assert!(bytes >= 4 * LEN);
        assert_eq!((items, limit), (256, device.limits().private_bytes));
    } else {
        result?;
    }

    let too_large = scratch::launch::<{ 4 << 20 }>(&device, 1, &mut data);
    assert!(
        matches!(
            too_large,
            Err(Error::PrivateMemoryTooLarge { items: 1, .. })
        ),
        "{too_large:?}"
    );
    device.finish()
}
