//! The methods of `f32` and `f64`.

use std::cmp::Ordering;
use std::f64::consts;
use std::num::FpCategory;
use std::ops::Neg;

use typecl_macros::builtin;

use super::arithmetic::{power, total_order_of_bits};
use super::{Number, Signed};
use crate::witness::{Operator, op};

/// A bound for generic code over `f32` and `f64`.
#[builtin(f32, f64)]
pub trait Float: Number + Neg<Output = Self> + Operator<op::Neg, ()> {
    const INFINITY: Self;
    const NEG_INFINITY: Self;
    const NAN: Self;
    const EPSILON: Self;
    const MIN_POSITIVE: Self;
    const MANTISSA_DIGITS: u32;
    const DIGITS: u32;
    const RADIX: u32;
    const MIN_EXP: i32;
    const MAX_EXP: i32;
    const MIN_10_EXP: i32;
    const MAX_10_EXP: i32;
    /// π.
    const PI: Self = consts::PI as Self;
    /// 2π.
    const TAU: Self = consts::TAU as Self;
    /// π/2.
    const FRAC_PI_2: Self = consts::FRAC_PI_2 as Self;
    /// π/3.
    const FRAC_PI_3: Self = consts::FRAC_PI_3 as Self;
    /// π/4.
    const FRAC_PI_4: Self = consts::FRAC_PI_4 as Self;
    /// π/6.
    const FRAC_PI_6: Self = consts::FRAC_PI_6 as Self;
    /// π/8.
    const FRAC_PI_8: Self = consts::FRAC_PI_8 as Self;
    /// 1/π.
    const FRAC_1_PI: Self = consts::FRAC_1_PI as Self;
    /// 2/π.
    const FRAC_2_PI: Self = consts::FRAC_2_PI as Self;
    /// 2/√π.
    const FRAC_2_SQRT_PI: Self = consts::FRAC_2_SQRT_PI as Self;
    /// √2.
    const SQRT_2: Self = consts::SQRT_2 as Self;
    /// 1/√2.
    const FRAC_1_SQRT_2: Self = consts::FRAC_1_SQRT_2 as Self;
    /// Euler's number.
    const E: Self = consts::E as Self;
    /// ln 2.
    const LN_2: Self = consts::LN_2 as Self;
    /// ln 10.
    const LN_10: Self = consts::LN_10 as Self;
    /// log₂ e.
    const LOG2_E: Self = consts::LOG2_E as Self;
    /// log₂ 10.
    const LOG2_10: Self = consts::LOG2_10 as Self;
    /// log₁₀ e.
    const LOG10_E: Self = consts::LOG10_E as Self;
    /// log₁₀ 2.
    const LOG10_2: Self = consts::LOG10_2 as Self;

    fn abs(self) -> Self {
        opencl!(fabs(self))
    }

    fn copysign(self, other: Self) -> Self {
        opencl!(copysign(self, other))
    }

    fn min(self, other: Self) -> Self {
        opencl!(fmin(self, other))
    }

    fn max(self, other: Self) -> Self {
        opencl!(fmax(self, other))
    }

    fn floor(self) -> Self {
        opencl!(floor(self))
    }

    fn ceil(self) -> Self {
        opencl!(ceil(self))
    }

    fn round(self) -> Self {
        opencl!(round(self))
    }

    fn round_ties_even(self) -> Self {
        // Larger floats are whole. PoCL's `rint` is undefined for a constant that no `int` holds.
        let is_small = self.abs() < Self::ONE / Self::EPSILON;
        let small = if is_small { self } else { Self::ZERO };
        let rounded = opencl!(rint(small));
        if is_small { rounded } else { self }
    }

    fn trunc(self) -> Self {
        opencl!(trunc(self))
    }

    fn sqrt(self) -> Self {
        opencl!(sqrt(self))
    }

    fn mul_add(self, a: Self, b: Self) -> Self {
        opencl!(fma(self, a, b))
    }

    fn fract(self) -> Self {
        self - self.trunc()
    }

    fn recip(self) -> Self {
        Self::ONE / self
    }

    fn signum(self) -> Self {
        if self.is_nan() {
            Self::NAN
        } else {
            Self::ONE.copysign(self)
        }
    }

    fn clamp(self, min: Self, max: Self) -> Self {
        assert!(
            min <= max,
            "min > max, or either was NaN. min = {min:?}, max = {max:?}"
        );
        let raised = if self < min { min } else { self };
        if raised > max { max } else { raised }
    }

    fn midpoint(self, other: Self) -> Self {
        let half = Self::from_f64(0.5);
        let sum = self + other;
        if sum.is_finite() {
            sum * half
        } else {
            self * half + other * half
        }
    }

    fn div_euclid(self, other: Self) -> Self {
        let quotient = (self / other).trunc();
        if self % other < Self::ZERO {
            quotient - Self::ONE.copysign(other)
        } else {
            quotient
        }
    }

    fn rem_euclid(self, other: Self) -> Self {
        let rest = self % other;
        if rest < Self::ZERO {
            rest + other.abs()
        } else {
            rest
        }
    }

    fn to_degrees(self) -> Self {
        self * Self::from_f64(const { 180.0 / consts::PI })
    }

