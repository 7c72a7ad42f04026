use typecl::math::{erf, erfc, rsqrt};
use typecl::prelude::*;
use typecl_tests::device;

use crate::{each_same_as_host, edges};

/// How many floats lie from one to the other.
fn distance<T: Float>(a: T, b: T) -> u64 {
    let rank = |it: T| it.abs().to_bits().cast::<i64>() * if it < T::ZERO { -1 } else { 1 };
    match (a.is_nan(), b.is_nan()) {
        (false, false) => rank(a).abs_diff(rank(b)),
        (true, true) => 0,
        _ => u64::MAX,
    }
}

/// What the host's own library may be off by.
const HOST_ULPS: u64 = 2;

/// Each function with its bound from OpenCL's table, or the sum of the bounds of its parts.
macro_rules! approximate {
    ($($ulps:literal: |$a:ident, $b:pat_param| $function:expr;)*) => {
        #[device]
        fn approximate<T: Float>(a: T, b: T) -> [T; [$($ulps),*].len()] {
            [$({ let ($a, $b) = (a, b); $function }),*]
        }

        const BOUNDS: &[(u64, &str)] = &[$(($ulps, stringify!($function))),*];
    };
}

approximate! {
    16: |a, b| a.powf(b);
    2: |a, _| a.cbrt();
    4: |a, b| a.hypot(b);
    3: |a, _| a.exp();
    3: |a, _| a.exp2();
    3: |a, _| a.exp_m1();
    3: |a, _| a.ln();
    2: |a, _| a.ln_1p();
    3: |a, _| a.log2();
    3: |a, _| a.log10();
    13: |a, b| a.log(b);
    4: |a, _| a.sin();
    4: |a, _| a.cos();
    4: |a, _| a.sin_cos().0;
    4: |a, _| a.sin_cos().1;
    5: |a, _| a.tan();
    4: |a, _| a.asin();
    4: |a, _| a.acos();
    5: |a, _| a.atan();
    6: |a, b| a.atan2(b);
    4: |a, _| a.sinh();
    4: |a, _| a.cosh();
    5: |a, _| a.tanh();
    6: |a, _| a.asinh();
    3: |a, _| a.acosh();
    2: |a, _| a.atanh();
    16: |a, _| erf(a);
    16: |a, _| erfc(a);
    2: |a, _| rsqrt(a);
}

type Results<T> = [T; BOUNDS.len()];

#[kernel]
fn approximate_each<T: Float>(id: Id<1>, inputs: &[(T, T)], outputs: &mut [Results<T>]) {
    let (a, b) = inputs[id.x()];
    outputs[id.x()] = approximate(a, b);
}

fn assert_within_bounds<T: Float>() -> typecl::Result<()> {
    let mut values = edges::floats::<T>();
    values.extend((-20..20).map(|step| T::from_f64(f64::from(step) * 0.173)));
    let inputs = edges::pairs(&values, &values);
    let mut outputs = device().zeros(inputs.len())?;
    approximate_each::launch(
        &device(),
        inputs.len(),
        &device().upload(&inputs)?,
        &mut outputs,
    )?;
    let mut faults = Vec::new();
    for ((a, b), found) in inputs.into_iter().zip(outputs.to_vec()?) {
        for ((found, expected), (ulps, name)) in
            found.into_iter().zip(approximate(a, b)).zip(BOUNDS)
        {
            if distance(found, expected) > ulps + HOST_ULPS {
                let b = name.contains("b)").then_some(b);
                faults.push(format!(
                    "{name} of {a:?}, {b:?} is {found:?}, not {expected:?}"
                ));
            }
        }
    }
    faults.sort();
    faults.dedup();
    assert!(faults.is_empty(), "{faults:#?}");
    Ok(())
}

macro_rules! methods {
    ($($ty:ident)*) => {$(mod $ty {
        use super::*;

        type T = std::primitive::$ty;

        #[test]
        fn exact() {
            let values = edges::floats::<T>();
            each_same_as_host!(edges::pairs(&values, &values), |(a, b): (T, T)| -> T {
                a.abs();
                a.floor();
                a.ceil();
                a.round();
                a.round_ties_even();
                a.trunc();
                a.fract();
                a.sqrt();
                a.recip();
                a.signum();
                a.to_degrees();
                a.to_radians();
                a.next_up();
                a.next_down();
                a.midpoint(b);
                a.div_euclid(b);
                a.rem_euclid(b);
                a + b;
                a - b;
                a * b;
                a / b;
                a % b;
                (1.0 as T).copysign(a) * b.abs().copysign(a);
                // Either zero may be the least.
                a.min(b) + 0.0;
                a.max(b) + 0.0;
                a.mul_add(b, -(a * b));
                (1.25 as T).clamp(a, b);
                a.clamp(-0.0, 2.0);
                a.powi(b as i32 % 200);
                a.powi(2);
                a.powi(-3);
                T::from_bits(a.to_bits() ^ 1 << 20);
                T::from_be_bytes(a.to_le_bytes());
                T::from_le_bytes(a.to_be_bytes());
                T::from_ne_bytes(a.to_ne_bytes());
                a.total_cmp(&b) as i8 as T;
                a.classify() as u8 as T;
                T::from(a.is_nan());
                T::from(a.is_infinite());
                T::from(a.is_finite());
                T::from(a.is_normal());
                T::from(a.is_subnormal());
                T::from(a.is_sign_negative());
                T::from(a.is_sign_positive());
            });
        }

        #[test]
        fn approximate() -> typecl::Result<()> {
            assert_within_bounds::<T>()
        }

        #[test]
        fn constants() {
            methods!(@constants $ty: PI TAU FRAC_PI_2 FRAC_PI_3 FRAC_PI_4 FRAC_PI_6 FRAC_PI_8);
            methods!(@constants $ty: FRAC_1_PI FRAC_2_PI FRAC_2_SQRT_PI SQRT_2 FRAC_1_SQRT_2);
            methods!(@constants $ty: E LN_2 LN_10 LOG2_E LOG2_10 LOG10_E LOG10_2);
        }
    })*};
    (@constants $ty:ident: $($name:ident)*) => {
        $(assert_eq!(<T as Float>::$name, std::$ty::consts::$name);)*
    };
}

methods!(f32 f64);
