use std::thread;

use proptest::prelude::*;
use typecl::prelude::*;
use typecl::tuning::Mode;
use typecl::{Error, Result};
use typecl_tests::{Child, device, host_panic, seeded};

use crate::kernels::{add, gather, stamp, sum};

#[test]
fn eight_threads_launch_one_kernel_on_their_own_buffers() {
    let work = |amount: u32| {
        let device = device();
        let len = 100 + amount as usize;
        let mut data = device.zeros(len)?;
        for _ in 0..300 {
            add::launch(&device, len, amount, &mut data)?;
        }
        assert_eq!(data.to_vec()?, vec![300 * amount; len]);
        device.finish()
    };
    let threads: Vec<_> = (1..=8)
        .map(|amount| thread::spawn(move || work(amount)))
        .collect();
    for thread in threads {
        thread.join().unwrap().unwrap();
    }
}

#[test]
fn an_empty_launch_does_nothing_and_the_next_one_works() -> Result<()> {
    let device = device();
    let mut empty = device.upload(&[])?;
    add::launch(&device, 0, 1, &mut empty)?;
    assert_eq!(empty.to_vec()?, []);
    let mut flat = device.zeros([4, 0, 4])?;
    stamp::launch(&device, [4, 0, 4], &mut flat)?;
    assert_eq!(flat.to_vec()?, []);

    let mut data = device.upload(&[1, 2])?;
    add::launch(&device, 0, 1, &mut data)?;
    add::launch(&device, 2, 10, &mut data)?;
    assert_eq!(data.to_vec()?, [11, 12]);
    device.finish()
}

#[test]
fn ten_items_in_groups_of_four_write_ten_times() -> Result<()> {
    let device = device();
    let mut data = device.zeros(12)?;
    add::launch(&device, Grid::new(10)?.with_group(4)?, 1, &mut data)?;
    assert_eq!(data.to_vec()?, [1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 0, 0]);
    Ok(())
}

#[test]
fn inputs_may_be_dropped_right_after_the_launch() -> Result<()> {
    const LEN: usize = 1 << 20;
    let device = device();
    let mut out = device.zeros(LEN)?;
    sum::launch(
        &device,
        LEN,
        &device.upload(&vec![1; LEN])?,
        &device.upload(&vec![2; LEN])?,
        &mut out,
    )?;
    let _successor = device.upload(&vec![9u32; LEN])?;
    assert!(out.to_vec()? == vec![3; LEN]);
    Ok(())
}

#[test]
fn a_negative_grid_is_an_error_on_the_device_and_a_panic_on_the_host() -> Result<()> {
    let device = device();
    let error = add::launch(&device, 1 << 31, 1, &mut device.zeros(4)?).unwrap_err();
    assert!(matches!(error, Error::ExtentOutOfRange { .. }));
    let panic = host_panic(|| add::on_host(1 << 31, 1, &mut [0; 4])).unwrap();
    assert_eq!(panic.message, error.to_string());
    Ok(())
}

#[test]
fn a_type_of_the_users_own_is_a_grid_and_a_shape() -> Result<()> {
    struct Cube(u8);

    impl typecl::ToDims<3> for Cube {
        fn to_dims(&self) -> Result<Dims<3>> {
            Dims::new([self.0; 3])
        }
    }

    let (device, cube) = (device(), Cube(2));
    let mut out = device.zeros(&cube)?;
    stamp::launch(&device, &cube, &mut out)?;
    let ids = [0, 1, 100, 101, 10_000, 10_001, 10_100, 10_101];
    assert_eq!(out.to_vec()?, ids.map(|id| 1_000_000 + id));
    Ok(())
}

/// GPUs count groups on y and z in 16 bits.
#[test]
fn a_grid_may_be_long_on_any_axis() -> Result<()> {
    let device = device();
    for extents in [[1, 70_001, 1], [1, 1, 70_001]] {
        let mut out = device.zeros(extents)?;
        stamp::launch(
            &device,
            Grid::new(extents)?.with_group([1, 1, 1])?,
            &mut out,
        )?;
        let step = if extents[1] > 1 { 100 } else { 10_000 };
        assert!(
            out.to_vec()?
                .into_iter()
                .eq((0..70_001).map(|index| 1_000_000 + index * step))
        );
    }
    Ok(())
}

