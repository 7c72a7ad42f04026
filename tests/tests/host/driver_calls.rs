//! Watches what typecl asks of the driver. This binary defines some OpenCL functions itself, so
//! that the linker prefers them, and they pass each call on to the loader. A test that
//! counts calls runs in a process of its own.

#![allow(unsafe_code)]

use std::cell::Cell;
use std::ffi::{CStr, c_char, c_void};
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::sync::{Barrier, Mutex, mpsc};
use std::thread;
use std::time::Duration;

use typecl::ocl::ffi;
use typecl::prelude::*;
use typecl::{Error, Result};
use typecl_tests::{Child, device, intercept};

use crate::kernels::{add, depth, gather};
use crate::transfers::staged;

type Pointer = *mut c_void;

static BUILDS: AtomicUsize = AtomicUsize::new(0);
static ALLOCATIONS: AtomicUsize = AtomicUsize::new(0);
static PINNED_BYTES: AtomicUsize = AtomicUsize::new(0);
/// Runs ahead of the next build, and gives its source.
static BEFORE_BUILD: Mutex<Option<fn() -> &'static CStr>> = Mutex::new(None);

thread_local! {
    static IS_OLD: Cell<bool> = const { Cell::new(false) };
    static READS: Cell<usize> = const { Cell::new(0) };
    static BYTES_READ: Cell<usize> = const { Cell::new(0) };
    /// Counts the freeing of each buffer that this thread creates.
    static FREED: Cell<Option<&'static AtomicUsize>> = const { Cell::new(None) };
    static END_OF_FILLS: Cell<usize> = const { Cell::new(0) };
}

intercept!(
    clEnqueueFillBuffer(
        queue: Pointer, buffer: Pointer, pattern: Pointer, size: usize, start: usize, bytes: usize,
        waits: u32, list: Pointer, event: Pointer
    ) -> i32,
    |next| {
        END_OF_FILLS.set(END_OF_FILLS.get().max(start + bytes));
        next(queue, buffer, pattern, size, start, bytes, waits, list, event)
    }
);

intercept!(
    clEnqueueReadBuffer(
        queue: Pointer, buffer: Pointer, block: u32, start: usize, bytes: usize, out: Pointer,
        waits: u32, list: Pointer, event: Pointer
    ) -> i32,
    |next| {
        READS.set(READS.get() + 1);
        BYTES_READ.set(BYTES_READ.get() + bytes);
        next(queue, buffer, block, start, bytes, out, waits, list, event)
    }
);

intercept!(
    clCreateProgramWithSource(
        context: Pointer, count: u32, sources: *const *const c_char, lengths: Pointer, code: Pointer
    ) -> Pointer,
    |next| {
        BUILDS.fetch_add(1, SeqCst);
        let hook = BEFORE_BUILD.lock().unwrap().take();
        match hook {
            Some(hook) => next(context, 1, &hook().as_ptr(), std::ptr::null_mut(), code),
            None => next(context, count, sources, lengths, code),
        }
    }
);

intercept!(
    clCreateBuffer(context: Pointer, flags: u64, bytes: usize, data: Pointer, code: Pointer) -> Pointer,
    |next| {
        let buffer = next(context, flags, bytes, data, code);
        match flags & ffi::CL_MEM_ALLOC_HOST_PTR {
            0 => ALLOCATIONS.fetch_add(1, SeqCst),
            _ => PINNED_BYTES.fetch_add(bytes, SeqCst),
        };
        if let Some(freed) = FREED.get() {
            let freed = std::ptr::from_ref(freed).cast_mut().cast();
            ffi::clSetMemObjectDestructorCallback(buffer, Some(count_freed), freed);
        }
        buffer
    }
);

intercept!(
    clGetDeviceInfo(device: Pointer, name: u32, capacity: usize, value: Pointer, size: Pointer) -> i32,
    |next| {
        let code = next(device, name, capacity, value, size);
        if name == ffi::CL_DEVICE_VERSION && IS_OLD.get() && !value.is_null() {
            value.cast::<u8>().copy_from(b"OpenCL 1.1".as_ptr(), 10);
        }
        code
    }
);

