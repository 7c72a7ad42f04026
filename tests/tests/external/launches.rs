use typecl::error::ExternError;
use typecl::prelude::*;
use typecl::{Error, Result};
use typecl_tests::device;

use crate::refusal;

#[extern_kernel(source = "
    kernel void add(global const uint *amounts, global uint *data) {
        data[get_global_id(0)] += amounts[0];
    }
")]
pub fn add(id: Id<1>, amounts: &[u32], data: &mut [u32]);

#[extern_kernel(source = "
    kernel __attribute__((reqd_work_group_size(4, 1, 1)))
    void reverse(local uint *tile, global uint *data) {
        tile[get_local_id(0)] = data[get_global_id(0)];
        barrier(CLK_LOCAL_MEM_FENCE);
        data[get_global_id(0)] = tile[3 - get_local_id(0)];
    }
")]
fn reverse(id: Id<1>, #[local] tile: &mut [u32], data: &mut [u32]);

#[kernel]
pub fn halve(id: Id<1>, data: &mut [u32]) {
    assert!(data[id.x()] & 1 == 0);
    data[id.x()] /= 2;
}

#[test]
fn c_and_rust_take_turns_on_one_buffer_and_across_queues() -> Result<()> {
    let (device, other) = (device(), device().new_queue()?);
    let (amounts, mut data) = (device.upload(&[10])?, device.upload(&[2, 4, 6, 8])?);
    unsafe { add::launch(&other, Grid::new(2)?.with_offset(1)?, &amounts, &mut data)? };
    halve::launch(&device, 4, &mut data)?;
    unsafe { add::launch(&device, 0, &amounts, &mut data)? };
    let ((), times) = device.profile(|it| unsafe { add::launch(it, 1, &amounts, &mut data) })?;
    assert_eq!(
        (data.to_vec()?, times[0].kernel),
        (vec![11, 7, 8, 4], "add")
    );
    Ok(())
}

#[test]
fn c_passes_a_panic_on() -> Result<()> {
    let device = device();
    let (mut amounts, mut data) = (device.upload(&[1])?, device.zeros(1)?);
    halve::launch(&device, 1, &mut amounts)?;
    unsafe { add::launch(&device, 1, &amounts, &mut data)? };
    assert!(matches!(data.to_vec(), Err(Error::Panic(it)) if it.kernel() == "halve"));
    Ok(())
}

#[test]
fn groups_and_local_memory_are_checked() -> Result<()> {
    #[extern_kernel(group = [2, 3], source = "
        kernel void sizes(local uint *unused, global ulong *out) {
            if (get_global_id(0) + get_global_id(1) == 0) *out = get_local_size(0) * 10 + get_local_size(1);
        }
    ")]
    fn sizes(id: Id<2>, #[local] unused: &mut [u32; 8], out: &mut [u64]);

    let (device, mut out) = (device(), device().zeros(1)?);
    unsafe { sizes::launch(&device, [4, 6], &mut out)? };
    assert_eq!(out.to_vec()?, [23]);

    let mut data = device.upload(&[1, 2, 3, 4, 5, 6, 7, 8])?;
    let mut launch = |grid, tile| unsafe { reverse::launch(&device, grid, tile, &mut data) };
    let (axis, extent, group) = (0, 6, 4);
    assert_eq!(
        refusal(launch(Grid::new(6)?, 4)),
        ExternError::PartialGroup {
            axis,
            extent,
            group
        }
    );
    let other_group = launch(Grid::new(8)?.with_group(8)?, 4);
    assert!(matches!(other_group, Err(Error::WrongGroup { .. })));
    let too_much = launch(Grid::new(8)?, usize::MAX);
    assert!(matches!(too_much, Err(Error::LocalMemoryTooLarge { .. })));
    launch(Grid::new(8)?, 4)?;
    assert_eq!(data.to_vec()?, [4, 3, 2, 1, 8, 7, 6, 5]);
    Ok(())
}

#[test]
fn a_view_works_where_the_device_can_start_a_buffer() -> Result<()> {
    let device = device();
    let (amounts, mut data) = (device.upload(&[5])?, device.zeros(2000)?);
    unsafe { add::launch(&device, 2, &amounts, &mut data.view_mut(1024..)?)? };
    assert_eq!(data.to_vec()?[1023..1027], [0, 5, 5, 0]);
    let error = refusal(unsafe { add::launch(&device, 2, &amounts, &mut data.view_mut(1..)?) });
    assert!(matches!(
        error,
        ExternError::MisalignedView {
            parameter: "data",
            start: 4,
            ..
        }
    ));
    Ok(())
}
