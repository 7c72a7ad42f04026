use typecl::{Buffer, Error};
use typecl_tests::device;

use crate::alone;
use crate::kernels::add;

#[test]
fn running_out_of_memory_is_an_error_after_which_the_device_works() {
    alone(|| {
        let device = device();
        let limits = device.limits();
        let len = (limits.memory_bytes / 20).min(limits.allocation_bytes) as usize / 4;
        let mut small = device.zeros(4)?;
        add::launch(&device, 4, 1, &mut small)?;
        // The second round has another size, so that what the first left behind is in its way.
        for len in [len, len / 2] {
            let mut buffers = Vec::<Buffer<u32>>::new();
            let error = loop {
                match device.zeros(len) {
                    Ok(buffer) => buffers.push(buffer),
                    Err(error) => break error,
                }
            };
            assert!(matches!(error, Error::OutOfMemory { .. }), "{error}");
            assert!(device.memory_in_use() > limits.memory_bytes / 2);
            add::launch(&device, 4, 1, &mut small)?;

            buffers.truncate(1);
            let (mut last, mut fresh) = ([0], device.zeros::<u32, 1>(len + 1)?);
            fresh.fill(7)?;
            fresh.read_at(len, &mut last)?;
            assert_eq!(last, [7]);
        }
        assert_eq!((small.to_vec()?, device.memory_in_use()), (vec![3; 4], 16));
        device.finish()
    });
}
