//! Drivers have mistaken sizes whose bit 31 is set, so each test has one such, and one past 2^32.

use typecl::Result;
use typecl::image::{DeviceImage, R};
use typecl::prelude::*;
use typecl_tests::device;

use crate::kernels::along_a_line;
use crate::{HEIGHT, LEN, WIDTH, expect, mark};

const LENGTHS: [usize; 2] = [3 << 30, LEN];

fn marked(len: usize) -> Result<Buffer<u8>> {
    let mut data = device().zeros(len)?;
    along_a_line::launch(&device(), len, &mut data).map(|()| data)
}

#[test]
#[ignore = "it needs a large GPU"]
fn fills_reach_their_whole_range() -> Result<()> {
    fn fill<const N: usize>(bytes: usize) -> Result<()>
    where
        [u8; N]: Default,
    {
        let (len, value) = (
            bytes / N,
            std::array::from_fn::<u8, N, _>(|at| at as u8 + 1),
        );
        let mut data = device().zeros::<_, 1>(len)?;
        data.fill_range(7..len - 9, value)?;
        expect(&data, |at| match (7..len - 9).contains(&at) {
            true => value,
            false => [0; N],
        });
        Ok(())
    }
    for fill in [fill::<1>, fill::<4>, fill::<12>, fill::<16>] {
        LENGTHS.into_iter().try_for_each(fill)?;
    }
    Ok(())
}

#[test]
#[ignore = "it needs a large GPU"]
fn copies_reach_their_whole_range() -> Result<()> {
    for len in LENGTHS {
        let (source, mut copy) = (marked(len)?, device().zeros::<u8, 1>(len + 3)?);
        copy.copy_at(3, &source, ..)?;
        expect(&copy, |at| at.checked_sub(3).map_or(0, mark));
    }
    Ok(())
}

#[test]
#[ignore = "it needs a large GPU"]
fn transfers_reach_their_whole_range() -> Result<()> {
    for len in LENGTHS {
        let mut on_host = marked(len)?.to_vec()?;
        expect(&device().upload(&on_host)?, mark);

        let (mut pinned, mut data) = (device().pinned(len)?, marked(len)?);
        data.read_pinned(&mut pinned)?;
        assert!(pinned.as_slice()? == on_host);
        data.fill(1)?;
        data.write_pinned(&pinned)?;
        on_host[len - 1] ^= 1;
        data.map_mut(|all| all[len - 1] ^= 1)?;
        assert!(data.map(|all| all == on_host)?);
    }
    Ok(())
}

#[test]
#[ignore = "it needs a large GPU"]
fn rects_reach_their_whole_region() -> Result<()> {
    let source = marked(LEN)?.reshape([WIDTH, HEIGHT])?;
    for width in [WIDTH * 3 / 4, WIDTH - 1] {
        let mut copy = device().zeros([WIDTH, HEIGHT])?;
        copy.copy_rect(Rect::new([width, HEIGHT])?, &source)?;
        expect(&copy, |at| if at % WIDTH < width { mark(at) } else { 0 });

        let corner = Rect::new([2, 2])?.with_src_origin([width - 2, HEIGHT - 2])?;
        let (mut out, first) = ([0; 4], (HEIGHT - 2) * WIDTH + width - 2);
        copy.read_rect(corner, &mut out)?;
        assert_eq!(out, [0, 1, WIDTH, WIDTH + 1].map(|at| mark(first + at)));
    }
    Ok(())
}

#[test]
#[ignore = "it needs a large GPU"]
fn an_image_is_filled_and_copied_whole() -> Result<()> {
    for shape in [[1024, 1024, 768], [1024, 1024, 1025]] {
        let mut image = DeviceImage::<R<u32>, 3>::zeros(&device(), shape)?;
        let mut pixels = device().zeros(shape)?;
        image.fill(7)?;
        image.copy_to_buffer(Rect::new(shape)?, &mut pixels)?;
        expect(&pixels, |_| 7);
    }
    Ok(())
}
