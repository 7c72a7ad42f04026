use typecl::Result;
use typecl::algorithms::{self, Map, Sum, ValueBins};
use typecl::prelude::*;
use typecl_tests::device;

use crate::{HEIGHT, LEN, WIDTH, expect};

/// The numbers below `WIDTH`, again and again.
#[kernel]
fn columns(id: Id<1>, out: &mut [u32]) {
    out[id.x()] = (id.x() % WIDTH) as u32;
}

#[derive(Clone, Copy, DeviceType)]
struct Above(u32);

#[device]
impl Map<u32> for Above {
    type Output = bool;

    fn apply(self, _: usize, value: u32) -> bool {
        value > self.0
    }
}

#[test]
#[ignore = "it needs a large GPU"]
fn algorithms_take_more_than_2_to_the_32_elements() -> Result<()> {
    let device = device();
    let mut values = device.zeros(LEN)?;
    columns::launch(&device, LEN, &mut values)?;

    let counts = algorithms::histogram(&device, &values, WIDTH, ValueBins)?;
    assert!(counts.to_vec()? == [HEIGHT as u32; WIDTH]);
    let kept = algorithms::filter(&device, &values, Above(0))?;
    assert_eq!(kept.len(), LEN - HEIGHT);
    expect(&kept, |at| (at % (WIDTH - 1) + 1) as u32);
    drop(kept);

    algorithms::sort(&device, &mut values)?;
    expect(&values, |at| (at / HEIGHT) as u32);
    values.write_at(LEN - 2, &[1 << 20])?;
    assert_eq!(
        algorithms::arg_max(&device, &values)?,
        Some((LEN - 2, 1 << 20))
    );

    values.fill(0)?;
    values.fill_range(LEN - (1 << 31).., 1)?;
    assert_eq!(algorithms::sum(&device, &values)?, 1 << 31);
    let mut totals = device.zeros(LEN)?;
    algorithms::exclusive_scan(&device, &values, Sum, &mut totals)?;
    expect(&totals, |at| at.saturating_sub(LEN - (1 << 31)) as u32);
    Ok(())
}
