//! Groups, their geometry and their local memory.

use typecl::Error;
use typecl::prelude::*;
use typecl_tests::device;

use crate::{upload, zeros};

#[kernel]
fn describe(id: Id<2>, out: &mut Array<[[usize; 2]; 6], 2>) {
    let (local, group) = (id.local_id(), id.group_id());
    let place = [id.group().index(), id.group().len()];
    out[id] = [
        local.coordinates(),
        group.coordinates(),
        id.group_size(),
        id.group_count(),
        id.grid_size(),
        place,
    ];
}

#[test]
fn an_id_knows_its_group() {
    let mut out = device().zeros([9, 7]).unwrap();
    let grid = Grid::new([7, 6]).unwrap().with_offset([2, 1]).unwrap();
    let error = describe::launch(&device(), grid, &mut out).unwrap_err();
    assert!(
        matches!(error, Error::WrongGroup { stated: None, .. }),
        "{error}"
    );

    describe::launch(&device(), grid.with_group([4, 3]).unwrap(), &mut out).unwrap();
    let out = Array::from_vec([9, 7], out.to_vec().unwrap()).unwrap();
    for (x, y) in (0..7).flat_map(|x| (0..6).map(move |y| (x, y))) {
        let expected = [
            [x % 4, y % 3],
            [x / 4, y / 3],
            [4, 3],
            [2, 2],
            [7, 6],
            [y % 3 * 4 + x % 4, 12],
        ];
        assert_eq!(out[[x + 2, y + 1]], expected);
    }
}

#[kernel(group = 4)]
fn shift(id: Id<1>, a: &mut [u32]) {
    let i = id.x();
    a[i] = 10 + i as u32;
    id.group().barrier();
    let next = a[i + 1];
    id.group().barrier();
    a[i] = next;
}

#[test]
fn a_barrier_orders_accesses_to_a_buffer() {
    let mut a = zeros(5);
    shift::launch(&device(), 4, &mut a).unwrap();
    assert_eq!(a.to_vec().unwrap(), [11, 12, 13, 0, 0]);
}

#[kernel(group = SIZE)]
fn tree_sum<T: Number, const SIZE: usize>(
    id: Id<1>,
    values: &[T],
    #[local] partial: &mut [T; SIZE],
    out: &mut [T],
) {
    let (group, own) = (id.group(), id.local_id().x());
    if id.x() < values.len() {
        partial[own] = values[id.x()];
    }
    let mut stride = SIZE / 2;
    while stride > 0 {
        group.barrier();
        if own < stride {
            partial[own] += partial[own + stride];
        }
        stride /= 2;
    }
    if own == 0 {
        out[id.group_id().x()] = partial[0];
    }
}

#[test]
fn no_item_skips_a_barrier() {
    let (ones, mut out) = (upload([1u32; 10]), zeros(3));
    let error = tree_sum::launch::<u32, 4>(&device(), 10, &ones, &mut out).unwrap_err();
    assert!(
        matches!(
            error,
            Error::PartialGroup {
                extent: 10,
                group: 4,
                ..
            }
        ),
        "{error}"
    );
    tree_sum::launch::<u32, 4>(&device(), 12, &ones, &mut out).unwrap();
    assert_eq!(out.to_vec().unwrap(), [4, 4, 2]);

    let other = Grid::new(12).unwrap().with_group(2).unwrap();
    let error = tree_sum::launch::<u32, 4>(&device(), other, &ones, &mut out).unwrap_err();
    assert!(error.to_string().contains("groups of [4]"), "{error}");
}

#[derive(Clone, Copy, Debug, PartialEq, DeviceType)]
struct Entry {
    key: Option<u8>,
    weights: [f64; 2],
}

/// Shows what it finds in local memory, and then leaves its mark there.
#[kernel]
fn peek(
    id: Id<1>,
    #[local] fixed: &mut [[u16; 3]; 50],
    #[local] sized: &mut [Entry],
    out: &mut [(u16, Entry, Entry)],
) {
    let (own, len) = (id.local_id().x(), sized.len());
    let found = (fixed[49 - own][own % 3], sized[len - 1 - own]);
    id.group().barrier();
    fixed[49 - own] = [7; 3];
    sized[len - 1 - own] = Entry {
        key: Some(own as u8),
        weights: [0.5, own as f64],
    };
    id.group().barrier();
    out[id.x()] = (
        found.0,
        found.1,
        sized[len - 1 - (own + 1) % id.group().len()],
    );
}