proptest! {
    #![proptest_config(seeded(24))]

    #[test]
    fn each_id_of_a_grid_runs_once(
        extents in [1..9usize, 1..5usize, 1..4usize],
        offset in [0..3usize, 0..3usize, 0..3usize],
        group in prop::sample::select(vec![None, Some([4, 3, 2]), Some([1, 1, 1])]),
    ) {
        let shape = [11, 7, 6];
        let mut grid = Grid::new(extents)?.with_offset(offset)?;
        if let Some(group) = group {
            grid = grid.with_group(group)?;
        }
        let expected: Vec<usize> = (0..11 * 7 * 6).map(|flat| {
            let id = [flat % 11, flat / 11 % 7, flat / 77];
            let inside = (0..3).all(|axis| (offset[axis]..offset[axis] + extents[axis]).contains(&id[axis]));
            if inside { 1_000_000 + id[2] * 10_000 + id[1] * 100 + id[0] } else { 0 }
        }).collect();

        let device = device();
        let mut out = device.zeros(shape)?;
        stamp::launch(&device, grid, &mut out)?;
        prop_assert_eq!(&out.to_vec()?, &expected);

        let mut on_host = Array::from_vec(shape, vec![0; expected.len()])?;
        stamp::on_host(grid, &mut on_host);
        prop_assert_eq!(on_host.into_vec(), expected);
    }
}

#[test]
#[cfg(target_os = "linux")]
fn memory_stays_flat_over_many_launches_without_a_read() {
    fn resident_kib() -> usize {
        let status = std::fs::read_to_string("/proc/self/status").unwrap();
        let line = status
            .lines()
            .find_map(|line| line.strip_prefix("VmRSS:"))
            .unwrap();
        line.trim().trim_end_matches(" kB").parse().unwrap()
    }

    let mut child = Child::new(|| {
        let rounds = std::env::var("TYPECL_STRESS_LAUNCHES")
            .map_or(100_000, |it| it.parse().unwrap())
            / 2u32;
        let device = device();
        let indices = device.upload(&[1, 0]).unwrap();
        let (mut a, mut b) = (device.zeros(2).unwrap(), device.zeros(2).unwrap());
        let mut run = |rounds| {
            for _ in 0..rounds {
                gather::launch(&device, 2, &indices, &a, &mut b).unwrap();
                add::launch(&device, 2, 1, &mut b).unwrap();
                std::mem::swap(&mut a, &mut b);
            }
            resident_kib()
        };
        let (before, after) = (run(5_000), run(rounds));
        eprintln!(
            "{before} KiB, and {after} KiB after {} more launches",
            2 * rounds
        );
        assert!(after < before + 2048, "from {before} KiB to {after} KiB");
        assert_eq!(a.to_vec().unwrap(), [5_000 + rounds; 2]);
    });
    eprint!("{}", child.run().stderr);
}

#[test]
fn a_process_may_end_with_launches_queued() {
    let mut child = Child::new(|| {
        let device = device();
        let mut data = device.zeros(1 << 22).unwrap();
        for _ in 0..20 {
            add::launch(&device, 1 << 22, 1, &mut data).unwrap();
        }
    });
    // The driver's threads are then still compiling.
    child.env("POCL_KERNEL_CACHE", "0").run();
}

#[test]
fn the_parts_of_a_long_grid_have_one_panic_between_them() -> Result<()> {
    let device = device();
    let mut out = device.zeros([1, 1, 1])?;
    let grid = Grid::new([1, 1usize << 20, 1])?.with_group([1, 1, 1])?;
    stamp::launch(&device, grid, &mut out)?;
    assert!(matches!(out.to_vec(), Err(Error::Panic(_))));
    device.finish()
}

#[test]
fn ids_past_32_bits_are_exact() -> Result<()> {
    #[kernel]
    fn own_id(id: Id<1>, first: usize, out: &mut [usize]) {
        out[id.x() - first] = id.x();
    }

    let (device, first) = (device(), u32::MAX as usize - 2);
    let mut out = device.zeros(6)?;
    own_id::launch(&device, Grid::new(6)?.with_offset(first)?, first, &mut out)?;
    assert_eq!(out.to_vec()?, Vec::from_iter(first..first + 6));
    Ok(())
}

#[test]
fn a_launch_that_differs_from_an_earlier_one_in_one_thing_is_no_repeat_of_it() -> Result<()> {
    let device = device();
    // The grid's extent, offset and group, the view, and the number.
    let cases = [
        (8, 0, None, 0..16, 1),
        (8, 0, None, 0..16, 2),
        (9, 0, None, 0..16, 1),
        (8, 3, None, 0..16, 1),
        (8, 0, Some(4), 0..16, 1),
        (8, 0, None, 1..17, 1),
        (8, 0, None, 0..7, 1),
    ];
    for (extent, offset, group, view, value) in [cases.clone(), cases].concat() {
        let (mut out, mut expected) = (device.zeros(20)?, [0; 20]);
        let grid = Grid::new(extent)?.with_offset(offset)?;
        let grid = group.map_or(Ok(grid), |group| grid.with_group(group))?;
        let mut part = out.view_mut(view.clone())?;
        Mode::Off.scope(|| add::launch(&device, grid, value, &mut part))?;
        if extent + offset > view.len() {
            assert!(matches!(out.to_vec(), Err(Error::Panic(_))));
        } else {
            add::on_host(grid, value, &mut expected[view]);
            assert_eq!(out.to_vec()?, expected);
        }
    }
    Ok(())
}
