use std::thread;

use proptest::prelude::*;
use typecl::prelude::*;
use typecl::{Error, Panic, Result};
use typecl_tests::{HostPanic, device, host_panic, seeded};

use crate::kernels::{add, depth, gather, stamp, sum};

#[track_caller]
fn panic_of<T: std::fmt::Debug>(result: Result<T>) -> Panic {
    match result {
        Err(Error::Panic(panic)) => panic,
        other => panic!("expected a panic, got {other:?}"),
    }
}

/// Four elements from a launch that the host cannot prove. If `index` is 4 or more, item 2 panics.
/// The elements then stay 1, which to `depth` is a cycle.
fn gathered(index: u32) -> Result<Buffer<u32>> {
    let device = device();
    let (indices, table) = (
        device.upload(&[0, 1, index, 1])?,
        device.upload(&[0, 2, 0, 0])?,
    );
    let mut out = device.upload(&[1; 4])?;
    gather::launch(&device, 4, &indices, &table, &mut out)?;
    Ok(out)
}

/// The message of the panic in `gathered(index)`.
fn out_of_bounds(index: u32) -> String {
    format!("index out of bounds: the len is 4 but the index is {index}")
}

#[test]
fn a_panic_has_rusts_place_and_message_and_the_items_id() -> Result<()> {
    let error = gathered(9)?.to_vec().unwrap_err();
    let panic = panic_of::<()>(Err(error.clone()));
    let expected = host_panic(|| gather::on_host(4, &[0, 1, 9, 1], &[0; 4], &mut [0; 4])).unwrap();
    assert_eq!(HostPanic::from(&panic), expected);
    assert_eq!((panic.kernel(), panic.id()), ("gather", &[2][..]));
    let HostPanic {
        file,
        line,
        column,
        message,
    } = expected;
    let text =
        format!("work item [2] of kernel `gather` panicked at {file}:{line}:{column}: {message}");
    assert_eq!(error.to_string(), text);
    Ok(())
}

#[test]
fn the_id_has_every_axis_and_the_offset() -> Result<()> {
    let device = device();
    let mut out = device.zeros([4, 4, 4])?;
    stamp::launch(
        &device,
        Grid::new([1, 1, 3])?.with_offset([3, 1, 2])?,
        &mut out,
    )?;
    assert_eq!(panic_of(out.to_vec()).id(), [3, 1, 4]);
    Ok(())
}

#[test]
fn arithmetic_panics_as_on_the_host() -> Result<()> {
    #[kernel]
    fn divide(id: Id<1>, pairs: &[[i32; 2]], out: &mut [i32]) {
        let [a, b] = pairs[id.x()];
        out[id.x()] = a / b + 1;
    }

    let device = device();
    // The last overflows, which panics only under debug assertions.
    for (pair, panics) in [
        ([6, 3], false),
        ([6, 0], true),
        ([i32::MIN, -1], true),
        ([i32::MAX, 1], cfg!(debug_assertions)),
    ] {
        let (mut out, mut expected) = (device.zeros(1)?, [0]);
        divide::launch(&device, 1, &device.upload(&[pair])?, &mut out)?;
        let on_host = host_panic(|| divide::on_host(1, &[pair], &mut expected));
        assert_eq!(on_host.is_some(), panics);
        match on_host {
            Some(panic) => assert_eq!(HostPanic::from(&panic_of(out.to_vec())), panic),
            None => assert_eq!(out.to_vec()?, expected),
        }
    }
    Ok(())
}

#[test]
fn sixteen_items_over_four_elements_fail_and_spare_the_neighbours() -> Result<()> {
    let device = device();
    let [before, mut data, after] = [(); 3].map(|()| device.upload(&[5; 4]).unwrap());
    add::launch(&device, 16, 1, &mut data)?;
    let mut out = [7; 4];
    let panic = panic_of(data.read(&mut out));
    assert!((4..16).contains(&panic.id()[0]));
    assert_eq!(panic.message(), out_of_bounds(panic.id()[0] as u32));
    assert_eq!(out, [7; 4]);
    assert_eq!([before.to_vec()?, after.to_vec()?], [[5; 4]; 2]);

    let mut empty = device.zeros(0)?;
    add::launch(&device, 1, 1, &mut empty)?;
    assert_eq!(panic_of(empty.to_vec()).id(), [0]);
    Ok(())
}

