//! A buffer whose indices do not fit 32 bits.

use typecl::Result;
use typecl::atomic::{AtomicU32, Ordering::Relaxed};
use typecl::prelude::*;
use typecl::tuning::{Mode, Tactic};
use typecl_tests::device;

const WIDTH: usize = 65_540;
const HEIGHT: usize = 65_539;
const LEN: usize = WIDTH * HEIGHT;

/// Indices that differ by 2^32 get different bytes.
#[device]
fn mark(index: usize) -> u8 {
    (index ^ (index >> 8) ^ (index >> 16) ^ (index >> 24)).wrapping_add(77 * (index >> 32)) as u8
}

#[kernel]
fn along_a_line(id: Id<1>, data: &mut [u8]) {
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
#[ignore = "it needs a device that can allocate over 4 GiB, and minutes on a CPU"]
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
        for start in [0, (1 << 31) - 500, (1 << 32) - 500, LEN - 1000] {
            let mut part = [0; 1000];
            data.read_at(start, &mut part)?;
            let expected = std::array::from_fn(|at| mark(start + at).wrapping_mul(2 * round));
            assert_eq!(part, expected, "{mode:?} from {start}");
        }
    }

    along_a_line::launch(&device, LEN + 1, &mut data)?;
    let error = device.finish().unwrap_err().to_string();
    assert!(
        error.contains(&format!("the len is {LEN} but the index is {LEN}")),
        "{error}"
    );
    Ok(())
}