extern "C" fn count_freed(_: Pointer, freed: Pointer) {
    // SAFETY: `clCreateBuffer` passed a static counter.
    unsafe { &*freed.cast::<AtomicUsize>() }.fetch_add(1, SeqCst);
}

fn alone(test: impl FnOnce() -> Result<()>) {
    Child::new(|| test().unwrap())
        .env("TYPECL_CACHE", "off")
        .run();
}

#[test]
fn a_device_before_opencl_1_2_is_refused_by_name() {
    alone(|| {
        IS_OLD.set(true);
        let error = Device::best().unwrap_err();
        assert!(matches!(&error, Error::UnusableDevice { device, .. } if !device.is_empty()));
        assert!(error.to_string().contains("older than OpenCL 1.2"));
        Ok(())
    });
}

#[test]
fn threads_that_race_to_a_kernel_build_it_once() {
    let start = Barrier::new(6);
    let launch = || {
        let device = device();
        let mut out = device.zeros(8).unwrap();
        start.wait();
        for _ in 0..3 {
            add::launch(&device, 8, 1, &mut out).unwrap();
        }
        assert_eq!(out.to_vec().unwrap(), [3; 8]);
    };
    alone(|| {
        thread::scope(|scope| (0..6).for_each(|_| drop(scope.spawn(launch))));
        assert_eq!(BUILDS.load(SeqCst), 1);
        Ok(())
    });
}

#[test]
fn launches_of_many_shapes_share_few_builds() {
    alone(|| {
        let device = device();
        for len in (1..40).chain([1000, 4096, 100_003]) {
            let mut out = device.zeros(len + 3)?;
            add::launch(&device, Grid::new(len)?.with_offset(len % 4)?, 2, &mut out)?;
            assert_eq!(out.to_vec()?.iter().sum::<u32>(), 2 * len);
        }
        assert!((1..=8).contains(&BUILDS.load(SeqCst)), "{BUILDS:?}");
        Ok(())
    });
}

#[test]
fn a_build_holds_up_no_other_kernel_and_its_failure_is_an_error_with_the_log() {
    fn run_another_kernel_and_spoil_the_build() -> &'static CStr {
        let (done, wait) = mpsc::channel();
        thread::spawn(move || {
            let (device, mut data) = (device(), device().zeros(1).unwrap());
            add::launch(&device, 1, 1, &mut data).unwrap();
            done.send(data.to_vec())
        });
        assert_eq!(wait.recv_timeout(Duration::from_secs(120)), Ok(Ok(vec![1])));
        c"#error spoilt"
    }

    alone(|| {
        *BEFORE_BUILD.lock().unwrap() = Some(run_another_kernel_and_spoil_the_build);
        let device = device();
        let (zeros, mut out) = (device.zeros(1)?, device.zeros(1)?);
        let error = gather::launch(&device, 1, &zeros, &zeros, &mut out).unwrap_err();
        assert!(
            matches!(&error, Error::Build { log, .. } if log.contains("spoilt")),
            "{error}"
        );
        assert!(error.to_string().contains("bug in typecl"));
        device.finish()
    });
}

#[test]
fn the_records_of_many_launches_are_read_whole_only_after_a_panic() {
    alone(|| {
        let device = device();
        let (zeros, stray) = (device.zeros(4)?, device.upload(&[9; 4])?);
        for culprit in [None, Some(0), Some(57), Some(99)] {
            let mut outputs = Vec::new();
            for at in 0..100 {
                let indices = if culprit == Some(at) { &stray } else { &zeros };
                gather::launch(
                    &device,
                    4,
                    indices,
                    &zeros,
                    outputs.push_mut(device.zeros(4)?),
                )?;
            }
            BYTES_READ.set(0);
            assert_eq!(device.finish().is_err(), culprit.is_some());
            assert_eq!(BYTES_READ.get() > 0, culprit.is_some());
            let failed = (0..100).filter(|&at| outputs[at].to_vec().is_err());
            assert_eq!(Vec::from_iter(failed), Vec::from_iter(culprit));
        }
        Ok(())
    });
}

