//! Linear and rect transfers of buffers.

use std::fmt::Debug;

use proptest::prelude::*;
use typecl::error::RegionError;
use typecl::ocl::enums::BufferCmdDataShape;
use typecl::prelude::*;
use typecl::{Error, ToDims, ocl};
use typecl_tests::{device, seeded};

use crate::model::{Model, Pitched, Step, assert_verdict, dims};

fn rects<T: Element + Copy + Debug + PartialEq, const D: usize>(step: &Step, make: fn(usize) -> T)
where
    [usize; D]: ToDims<D>,
    Rect<D>: Pitched,
{
    let source = Model::new(step.shapes[0], 1, make);
    let before = Model::new(step.shapes[1], 1000, make);
    let upload = |model: &Model<T>| {
        let buffer = device().upload(&model.data).unwrap();
        buffer.reshape(dims::<D>(model.shape)).unwrap()
    };
    let check = |model: &dyn Fn(&mut Model<T>) -> bool,
                 real: &dyn Fn(&mut Buffer<T, D>) -> typecl::Result<()>| {
        let (mut expected, mut buffer) = (before.clone(), upload(&before));
        assert_verdict(real(&mut buffer), model(&mut expected), step);
        assert_eq!(buffer.to_vec().unwrap(), expected.data);
    };
    let (rect, copy) = (step.rect::<D>(), |model: &mut Model<T>| {
        model.copy(&source, step)
    });
    let from_host = rect.reversed().pitched(source.shape).reversed();
    check(&copy, &|buffer| buffer.write_rect(from_host, &source.data));
    check(&copy, &|buffer| buffer.copy_rect(rect, &upload(&source)));
    check(&copy, &|buffer| {
        let mut out = before.data.clone();
        let result = upload(&source).read_rect(rect.pitched(before.shape), &mut out);
        buffer.write(&out).and(result)
    });
    check(&|model| model.copy_within(step), &|buffer| {
        buffer.copy_rect_within(rect)
    });
    check(&|model| model.fill(step, make(7)), &|buffer| {
        buffer.fill_rect(dims(step.to), dims(step.region), make(7))
    });
}

fn rects_of_each_element<const D: usize>(step: &Step)
where
    [usize; D]: ToDims<D>,
    Rect<D>: Pitched,
{
    rects::<u8, D>(step, |n| n as u8);
    // No driver fills with 12 bytes.
    rects::<[f32; 3], D>(step, |n| [n as f32, 0.5, -(n as f32)]);
    rects::<(bool, Option<u16>), D>(step, |n| (n % 2 == 0, (n % 3 != 0).then_some(n as u16)));
    rects::<(), D>(step, |_| ());
}

proptest! {
    #![proptest_config(seeded(96))]

    #[test]
    fn rects_in_one_dimension(step in Step::random(1)) {
        rects_of_each_element::<1>(&step);
    }

    #[test]
    fn rects_in_two_dimensions(step in Step::random(2)) {
        rects_of_each_element::<2>(&step);
    }

    #[test]
    fn rects_in_three_dimensions(step in Step::random(3)) {
        rects_of_each_element::<3>(&step);
    }

    #[test]
    fn linear_transfers_ignore_the_shape(from in 0..26usize, to in 0..26usize, len in 0..9usize) {
        let make = |n| [n as u16; 3];
        let (shapes, region) = ([[24, 1, 1]; 2], [len, 1, 1]);
        let step = &Step { shapes, from: [from, 0, 0], to: [to, 0, 0], region };
        let (source, before) = (Model::new(shapes[0], 1, make), Model::new(shapes[1], 100, make));
        let upload = |data: &[[u16; 3]]| device().upload(data)?.reshape([2, 3, 4]);
        let check = |model: &dyn Fn(&mut Model<[u16; 3]>) -> bool,
                     real: &dyn Fn(&mut Buffer<[u16; 3], 3>) -> typecl::Result<()>| {
            let (mut expected, mut buffer) = (before.clone(), upload(&before.data).unwrap());
            assert_verdict(real(&mut buffer), model(&mut expected), step);
            assert_eq!(buffer.to_vec().unwrap(), expected.data);
        };
        check(&|model| model.copy(&source, step), &|buffer| {
            let mut part = vec![[0; 3]; len];
            upload(&source.data)?.read_at(from, &mut part)?;
            buffer.write_at(to, &part)
        });
        check(&|model| model.copy(&source, step), &|buffer| {
            buffer.copy_at(to, &device().upload(&source.data)?, from..from + len)
        });
        check(&|model| model.copy_within(step), &|it| it.copy_within(from..from + len, to));
        check(&|model| model.fill(step, [1, 2, 3]), &|it| it.fill_range(to..to + len, [1, 2, 3]));
    }
}

#[test]
fn a_block_of_ones_lands_at_its_origin() -> typecl::Result<()> {
    let ones = device().upload(&[1u32; 6])?.reshape([3, 2])?;
    let mut grid = device().zeros([5, 4])?;
    grid.copy_rect(Rect::new([3, 2])?.with_dst_origin([1, 1])?, &ones)?;
    let grid = grid.to_vec()?;
    let set = Vec::from_iter((0..20).filter(|&at| grid[at] == 1));
    assert_eq!(set, [6, 7, 8, 11, 12, 13]);
    Ok(())
}