#[test]
fn a_panic_belongs_to_every_output_and_to_no_input() -> Result<()> {
    #[kernel]
    fn split(id: Id<1>, input: &[u32], low: &mut [u32], high: &mut [u32]) {
        low[id.x()] = input[id.x()] & 1;
        high[id.x()] = input[id.x()] >> 1;
    }

    let device = device();
    let (input, mut low, mut high) = (device.upload(&[5, 6])?, device.zeros(2)?, device.zeros(1)?);
    split::launch(&device, 2, &input, &mut low, &mut high)?;
    assert_eq!(panic_of(low.to_vec()), panic_of(high.to_vec()));
    assert_eq!(input.to_vec()?, [5, 6]);
    Ok(())
}

#[test]
fn a_panic_stays_until_a_write_or_a_fill() -> Result<()> {
    let (mut written, mut filled) = (gathered(9)?.reshape([2, 2])?, gathered(9)?);
    assert_eq!(panic_of(written.to_vec()), panic_of(written.to_vec()));
    assert!(written.write(&[1]).is_err());
    panic_of(written.to_vec());
    written.write(&[1, 2, 3, 4])?;
    assert_eq!(written.to_vec()?, [1, 2, 3, 4]);

    filled.fill(3)?;
    add::launch(&device(), 4, 1, &mut filled)?;
    assert_eq!(filled.to_vec()?, [4; 4]);
    Ok(())
}

#[test]
fn a_panic_outlasts_thousands_of_launches() -> Result<()> {
    let device = device();
    let (early, mut chain) = (gathered(8)?, gathered(9)?);
    let (indices, mut sound, mut next) = (device.zeros(4)?, device.zeros(4)?, device.zeros(4)?);
    for _ in 0..1500 {
        gather::launch(&device, 4, &indices, &chain, &mut next)?;
        std::mem::swap(&mut chain, &mut next);
        next.fill(0)?;
        gather::launch(&device, 4, &indices, &indices, &mut sound)?;
    }
    assert_eq!(sound.to_vec()?, [0; 4]);
    assert_eq!(panic_of(early.to_vec()).message(), out_of_bounds(8));
    assert_eq!(panic_of(chain.to_vec()).message(), out_of_bounds(9));
    device.finish()
}

#[test]
fn a_loop_does_not_hang_on_what_a_panic_left_behind() -> Result<()> {
    let device = device();
    // With many unsettled launches upstream, the device cannot look at them all.
    for others in [0, 1, 3, 4, 9] {
        let mut parents = gathered(9)?;
        for _ in 0..others {
            let mut zeros = device.zeros(4)?;
            gather::launch(&device, 4, &device.zeros(4)?, &device.zeros(4)?, &mut zeros)?;
            let mut total = device.zeros(4)?;
            sum::launch(&device, 4, &zeros, &parents, &mut total)?;
            parents = total;
        }
        // The second loop gets a cycle because the first has not run.
        let (mut first, mut second) = (device.upload(&[1; 4])?, device.zeros(4)?);
        depth::launch(&device, 4, &parents, &mut first)?;
        depth::launch(&device, 4, &first, &mut second)?;
        assert_eq!(panic_of(second.to_vec()).message(), out_of_bounds(9));
    }
    let mut depths = device.zeros(4)?;
    depth::launch(&device, 4, &gathered(0)?, &mut depths)?;
    assert_eq!(depths.to_vec()?, [0, 2, 1, 2]);
    device.finish()
}