#[test]
fn only_unproven_checks_cost_a_read_and_only_one() {
    alone(|| {
        let device = device();
        let (zeros, mut a, mut b) = (device.zeros(4)?, device.zeros(4)?, device.zeros(4)?);
        add::launch(&device, 4, 0, &mut a)?;
        a.to_vec()?;
        assert_eq!((READS.take(), BYTES_READ.take()), (1, 16));

        for _ in 0..3 {
            gather::launch(&device, 4, &zeros, &zeros, &mut a)?;
            add::launch(&device, 4, 0, &mut a)?;
        }
        depth::launch(&device, 4, &a, &mut b)?;
        assert_eq!(READS.get(), 0);
        b.to_vec()?;
        assert_eq!(READS.take(), 2);
        assert!(BYTES_READ.take() < 8 * 1024);
        a.to_vec()?;
        assert_eq!(READS.take(), 1);
        Ok(())
    });
}

#[test]
fn a_built_kernel_keeps_no_buffer_alive() {
    static COUNT: AtomicUsize = AtomicUsize::new(0);
    // Another test's dropped buffer would be reused, and so not counted.
    alone(|| {
        let device = device();
        let zeros = device.zeros(4)?;
        FREED.set(Some(&COUNT));
        let (table, mut out) = (device.zeros(4)?, device.zeros(4)?);
        FREED.set(None);
        gather::launch(&device, 4, &zeros, &table, &mut out)?;
        drop((table, out));
        // A driver may free them on a thread of its own, a little later.
        for _ in 0..1000 {
            device.release_memory()?;
            if COUNT.load(SeqCst) == 2 {
                break;
            }
            thread::sleep(Duration::from_millis(10));
        }
        assert_eq!(COUNT.load(SeqCst), 2);
        Ok(())
    });
}

#[test]
fn allocating_in_a_loop_reuses_memory_and_shows_none_of_it() {
    alone(|| {
        let device = device();
        for round in 0..100 {
            let (old, new) = (device.upload(&[round; 100])?, device.zeros::<u32, 1>(100)?);
            assert_eq!(
                (old.to_vec()?, new.to_vec()?),
                (vec![round; 100], vec![0; 100])
            );
            assert_eq!(device.memory_in_use(), 800);
            drop((old, new));
        }
        // The third is the table of panics.
        assert_eq!((ALLOCATIONS.load(SeqCst), device.memory_in_use()), (3, 0));
        Ok(())
    });
}

#[test]
fn staging_memory_is_bounded_however_many_threads_transfer() {
    staged(|| {
        let round_trip = |value| {
            let data = vec![value; 6 << 20];
            let buffer = device().new_queue()?.upload::<u8>(&data)?;
            buffer.to_vec().map(|back| back == data)
        };
        thread::scope(|scope| {
            let threads = Vec::from_iter((0..24).map(|it| scope.spawn(move || round_trip(it))));
            assert!(threads.into_iter().all(|it| it.join().unwrap() == Ok(true)));
        });
        assert!((1..=64 << 20).contains(&PINNED_BYTES.load(SeqCst)));
        Ok(())
    });
}

#[test]
fn a_device_that_shares_memory_maps_without_a_copy() -> Result<()> {
    let mut data = device().upload(&[1u32; 1000])?;
    READS.set(0);
    let address = data.map_mut(|all| all.as_ptr().addr())?;
    assert_eq!(data.map(|all| all.iter().sum::<u32>())?, 1000);
    assert_eq!(READS.get(), 0);
    if device().kind() == typecl::DeviceKind::Cpu {
        assert_eq!(data.map(|all| all.as_ptr().addr())?, address);
    }
    Ok(())
}

#[test]
fn the_driver_gets_no_fill_that_reaches_past_2_gib() -> Result<()> {
    let device = device();
    let len = device.limits().allocation_bytes.min((1 << 31) + 64) as usize / 4;
    let (mut buffer, mut last) = (device.zeros::<u32, 1>(len)?, [1; 4]);
    buffer.fill_range(len - 3..len - 1, 7)?;
    buffer.read_at(len - 4, &mut last)?;
    assert_eq!(last, [0, 7, 7, 0]);
    assert!(END_OF_FILLS.get() < 1 << 31);
    Ok(())
}
