//! Atomics against the same kernels on the host.

use std::sync::atomic::Ordering::{AcqRel, Acquire, Relaxed, Release, SeqCst};

use typecl::atomic::{AtomicF32, AtomicF64, AtomicI32, AtomicI64, AtomicU32, AtomicU64, fence};
use typecl::prelude::*;
use typecl_tests::device;

use crate::{upload, zeros};

macro_rules! integers {
    ($($name:ident: $atomic:ident, $ty:ty;)*) => {$(
        #[test]
        fn $name() {
            /// Each update of a shared cell commutes, and each item has a cell of its own.
            #[kernel]
            fn update(id: Id<1>, values: &[$ty], shared: &[$atomic], own: &[$atomic], seen: &mut [[Result<$ty, $ty>; 6]]) {
                let value = values[id.x()];
                shared[0].fetch_add(value, Relaxed);
                shared[1].fetch_sub(value, Relaxed);
                shared[2].fetch_and(!(value & 0x1111), Relaxed);
                shared[3].fetch_or(value & 0x1111, Relaxed);
                shared[4].fetch_xor(value, Relaxed);
                shared[5].fetch_min(value, Relaxed);
                shared[6].fetch_max(value, Relaxed);
                let _ = shared[7].fetch_update(Relaxed, Relaxed, |old| Some(old.wrapping_mul(value | 1)));
                let cell = &own[id.x()];
                cell.store(value, Relaxed);
                seen[id.x()] = [
                    Ok(cell.swap(5, Relaxed)),
                    cell.compare_exchange(value, 9, Relaxed, Relaxed),
                    cell.compare_exchange(5, 6, Relaxed, Relaxed),
                    Ok(cell.fetch_nand(3, Relaxed)),
                    cell.fetch_update(Relaxed, Relaxed, |_| None),
                    Ok(cell.load(Relaxed)),
                ];
            }
            let values = Vec::from_iter((1..=300u64).map(|i| i.wrapping_mul(0x9E37_79B9_7F4A_7C15) as $ty));
            let start = [0, 0, !0, 0, 0, 77, 77, 1];
            let (mut shared, mut seen) = (upload(start), zeros(300));
            update::launch(&device(), 300, &upload(values.clone()), &mut shared, &mut zeros(300), &mut seen).unwrap();
            let (cells, mut expected) = (start.map($atomic::new), [[Ok(0); 6]; 300]);
            update::on_host(300, &values, &cells, &[0; 300].map($atomic::new), &mut expected);
            assert_eq!(shared.to_vec().unwrap(), cells.map($atomic::into_inner));
            assert_eq!(seen.to_vec().unwrap(), expected);
        }
    )*};
}

integers! {
    of_u32: AtomicU32, u32;
    of_i32: AtomicI32, i32;
    of_u64: AtomicU64, u64;
    of_i64: AtomicI64, i64;
}

macro_rules! floats {
    ($($name:ident: $atomic:ident, $ty:ty;)*) => {$(
        #[test]
        fn $name() {
            #[kernel(group = 20)]
            fn update(id: Id<1>, values: &[$ty], #[local] near: &[$atomic; 2], far: &[$atomic]) {
                let (value, least) = (values[id.x()], <$ty>::from_bits(1));
                near[0].fetch_add(value, Relaxed);
                near[1].fetch_max(value, Relaxed);
                far[0].fetch_sub(value, Relaxed);
                far[1].fetch_min(if id.x() == 3 { <$ty>::NAN } else { value }, Relaxed);
                far[2].fetch_add(least, Relaxed);
                id.group().barrier();
                if id.local_id().x() == 0 {
                    far[3].fetch_add(near[0].swap(0.0, Relaxed), Relaxed);
                    far[4].fetch_max(near[1].load(Relaxed), Relaxed);
                }
            }
            let mut far = upload([0.0, <$ty>::NAN, 0.0, 0.5, 0.0]);
            update::launch(&device(), 100, &upload((0..100).map(|i| i as $ty - 9.0)), &mut far).unwrap();
            assert_eq!(far.to_vec().unwrap(), [-4050.0, -9.0, <$ty>::from_bits(100), 4050.5, 90.0]);
        }
    )*};
}

floats! {
    of_f32: AtomicF32, f32;
    of_f64: AtomicF64, f64;
}

#[test]
fn the_last_group_sees_what_all_released() {
    #[kernel(group = 32)]
    fn total(id: Id<1>, done: &[AtomicU32], partial: &[AtomicU32], out: &Array<AtomicU32, 1>) {
        let sum = id.group().sum(id.x() as u32);
        if id.local_id().x() == 0 {
            partial[id.group_id().x()].store(sum, Release);
            if done[0].fetch_add(1, AcqRel) as usize == id.group_count()[0] - 1 {
                fence(SeqCst);
                out[[0]].store(partial.iter().map(|it| it.load(Acquire)).sum(), Relaxed);
            }
        }
    }
    let mut out = zeros(1);
    total::launch(&device(), 640, &mut zeros(1), &mut zeros(20), &mut out).unwrap();
    assert_eq!(out.to_vec().unwrap(), [640 * 639 / 2]);
}

#[test]
fn a_reference_may_be_to_a_local_or_a_global_atomic() {
    #[kernel(group = 16)]
    fn count(id: Id<1>, #[local] near: &[AtomicU32], far: &[AtomicU32]) {
        let cell = if id.x().is_multiple_of(4) {
            &far[0]
        } else {
            &near[1]
        };
        cell.fetch_add(1, Relaxed);
        id.group().barrier();
        far[1].fetch_max(near[1].load(Relaxed), Relaxed);
    }
    let mut far = zeros(2);
    count::launch(&device(), 48, 2, &mut far).unwrap();
    assert_eq!(far.to_vec().unwrap(), [12, 12]);
}

#[test]
fn one_atomic_is_the_first_element_of_a_buffer() {
    #[kernel]
    fn count(_: Id<1>, total: &AtomicU32) {
        total.fetch_add(2, std::sync::atomic::Ordering::Relaxed);
    }
    let mut totals = device().upload(&[1, 7]).unwrap();
    count::launch(&device(), 100, &mut totals).unwrap();
    assert_eq!(totals.to_vec().unwrap(), [201, 7]);

    let mut none = device().zeros(0).unwrap();
    count::launch(&device(), 100, &mut none).unwrap();
    let error = none.to_vec().unwrap_err().to_string();
    assert!(error.contains("the len is 0 but the index is 0"), "{error}");
}