#[test]
fn a_panicking_item_leaves_its_loop() -> Result<()> {
    let device = device();
    let mut out = device.zeros(4)?;
    depth::launch(&device, 4, &device.upload(&[0, 0, 0, 9])?, &mut out)?;
    let panic = panic_of(out.to_vec());
    assert_eq!(
        (panic.id(), panic.message()),
        (&[3][..], &*out_of_bounds(9))
    );
    Ok(())
}

#[test]
fn finish_reports_once_each_panic_that_no_read_has() -> Result<()> {
    let device = device();
    let (kept, read) = (gathered(7)?, gathered(8)?);
    drop(gathered(9)?);
    panic_of(read.to_vec());
    assert_eq!(panic_of(device.finish()).message(), out_of_bounds(7));
    assert_eq!(panic_of(device.finish()).message(), out_of_bounds(9));
    device.finish()?;
    assert_eq!(panic_of(kept.to_vec()).message(), out_of_bounds(7));
    Ok(())
}

#[test]
fn finish_reports_the_calling_threads_launches_only() -> Result<()> {
    let device = device();
    let _ours = gathered(8)?;
    let theirs = thread::scope(|scope| {
        let other = scope.spawn(|| device.finish().and_then(|()| gathered(9)));
        other.join().unwrap()
    })?;
    assert_eq!(panic_of(device.finish()).message(), out_of_bounds(8));
    device.finish()?;
    assert_eq!(panic_of(theirs.to_vec()).message(), out_of_bounds(9));
    Ok(())
}

#[test]
fn finish_keeps_few_of_many_panics_but_never_none() -> Result<()> {
    let device = device();
    let kept: Vec<_> = (0..200).map(|_| gathered(8)).collect::<Result<_>>()?;
    for _ in 0..2000 {
        gathered(9)?;
    }
    for buffer in kept {
        panic_of(buffer.to_vec());
    }
    let reports = std::iter::from_fn(|| device.finish().err()).count();
    assert!((1..2000).contains(&reports), "{reports}");
    Ok(())
}

/// Runs `steps` on four buffers, beside a model of which panic each one carries.
fn follow_model(steps: &[(u8, usize, usize)]) -> Result<()> {
    let device = device();
    let mut buffers = [(); 4].map(|()| device.zeros(4).unwrap());
    let mut carried = [None::<u32>; 4];
    let mut unreported = Vec::new();
    let zeros = device.zeros(4)?;
    for (index, &(action, to, step)) in (4..).zip(steps) {
        let from = (to + step) % 4;
        let [out, input] = buffers.get_disjoint_mut([to, from]).unwrap();
        let inherited = carried[to].into_iter().chain(carried[from]).min();
        match action {
            0..=1 => sum::launch(&device, 4, input, &zeros, out)?,
            2..=3 => gather::launch(&device, 4, &zeros, input, out)?,
            4 => depth::launch(&device, 4, input, out)
                .and_then(|()| sum::launch(&device, 4, &zeros, &zeros, out))?,
            5 => gather::launch(&device, 4, &device.upload(&[index; 4])?, input, out)?,
            6..=8 => out.fill(0)?,
            _ => match carried[to] {
                Some(index) => assert_eq!(panic_of(out.to_vec()).message(), out_of_bounds(index)),
                None => assert_eq!(out.to_vec()?, [0; 4]),
            },
        }
        match action {
            5 if inherited.is_none() => {
                carried[to] = Some(index);
                unreported.push(index);
            }
            0..=5 => carried[to] = inherited,
            6..=8 => carried[to] = None,
            _ => unreported.retain(|&index| Some(index) != carried[to]),
        }
    }
    for index in unreported {
        assert_eq!(panic_of(device.finish()).message(), out_of_bounds(index));
    }
    device.finish()
}

proptest! {
    #![proptest_config(seeded(40))]

    #[test]
    fn on_each_of_four_threads_a_panic_reaches_just_what_depends_on_it(
        threads in prop::array::uniform4(prop::collection::vec((0..11u8, 0..4usize, 1..4usize), 0..60)),
    ) {
        thread::scope(|scope| {
            for steps in &threads {
                scope.spawn(|| follow_model(steps).unwrap());
            }
        });
    }
}