#[test]
fn local_memory_starts_as_zeros_in_every_group() {
    let blank = Entry {
        key: None,
        weights: [0.0; 2],
    };
    let neighbour = |i: usize| Entry {
        key: Some((i as u8 + 1) % 8),
        weights: [0.5, ((i + 1) % 8) as f64],
    };
    let grid = Grid::new(128).unwrap().with_group(8).unwrap();
    for len in [8, 101, 101] {
        let mut out = zeros(128);
        peek::launch(&device(), grid, len, &mut out).unwrap();
        assert_eq!(
            out.to_vec().unwrap(),
            Vec::from_iter((0..128).map(|i| (0, blank, neighbour(i))))
        );
    }
    let mut out = zeros(128);
    peek::launch(&device(), grid, 0, &mut out).unwrap();
    assert!(matches!(out.to_vec(), Err(Error::Panic(_))));

    let limit = device().limits().local_bytes;
    for len in [limit, usize::MAX] {
        let error = peek::launch(&device(), grid, len, &mut zeros(128)).unwrap_err();
        assert!(
            error.to_string().contains(&format!("limit of {limit}")),
            "{error}"
        );
    }
}

#[test]
fn limits_are_named() {
    let (values, mut out) = (zeros::<u64>(1), zeros(1));
    let error =
        tree_sum::launch::<u64, { 1 << 20 }>(&device(), 1 << 20, &values, &mut out).unwrap_err();
    assert!(
        matches!(
            error,
            Error::GroupTooLarge {
                size: 0x10_0000,
                ..
            }
        ),
        "{error}"
    );

    #[kernel(group = 1)]
    fn greedy(id: Id<1>, #[local] tile: &mut [u64; 1 << 26], out: &mut [u64]) {
        out[id.x()] = tile[out[id.x()] as usize];
    }
    let error = greedy::launch(&device(), 1, &mut out).unwrap_err();
    assert!(
        matches!(
            error,
            Error::LocalMemoryTooLarge {
                bytes: 0x2000_0000..,
                ..
            }
        ),
        "{error}"
    );
}

#[test]
fn a_large_private_array_across_a_barrier_runs_or_is_refused() {
    #[kernel(group = 256)]
    fn hoard(id: Id<1>, out: &mut [u32]) {
        let mut own = [1u32; 16_384];
        own[id.x()] = 5;
        id.group().barrier();
        out[id.x()] = own[out[id.x()] as usize];
    }
    let mut out = zeros(256);
    match hoard::launch(&device(), 256, &mut out) {
        Ok(()) => assert_eq!(out.to_vec().unwrap().iter().sum::<u32>(), 260),
        Err(error) => assert!(
            matches!(error, Error::PrivateMemoryTooLarge { items: 256, .. }),
            "{error}"
        ),
    }
}

#[device]
fn wait(id: Id<1>) {
    id.group().barrier();
}

#[test]
fn a_barrier_in_a_helper_under_a_varying_condition_is_an_error() {
    #[kernel(group = 8)]
    fn early(id: Id<1>, out: &mut [u32]) {
        if id.x() >= out.len() {
            return;
        }
        wait(id);
        out[id.x()] = 1;
    }
    let line = line!() - 6;
    let error = early::launch(&device(), 8, &mut zeros(8))
        .unwrap_err()
        .to_string();
    assert!(
        error.starts_with(&format!("{}:{line}:", file!())) && error.contains("barrier"),
        "{error}"
    );

    #[kernel(group = 8)]
    fn alike(id: Id<1>, rounds: &[u32], out: &mut [u32]) {
        if id.group_id().x() == 1 {
            return;
        }
        for _ in 0..rounds[id.group_id().x()] {
            wait(id);
            out[id.x()] += 1;
        }
    }
    let mut out = zeros(24);
    alike::launch(&device(), 24, &upload([2, 9, 3]), &mut out).unwrap();
    assert_eq!(out.to_vec().unwrap(), [[2; 8], [0; 8], [3; 8]].concat());
}

#[test]
fn loops_can_be_unrolled_and_math_native() {
    #[kernel(fast_math)]
    fn series(id: Id<1>, terms: u32, data: &mut [f32]) {
        let (x, mut total) = (data[id.x()], 0.0);
        #[unroll(4)]
        for k in 0..terms {
            #[unroll]
            for j in 1..40 {
                total += (x * (k + j) as f32 / 64.0).sin();
            }
        }
        data[id.x()] = total;
    }
    let source = series::source().unwrap();
    assert!(
        ["#pragma unroll 4\n", "#pragma unroll\n", "native_sin("]
            .iter()
            .all(|it| source.contains(it)),
        "{source}"
    );
    let (mut data, mut expected) = (upload([0.5, 1.0]), [0.5, 1.0]);
    series::launch(&device(), 2, 6, &mut data).unwrap();
    series::on_host(2, 6, &mut expected);
    assert!(
        data.to_vec()
            .unwrap()
            .iter()
            .zip(expected)
            .all(|(a, b)| (a - b).abs() < 0.2)
    );
}
