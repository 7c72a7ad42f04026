use std::sync::Barrier;
use std::thread;

use typecl::prelude::*;
use typecl::{DeviceKind, Error, Result};
use typecl_tests::{Child, device};

use crate::kernels::add;

#[test]
#[cfg(target_os = "linux")]
fn without_a_driver_the_error_says_what_to_install_and_the_rest_works() {
    let mut child = Child::new(|| {
        let error = Device::best().unwrap_err();
        assert_eq!(error, Error::NoDevice);
        assert!(format!("{error:?}").contains("apt install pocl-opencl-icd"));
        assert_eq!(Device::all(), Err(Error::NoDevice));

        assert!(add::source().unwrap().contains("kernel void"));
        let mut data = [1, 2];
        add::on_host(2, 10, &mut data);
        assert_eq!(data, [11, 12]);
    });
    let no_vendors = tempfile::tempdir().unwrap();
    child
        .env("OCL_ICD_VENDORS", no_vendors.path())
        .env_remove("OCL_ICD_FILENAMES")
        .run();
}

#[test]
fn threads_that_make_the_first_lookup_together_all_see_the_device() {
    let mut child = Child::new(|| {
        let start = Barrier::new(4);
        let look_up = || {
            start.wait();
            Device::best()?.upload(&[7u8])
        };
        thread::scope(|scope| {
            for thread in [(); 4].map(|()| scope.spawn(look_up)) {
                let buffer = thread.join().unwrap().unwrap();
                assert_eq!((buffer.device(), buffer.to_vec()), (&device(), Ok(vec![7])));
            }
        });
    });
    // With this setting, ocl's own lookup finds nothing.
    child.env("OCL_DEFAULT_DEVICE_TYPE", "cpu");
    for _ in 0..3 {
        child.run();
    }
}

#[test]
fn the_environment_selects_a_device() {
    let mut child = Child::new(|| match Device::best() {
        Ok(device) => println!("chose {device:?}"),
        Err(error) => println!("{error}"),
    });
    let mut choose = |selector: &str| child.env("TYPECL_DEVICE", selector).run().stdout;
    let device = device();
    assert!(choose(&device.index().to_string()).contains(&format!("chose {device:?}")));
    assert!(choose(&device.name()[1..].to_uppercase()).contains(&format!(": {device}")));
    assert!(choose("").contains("chose"));

    let all = Device::all().unwrap();
    let has_gpu = all.iter().any(|device| device.kind().is_gpu());
    let has_cpu = all.iter().any(|device| device.kind() == DeviceKind::Cpu);
    assert_eq!(choose("Gpu").contains("chose"), has_gpu);
    assert_eq!(choose("CPU").contains("chose"), has_cpu);

    for selector in ["abacus", &all.len().to_string()] {
        let refusal = choose(selector);
        assert!(
            refusal.contains(&format!("no OpenCL device matches \"{selector}\"")),
            "{refusal}"
        );
        assert!(refusal.contains(&format!("{device:?}")), "{refusal}");
    }
}

/// PoCL can be two devices. With one GPU alone, there is only the pair of a device and itself.
#[test]
fn a_launch_takes_the_buffers_of_its_own_device_only() {
    let mut child = Child::new(|| {
        let all = Device::all().unwrap();
        let is_pocl = |device: &&Device| device.platform() == "Portable Computing Language";
        assert_ne!(all.iter().filter(is_pocl).count(), 1);
        for owner in all.iter().rev().take(2) {
            for device in Device::all().unwrap().iter().rev().take(2) {
                let mut buffer = owner.upload(&[1, 2]).unwrap();
                let result = add::launch(device, 2, 10, &mut buffer);
                if device == owner {
                    assert_eq!((result, buffer.to_vec()), (Ok(()), Ok(vec![11, 12])));
                } else {
                    let (owner, device) = (format!("{owner:?}"), format!("{device:?}"));
                    assert_eq!(result, Err(Error::ForeignBuffer { owner, device }));
                    assert_eq!(buffer.to_vec(), Ok(vec![1, 2]));
                }
            }
        }
    });
    // PoCL renamed its driver in version 4, and passes over names that it does not know.
    child.env("POCL_DEVICES", "pthread pthread cpu cpu").run();
}

#[test]
fn ocl_sees_the_same_device_and_can_use_its_queue() -> Result<()> {
    let device = device();
    assert_eq!(device.to_ocl().name().unwrap().trim(), device.name());
    assert_eq!(
        device.to_ocl().max_wg_size().unwrap(),
        device.limits().group_size
    );
    assert_eq!(Device::all()?[device.index()], device);

    let builder = typecl::ocl::Buffer::builder().queue(device.ocl_queue()?.clone());
    let buffer = builder
        .len(Dims::new([2, 3])?)
        .fill_val(5u32)
        .build()
        .unwrap();
    let mut out = vec![0; 6];
    buffer.read(&mut out).enq().unwrap();
    assert_eq!(out, [5; 6]);
    Ok(())
}
