//! Sizes near the ends of `usize`: each is refused at once, or else right. Tests have overflow
//! checks, so arithmetic that would wrap fails here.

use typecl::image::{Description, DeviceImage, Layered, R};
use typecl::prelude::*;
use typecl::{Error, Result};
use typecl_tests::device;

use crate::kernels::{add, stamp};

const HALF: usize = isize::MAX as usize;
/// Some wrap to a small number when they are added to one, or counted in bytes.
const HUGE: [usize; 8] = [
    1 << 40,
    (1 << 62) + 1,
    HALF - 1,
    HALF,
    HALF + 1,
    HALF + 2,
    usize::MAX - 1,
    usize::MAX,
];

/// Each expression gives an error, and not the driver's.
macro_rules! refused {
    ($huge:expr; $($call:expr;)*) => {$(
        #[allow(clippy::redundant_closure_call)]
        match (|| -> Result<()> { $call.map(drop) })() {
            Ok(()) => panic!("{} took {:?}", stringify!($call), $huge),
            Err(error @ Error::Driver { .. }) => panic!("{}: {error}", stringify!($call)),
            Err(_) => {}
        }
    )*};
}

#[test]
fn no_memory_of_a_huge_size_is_made() {
    let device = device();
    for n in HUGE {
        refused! { n;
            device.zeros::<u32, 1>(n);
            device.zeros::<Option<u32>, 2>([2, n]);
            device.pinned::<u32>(n);
            device.zeros::<u32, 1>(4)?.reshape([n, 4]);
            Array::filled([n, n], 0u32);
            Array::from_vec([4, n], vec![0u32; 4]);
            DeviceImage::<R<u32>, 1>::zeros(&device, n);
            DeviceImage::<R<u32>, 2, Layered>::zeros(&device, [1, n]);
            DeviceImage::<R<u32>, 3>::zeros(&device, [1, n, 1]);
            DeviceImage::<R<u32>, 2>::from_pixels(&device, Description::new([1, 2])?.with_row_pitch(n & !3)?, &[0; 2]);
            DeviceImage::<R<u32>, 3>::from_pixels(&device, Description::new([1, 1, 3])?.with_slice_pitch(n & !3)?, &[0; 3]);
        }
    }
    for n in &HUGE[1..] {
        refused! { n;
            Array::filled(*n, 0u8);
            typecl::image::Image::<R<u32>, 1>::zeros(*n);
        }
    }
}

#[test]
fn no_part_at_a_huge_place_is_reached() -> Result<()> {
    let (device, data) = (device(), Vec::from_iter(0..8u32));
    let cube = || device.upload(&data)?.reshape([2, 2, 2]);
    let (mut buffer, other, mut out) = (cube()?, cube()?, [9; 8]);
    let mut image = DeviceImage::<R<u32>, 3>::from_pixels(&device, [2, 2, 2], &data)?;
    for n in HUGE {
        refused! { n;
            buffer.read_at(n, &mut out[..2]);
            buffer.write_at(n, &out[..2]);
            buffer.copy_at(n, &other, ..2);
            buffer.copy_at(0, &other, n..=n);
            buffer.copy_within(..2, n);
            buffer.fill_range(..=n, 9);
            buffer.view(n..);
            buffer.view_mut(1..=n);
        }
        let (whole, small) = (Rect::new([2, 2, 2])?, Rect::new([1, 1, 1])?);
        let mut rects = vec![
            Ok(whole.with_src_pitches(n, n)),
            Ok(whole.with_dst_pitches(2, n & !1)),
            Ok(whole.with_dst_pitches(n, 0)),
        ];
        for at in [[n, 1, 1], [1, n, 1], [1, 1, n], [n; 3]] {
            rects.extend([
                Rect::new(at),
                small.with_src_origin(at),
                small.with_dst_origin(at),
            ]);
            refused! { at;
                buffer.fill_rect(at, [1; 3], 9);
                buffer.fill_rect([1; 3], at, 9);
                image.fill_rect(at, [1; 3], 9);
                image.map_mut([1; 3], at, |_| ());
            }
        }
        for rect in rects.into_iter().flatten() {
            refused! { rect;
                buffer.read_rect(rect, &mut out);
                buffer.write_rect(rect, &out);
                buffer.copy_rect(rect, &other);
                buffer.copy_rect_within(rect);
                image.read_rect(rect, &mut out);
                image.write_rect(rect, &out);
                image.copy_from_buffer(rect, &other);
                image.copy_to_buffer(rect, &mut buffer);
            }
        }
    }
    assert_eq!((buffer.to_vec()?, image.to_vec()?), (data.clone(), data));
    assert_eq!(out, [9; 8]);
    Ok(())
}

#[test]
fn a_launch_at_a_huge_place_is_refused_or_panics_and_the_next_one_works() -> Result<()> {
    let device = device();
    let (mut line, mut cube) = (device.zeros(4)?, device.zeros([1, 1, 1])?);
    for n in HUGE {
        refused! { n;
            add::launch(&device, Grid::new(4)?.with_group(n)?, 1, &mut line);
            add::launch(&device, Grid::new(4)?.with_offset(n)?, 1, &mut line).and(line.to_vec());
            stamp::launch(&device, [n, n, 1], &mut cube);
            stamp::launch(&device, Grid::new([1; 3])?.with_group([n, 1, 1])?, &mut cube);
        }
        line.fill(0)?;
    }
    stamp::launch(
        &device,
        Grid::new([1, HALF, 1])?.with_group([1; 3])?,
        &mut cube,
    )?;
    assert!(matches!(cube.to_vec(), Err(Error::Panic(_))));
    add::launch(&device, 4, 1, &mut line)?;
    assert_eq!(line.to_vec()?, [1; 4]);
    device.finish()
}

#[test]
fn a_huge_extent_beside_an_empty_one_or_of_empty_elements_costs_nothing() -> Result<()> {
    let device = device();
    let mut flat = device.zeros([HALF, 0, 1])?;
    stamp::launch(&device, [1, 0, HALF], &mut flat)?;
    flat.fill_rect([0; 3], [HALF, 0, 1], 7)?;
    flat.read_rect(Rect::new([HALF, 0, 1])?, &mut [])?;
    assert_eq!((flat.to_vec()?, flat.view(1..)?.len()), (vec![], 0));

    let mut units = device.zeros::<[u32; 0], 2>([2, HALF / 2])?;
    units.fill([])?;
    units.copy_rect_within(Rect::new([1, HALF / 2])?.with_dst_origin([1, 0])?)?;
    assert_eq!(units.to_vec()?.len(), HALF - 1);
    assert_eq!(device.pinned::<[u32; 0]>(usize::MAX)?.len(), usize::MAX);
    Ok(())
}
