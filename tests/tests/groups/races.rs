//! A launch that is certain to race is refused, and no other is.

use typecl::Error;
use typecl::prelude::*;
use typecl_tests::device;

use crate::{upload, zeros};

/// Asserts that the launch was refused, with this line of this file and this advice.
#[track_caller]
fn assert_race(launched: typecl::Result<()>, line: u32, advice: &str) {
    let Err(error @ Error::Race { .. }) = launched else {
        panic!("expected a race, found {launched:?}");
    };
    let text = error.to_string();
    assert!(
        text.contains(&format!("{}:{line}:", file!())) && text.contains(advice),
        "{text}"
    );
}

#[test]
fn all_items_update_one_element() {
    const LINE: u32 = line!() + 3;
    #[kernel]
    fn total(id: Id<1>, x: &[u32], out: &mut [u32]) {
        out[0] += x[id.x()];
    }
    let (x, mut out) = (upload([5, 6]), zeros(1));
    assert_race(
        total::launch(&device(), 2, &x, &mut out),
        LINE,
        "an atomic or a reduction",
    );
    total::launch(&device(), 1, &x, &mut out).unwrap();
    assert_eq!(out.to_vec().unwrap(), [5]);
}

#[test]
fn an_index_ignores_an_axis() {
    const LINE: u32 = line!() + 4;
    #[kernel]
    fn columns(id: Id<2>, rows: usize, out: &mut [usize]) {
        if id.y() < rows {
            out[id.x()] = id.x();
        }
    }
    let mut out = zeros(3);
    assert_race(
        columns::launch(&device(), [3, 4], 4, &mut out),
        LINE,
        "element of its own",
    );
    columns::launch(&device(), [3, 1], 4, &mut out).unwrap();
    columns::launch(&device(), [3, 4], 1, &mut out).unwrap();
    assert_eq!(out.to_vec().unwrap(), [0, 1, 2]);
}

#[test]
fn items_read_what_others_write() {
    const LINE: u32 = line!() + 3;
    #[kernel]
    fn shift(id: Id<1>, distance: usize, a: &mut [u32]) {
        a[id.x()] = a[id.x() + distance];
    }
    let mut a = upload(0..200);
    for distance in [1, 37, 99] {
        assert_race(
            shift::launch(&device(), 100, distance, &mut a),
            LINE,
            "second buffer",
        );
    }
    for distance in [0, 100] {
        shift::launch(&device(), 100, distance, &mut a).unwrap();
    }
    assert_eq!(
        a.to_vec().unwrap(),
        Vec::from_iter((100..200).chain(100..200))
    );
}

#[test]
fn a_barrier_orders_only_its_own_group() {
    const LINE: u32 = line!() + 7;
    #[kernel(group = 8)]
    fn rotate(id: Id<1>, waits: bool, #[local] tile: &mut [usize; 8], a: &mut [usize]) {
        tile[id.x() % 8] = id.x();
        if waits {
            id.group().barrier();
        }
        let next = tile[(id.x() + 1) % 8] + a[(id.x() + 1) % a.len()];
        id.group().barrier();
        a[id.x()] = next;
    }
    let mut a = zeros(8);
    assert_race(rotate::launch(&device(), 8, false, &mut a), LINE, "`tile`");
    assert_race(
        rotate::launch(&device(), 16, true, &mut zeros(16)),
        LINE,
        "`a`",
    );
    rotate::launch(&device(), 8, true, &mut a).unwrap();
    assert_eq!(a.to_vec().unwrap(), [1, 2, 3, 4, 5, 6, 7, 0]);
}

#[test]
fn all_items_of_a_row_write_one_texel() {
    use typecl::image::{DeviceImage, OutputImage, R};
    const LINE: u32 = line!() + 3;
    #[kernel]
    fn rows(id: Id<2>, out: &mut OutputImage<R<f32>, 2>) {
        out.write([0, id.y()], 1.0);
    }
    let mut out: DeviceImage<R<f32>, 2> = DeviceImage::zeros(&device(), [2, 3]).unwrap();
    assert_race(
        rows::launch(&device(), [2, 3], &mut out),
        LINE,
        "element of its own",
    );
    rows::launch(&device(), [1, 3], &mut out).unwrap();
}

#[test]
fn what_depends_on_data_is_not_refused() {
    #[kernel]
    fn scatter(id: Id<1>, to: &[usize], out: &mut [usize]) {
        out[to[id.x()]] = id.x();
        if to[id.x()] != 0 {
            return;
        }
        out[4] = id.x();
    }
    let mut out = zeros(5);
    scatter::launch(&device(), 4, &upload([3, 1, 0, 2]), &mut out).unwrap();
    assert_eq!(out.to_vec().unwrap(), [2, 1, 3, 0, 2]);
}