#[test]
fn a_long_odd_pattern_fills_only_its_range() -> typecl::Result<()> {
    let mut buffer: Buffer<[u8; 3]> = device().zeros(100_000)?;
    buffer.fill_range(7..99_990, [1, 2, 3])?;
    let expected =
        (0..100_000).map(|at| [1, 2, 3].map(|n| n * u8::from((7..99_990).contains(&at))));
    assert!(buffer.to_vec()?.into_iter().eq(expected));
    Ok(())
}

#[test]
fn pitches_can_give_a_buffer_another_shape() -> typecl::Result<()> {
    let mut buffer = device()
        .upload(&Vec::from_iter(0..12u8))?
        .reshape([12, 1])?;
    let rect = Rect::new([1, 3])?.with_src_pitch(4).with_dst_pitch(2);
    let overlap = buffer.copy_rect_within(rect.with_dst_origin([0, 1])?);
    assert_eq!(overlap, Err(RegionError::Overlap.into()));
    buffer.copy_rect_within(rect.with_dst_origin([1, 0])?)?;
    assert_eq!(buffer.to_vec()?, [0, 0, 2, 4, 4, 8, 6, 7, 8, 9, 10, 11]);
    Ok(())
}

#[test]
fn errors_name_the_side_and_the_limit() -> typecl::Result<()> {
    let buffer: Buffer<u32, 3> = device().zeros([4, 4, 4])?;
    let (rect, mut out) = (Rect::new([2, 2, 2])?, [9; 8]);
    let mut message = |rect| buffer.read_rect(rect, &mut out).unwrap_err().to_string();
    assert_eq!(
        message(rect.with_src_origin([0, 3, 0])?),
        "the region ends at 5 on axis y, but the source ends at 4 there"
    );
    assert_eq!(
        message(rect.with_dst_pitches(3, 6)),
        "the region needs 11 elements of the destination, which has 8"
    );
    assert_eq!(
        message(rect.with_dst_pitches(2, 5)),
        "the destination's slice pitch of 5 is not a multiple of its row pitch of 2"
    );
    assert_eq!(out, [9; 8]);
    Ok(())
}

#[test]
fn far_corners_do_not_wrap() -> typecl::Result<()> {
    let mut buffer: Buffer<u32, 3> = device().zeros([4, 4, 4])?;
    let (rect, mut out) = (Rect::new([2, 2, 2])?, [0; 64]);
    let wrapping = [
        rect.with_dst_pitches(1 << 62, 1 << 63),
        rect.with_src_pitches(2, usize::MAX - 1),
        rect.with_dst_pitches(usize::MAX, usize::MAX),
        rect.with_dst_pitches(0, 0),
        rect.with_dst_pitches(2, 4)
            .with_dst_origin([0, 0, 1usize << 62])?,
        rect.with_src_origin([isize::MAX, 0, 0])?,
    ];
    for rect in wrapping {
        assert!(matches!(
            buffer.read_rect(rect, &mut out),
            Err(Error::Region(_))
        ));
        assert!(matches!(
            buffer.write_rect(rect, &out),
            Err(Error::Region(_))
        ));
        assert!(rect.to_ocl::<u32>().is_err());
    }
    assert!(buffer.write_at(usize::MAX, &[1, 2]).is_err());
    assert!(buffer.fill_range(..=usize::MAX, 1).is_err());
    assert!(buffer.view(3..5).is_err());
    Ok(())
}

#[test]
fn ocl_moves_the_same_elements_with_a_converted_rect() -> Result<(), Box<dyn std::error::Error>> {
    let data = Vec::from_iter(0..120u32);
    let rect = Rect::new([2, 3, 2])?
        .with_src_origin([1, 2, 1])?
        .with_dst_origin([1, 0, 1])?;
    let rect = rect.with_src_pitches(4, 20).with_dst_pitches(3, 12);
    let ours = device().upload(&data)?.reshape([4, 5, 6])?;
    let (mut expected, mut found) = (vec![0; 120], vec![0; 120]);
    ours.read_rect(rect, &mut expected)?;

    let BufferCmdDataShape::Rect {
        src_origin,
        dst_origin,
        region,
        src_row_pitch_bytes: src_row,
        src_slc_pitch_bytes: src_slice,
        dst_row_pitch_bytes: dst_row,
        dst_slc_pitch_bytes: dst_slice,
    } = rect.to_ocl::<u32>()?
    else {
        panic!("not a rect");
    };
    let theirs = ocl::Buffer::builder().queue(ours.device().ocl_queue()?.clone());
    let theirs = theirs.len(120).copy_host_slice(&data).build()?;
    let read = theirs.read(&mut found);
    read.rect(
        src_origin, dst_origin, region, src_row, src_slice, dst_row, dst_slice,
    )
    .enq()?;
    assert_eq!(found, expected);
    assert!(matches!(
        ours.view(2..)?.to_ocl(),
        BufferCmdDataShape::Lin { offset: 40 }
    ));
    Ok(())
}
