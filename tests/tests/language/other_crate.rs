//! Device code from a library.

use typecl_strict::{Interval, Measure, Side, classify, first_where as find};
use typecl_tests::{device, same_as_host};

use crate::messages;

#[test]
fn functions_methods_and_traits_come_from_another_crate() {
    let found = same_as_host!([0.0, 1.0, 9.0], |x: f32| -> (f32, Side, bool) {
        let interval = Interval { low: 0.0, high: x } - 0.5;
        let larger = *find(&[0.5, 2.0], |item| item > x);
        (
            larger + typecl_strict::first_where(&[x], |_| true),
            interval.side(x - 1.0),
            interval.is_tiny(),
        )
    });
    assert_eq!(messages(found), ["none of 2 is wanted"]);
}

#[test]
fn so_do_kernels() {
    let values = device().upload(&[0.0, 1.5, 3.0]).unwrap();
    let mut sides = device().zeros(3).unwrap();
    let interval = Interval {
        low: 1.0,
        high: 2.0,
    };
    classify::launch(&device(), 3, interval, &values, &mut sides).unwrap();
    assert_eq!(
        sides.to_vec().unwrap(),
        [Side::Below, Side::Inside, Side::Above]
    );
}
