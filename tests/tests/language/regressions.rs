//! Differences that random programs have shown, each reduced to its cause.

use typecl_tests::same_as_host;

#[test]
fn large_constants_round_to_themselves() {
    same_as_host!([1.0, -0.0], |x: f32| -> ([f32; 3], [f64; 2]) {
        (
            [
                3e38f32.round_ties_even() * x,
                f32::NAN.round_ties_even() * x,
                (8388607.5 * x).round_ties_even(),
            ],
            [
                3e38f64.round_ties_even() * x as f64,
                f64::INFINITY.round_ties_even() * x as f64,
            ],
        )
    });
}

#[test]
fn exponentials_of_a_constant_nan_are_nan() {
    same_as_host!([1.0], |x: f32| -> ([f32; 5], f64) {
        let nan = f32::NAN;
        let singles = [nan.exp(), nan.exp2(), nan.exp_m1(), nan.sinh(), nan.tanh()];
        (singles.map(|it| it * x), f64::NAN.exp() * x as f64)
    });
}

#[typecl::device]
fn twice<T>(value: T, f: impl Fn(T) -> T) -> T {
    f(f(value))
}

#[test]
fn closures_learn_their_parameters_from_generic_helpers() {
    same_as_host!([[1, -2]], |pair: [i32; 2]| -> ([i32; 2], i32) {
        (
            twice(pair, |[a, b]| [b, a + b]),
            twice(pair[1], |a| a.abs() - 5),
        )
    });
}

#[test]
fn array_literals_turn_into_iterators() {
    same_as_host!([7], |x: u8| -> Option<u8> {
        [x, 1].into_iter().rev().last()
    });
}
