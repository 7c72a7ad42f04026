//! Counts each thread's allocations. The driver's own do not pass through here.

#![allow(unsafe_code)]

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;

use typecl::Result;
use typecl_tests::device;

use crate::kernels::{add, sum};

thread_local! {
    static COUNT: Cell<usize> = const { Cell::new(0) };
}

struct Counting;

#[global_allocator]
static ALLOCATOR: Counting = Counting;

// SAFETY: every call goes on to the system's allocator.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        COUNT.set(COUNT.get() + 1);
        // SAFETY: the caller's promises are the same.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        // SAFETY: the caller's promises are the same.
        unsafe { System.dealloc(pointer, layout) }
    }
}

#[test]
fn repeating_a_proven_launch_allocates_nothing() {
    fn count() -> Result<[usize; 2]> {
        let device = device();
        let (ones, mut a, mut b) = (device.upload(&[1; 8])?, device.zeros(8)?, device.zeros(8)?);
        let mut allocations = |rounds| -> Result<usize> {
            COUNT.set(0);
            for _ in 0..rounds {
                sum::launch(&device, 8, &ones, &a, &mut b)?;
                add::launch(&device, 8, 1, &mut a)?;
            }
            Ok(COUNT.get())
        };
        // The tuner times a few early launches, and reads the times in a later one.
        let first = allocations(10)?;
        device.finish()?;
        Ok([first + allocations(1)?, allocations(2000)?])
    }

    // Other tests' launches would push these plans out of the cache.
    typecl_tests::Child::new(|| {
        let [first, later] = count().unwrap();
        assert!(first > 0);
        assert_eq!(later, 0);
    })
    .run();
}
