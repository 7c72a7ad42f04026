//! The values at which built-ins go wrong.

use typecl::{Float, Int, Number};

/// Both ends of the type, small numbers, and the neighbours of its square root and its middle.
pub fn integers<T: Int>() -> Vec<T> {
    let small = [
        -10i64,
        -7,
        -2,
        -1,
        0,
        1,
        2,
        3,
        10,
        100,
        0x5a3c_96e1_7b28_d40f,
    ]
    .map(Number::cast);
    let (root, middle) = (T::ONE << (T::BITS / 2), T::ONE << (T::BITS - 1));
    let large = [
        root - T::ONE,
        root,
        middle,
        !middle,
        middle + T::ONE,
        T::MAX - T::ONE,
    ];
    let mut values = Vec::from_iter(small.into_iter().chain(large));
    values.sort();
    values.dedup();
    values
}

/// Zeros, subnormals, ties, the last fractions, the ends of the type, and NaN.
pub fn floats<T: Float>() -> Vec<T> {
    let [half, two] = [0.5, 2.0].map(T::from_f64);
    let plain = [0.0, 0.1, 0.5, 1.0, 1.5, 2.5, 3.0, 7.3, 180.0, 1e10].map(T::from_f64);
    let special = [
        T::ZERO.next_up(),
        T::MIN_POSITIVE.next_down(),
        T::MIN_POSITIVE,
        half.next_down(),
        T::ONE.next_up(),
        T::EPSILON.recip() - half,
        T::EPSILON.recip() + T::ONE,
        (T::MAX / two).next_up(),
        T::MAX,
        T::INFINITY,
        T::NAN,
    ];
    plain
        .into_iter()
        .chain(special)
        .flat_map(|it| [it, -it])
        .collect()
}

pub fn pairs<A: Copy, B: Copy>(a: &[A], b: &[B]) -> Vec<(A, B)> {
    a.iter()
        .flat_map(|&a| b.iter().map(move |&b| (a, b)))
        .collect()
}
