//! The methods of `f32` and `f64`.

use std::ops::Neg;

use typecl_macros::builtin;

use super::Number;
use crate::witness::{Operator, op};

/// A bound for generic code over `f32` and `f64`.
#[builtin(f32, f64)]
pub trait Float: Number + Neg<Output = Self> + Operator<op::Neg, ()> {
    const INFINITY: Self;
    const NEG_INFINITY: Self;
    const NAN: Self;
    const EPSILON: Self;

    fn abs(self) -> Self {
        opencl!(fabs(self))
    }

    fn sqrt(self) -> Self {
        opencl!(sqrt(self))
    }

    fn mul_add(self, a: Self, b: Self) -> Self {
        opencl!(fma(self, a, b))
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

    fn exp(self) -> Self {
        opencl!(exp(self))
    }

    fn ln(self) -> Self {
        opencl!(log(self))
    }

    fn sin(self) -> Self {
        opencl!(sin(self))
    }

    fn cos(self) -> Self {
        opencl!(cos(self))
    }
}
