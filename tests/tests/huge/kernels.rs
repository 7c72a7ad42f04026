use typecl::Result;
use typecl::atomic::{AtomicU32, Ordering::Relaxed};
use typecl::prelude::*;
use typecl::tuning::{Mode, Tactic};
use typecl_tests::device;

use crate::{HEIGHT, LEN, WIDTH, expect, mark};

#[kernel]
pub fn along_a_line(id: Id<1>, data: &mut [u8]) {
    data[id.x()] = data[id.x()].wrapping_add(mark(id.x()));
}

#[kernel]
fn over_a_plane(id: Id<2>, width: usize, data: &mut [u8]) {
    let index = id.y() * width + id.x();
    data[index] = data[index].wrapping_add(mark(index));
}

#[kernel]
fn count_wrong(id: Id<1>, times: u8, data: &[u8], count: &[AtomicU32]) {
    if data[id.x()] != mark(id.x()).wrapping_mul(times) {
        count[0].fetch_add(1, Relaxed);
    }
}

#[test]
#[ignore = "it needs a large GPU"]
fn each_element_of_a_buffer_past_32_bits_is_reached_once() -> Result<()> {
    let device = device();
    let mut data = device.zeros(LEN)?;
    let tactics = [
        "plain",
        "lanes=16",
        "lanes=4x4/split/shapes",
        "lanes=1x8/group=32x4",
    ];
    let modes = tactics.map(|it| Mode::Force(it.parse().unwrap()));
    for (round, mode) in (1u8..).zip(modes.into_iter().chain([Mode::Off])) {
        mode.scope(|| {
            along_a_line::launch(&device, LEN, &mut data)?;
            over_a_plane::launch(&device, [WIDTH, HEIGHT], WIDTH, &mut data)
        })?;
        let mut count = device.zeros(1)?;
        Mode::Force(Tactic::PLAIN)
            .scope(|| count_wrong::launch(&device, LEN, 2 * round, &data, &mut count))?;
        assert_eq!(count.to_vec()?, [0], "{mode:?}");
        expect(&data, |at| mark(at).wrapping_mul(2 * round));
    }

    along_a_line::launch(&device, LEN + 1, &mut data)?;
    let error = device.finish().unwrap_err().to_string();
    assert!(
        error.contains(&format!("the len is {LEN} but the index is {LEN}")),
        "{error}"
    );
    Ok(())
}