    fn to_radians(self) -> Self {
        self * Self::from_f64(const { consts::PI / 180.0 })
    }

    fn powi(self, exponent: i32) -> Self {
        let result = power(self, exponent.unsigned_abs(), |a, b| a * b);
        if exponent < 0 { result.recip() } else { result }
    }

    fn powf(self, other: Self) -> Self {
        opencl!(pow(self, other))
    }

    fn cbrt(self) -> Self {
        opencl!(cbrt(self))
    }

    fn hypot(self, other: Self) -> Self {
        opencl!(hypot(self, other))
    }

    fn exp(self) -> Self {
        opencl!(exp(self))
    }

    fn exp2(self) -> Self {
        opencl!(exp2(self))
    }

    fn exp_m1(self) -> Self {
        opencl!(expm1(self))
    }

    fn ln(self) -> Self {
        opencl!(log(self))
    }

    fn ln_1p(self) -> Self {
        opencl!(log1p(self))
    }

    fn log2(self) -> Self {
        opencl!(log2(self))
    }

    fn log10(self) -> Self {
        opencl!(log10(self))
    }

    fn log(self, base: Self) -> Self {
        self.ln() / base.ln()
    }

    fn sin(self) -> Self {
        opencl!(sin(self))
    }

    fn cos(self) -> Self {
        opencl!(cos(self))
    }

    fn tan(self) -> Self {
        opencl!(tan(self))
    }

    fn asin(self) -> Self {
        opencl!(asin(self))
    }

    fn acos(self) -> Self {
        opencl!(acos(self))
    }

    fn atan(self) -> Self {
        opencl!(atan(self))
    }

    fn atan2(self, other: Self) -> Self {
        opencl!(atan2(self, other))
    }

    fn sinh(self) -> Self {
        opencl!(sinh(self))
    }

    fn cosh(self) -> Self {
        opencl!(cosh(self))
    }

    fn tanh(self) -> Self {
        opencl!(tanh(self))
    }

    fn sin_cos(self) -> (Self, Self) {
        (self.sin(), self.cos())
    }

    // `std` defines these three by formulas, which stray far from OpenCL's functions in places.
    fn asinh(self) -> Self {
        let (size, inverse) = (self.abs(), self.abs().recip());
        let excess = size / (Self::ONE.hypot(inverse) + inverse);
        (size + excess).ln_1p().copysign(self)
    }

    fn acosh(self) -> Self {
        (self + (self - Self::ONE).sqrt() * (self + Self::ONE).sqrt()).ln()
    }

    fn atanh(self) -> Self {
        ((self + self) / (Self::ONE - self)).ln_1p() * Self::from_f64(0.5)
    }

    fn to_bits(self) -> Self::Unsigned {
        intrinsic!(bitcast(self) as Self::Unsigned)
    }

    fn from_bits(bits: Self::Unsigned) -> Self {
        intrinsic!(bitcast(bits) as Self)
    }

    fn is_nan(self) -> bool {
        self != self
    }

    fn is_infinite(self) -> bool {
        self.abs() == Self::INFINITY
    }

    fn is_finite(self) -> bool {
        self.abs() < Self::INFINITY
    }

    fn is_normal(self) -> bool {
        self.is_finite() & (self.abs() >= Self::MIN_POSITIVE)
    }

    fn is_subnormal(self) -> bool {
        (self != Self::ZERO) & (self.abs() < Self::MIN_POSITIVE)
    }

    fn classify(self) -> FpCategory {
        if self.is_normal() {
            FpCategory::Normal
        } else if self == Self::ZERO {
            FpCategory::Zero
        } else if self.is_finite() {
            FpCategory::Subnormal
        } else if self.is_nan() {
            FpCategory::Nan
        } else {
            FpCategory::Infinite
        }
    }

    fn is_sign_negative(self) -> bool {
        intrinsic!(bitcast(self) as Self::Signed).is_negative()
    }

    fn is_sign_positive(self) -> bool {
        !self.is_sign_negative()
    }

    fn next_up(self) -> Self {
        let step = if self < Self::ZERO { -1i8 } else { 1i8 };
        let start = if self == Self::ZERO { Self::ZERO } else { self };
        if self < Self::INFINITY {
            Self::from_bits(intrinsic!(add(start.to_bits(), step)))
        } else {
            self
        }
    }

    fn next_down(self) -> Self {
        -(-self).next_up()
    }

    fn total_cmp(&self, other: &Self) -> Ordering {
        let [a, b] = [
            intrinsic!(bitcast(self) as Self::Signed),
            intrinsic!(bitcast(other) as Self::Signed),
        ];
        total_order_of_bits(a, b)
    }

    #[doc(hidden)]
    #[host(crate::sys::erf(self as f64) as Self)]
    fn opencl_erf(self) -> Self {
        opencl!(erf(self))
    }

    #[doc(hidden)]
    #[host(crate::sys::erfc(self as f64) as Self)]
    fn opencl_erfc(self) -> Self {
        opencl!(erfc(self))
    }

    #[doc(hidden)]
    #[host((self as f64).sqrt().recip() as Self)]
    fn opencl_rsqrt(self) -> Self {
        opencl!(rsqrt(self))
    }
}
