use std::fmt::Debug;

use typecl::prelude::*;
use typecl::{Element, Error, Result};
use typecl_tests::device;

/// Takes two values through every kind of transfer.
fn round_trip<T: Element + Copy + PartialEq + Debug>(zero: T, a: T, b: T) -> Result<()> {
    let device = device();
    // The last is long enough for the device to double a pattern several times.
    for len in [0, 1, 7, 300_007 / size_of::<T>().max(1)] {
        let data: Vec<T> = (0..len).map(|index| [a, b, zero][index % 3]).collect();
        let mut buffer = device.upload(&data)?;
        assert_eq!((buffer.len(), buffer.is_empty()), (len, len == 0));
        assert!(buffer.to_vec()? == data, "upload of {len}");

        buffer.fill(b)?;
        let mut out = vec![a; len];
        buffer.read(&mut out)?;
        assert!(out == vec![b; len], "fill of {len} with {b:?}");

        buffer.write(&data)?;
        assert!(buffer.to_vec()? == data, "write of {len}");
        drop(buffer);
        assert!(
            device.zeros::<T, 1>(len)?.to_vec()? == vec![zero; len],
            "{len} zeros"
        );
    }
    Ok(())
}

#[test]
fn numbers_round_trip() -> Result<()> {
    round_trip(0, 1, u8::MAX)?;
    round_trip(0, -2, i16::MIN)?;
    round_trip(0, 3, 0x0102_0304_0102_0304u64)?;
    round_trip(0.0, f32::MIN_POSITIVE / 2.0, f32::NEG_INFINITY)?;
    round_trip(0.0, -1.5, std::f64::consts::PI)
}

#[test]
fn elements_of_any_size_round_trip() -> Result<()> {
    round_trip([0u8; 3], [1, 2, 3], [4, 5, 6])?;
    round_trip([0.0f32; 3], [1.0; 3], [1.0, 2.0, 3.0])?;
    round_trip(
        [0u32; 32],
        [1; 32],
        std::array::from_fn(|index| index as u32),
    )?;
    round_trip(
        [0u32; 64],
        [1; 64],
        std::array::from_fn(|index| index as u32),
    )?;
    round_trip(
        [0u8; 70_001],
        [1; 70_001],
        std::array::from_fn(|index| (index % 251) as u8),
    )?;
    round_trip([0u32; 0], [], [])?;
    round_trip((), (), ())
}

#[test]
fn elements_that_are_packed_round_trip() -> Result<()> {
    round_trip(false, false, true)?;
    round_trip('\0', 'a', '🦀')?;
    round_trip((0u8, 0i64, 0u16), (1, -2, 3), (4, 5, 6))?;
    round_trip(None, Some((0i8, false)), Some((-1, true)))
}

#[test]
fn reshaping_keeps_the_elements_in_order() -> Result<()> {
    let data: Vec<u16> = (0..24).collect();
    let volume: Buffer<u16, 3> = device().upload(&data)?.reshape([2, 3, 4])?;
    assert_eq!((volume.shape(), volume.len()), ([2, 3, 4], 24));
    assert_eq!(volume.to_vec()?, data);
    let mismatch = volume.reshape([5, 5]).unwrap_err();
    assert_eq!(
        mismatch,
        Error::LengthMismatch {
            expected: 24,
            found: 25
        }
    );
    Ok(())
}

#[test]
fn a_slice_of_the_wrong_length_is_refused_and_nothing_changes() -> Result<()> {
    let mut buffer = device().upload(&[1, 2, 3])?;
    for found in [0, 2, 4] {
        let mut slice = vec![9; found];
        let mismatch = Err(Error::LengthMismatch { expected: 3, found });
        assert_eq!(buffer.write(&slice), mismatch);
        assert_eq!(buffer.read(&mut slice), mismatch);
        assert_eq!(slice, vec![9; found]);
    }
    assert_eq!(buffer.to_vec()?, [1, 2, 3]);
    Ok(())
}
