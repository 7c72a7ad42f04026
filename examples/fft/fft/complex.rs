use std::f64::consts::TAU;
use std::ops::{Add, Mul, Sub};

use typecl::prelude::*;

#[derive(Clone, Copy, Debug, Default, PartialEq, DeviceType)]
#[repr(C, align(8))]
pub struct Complex {
    pub re: f32,
    pub im: f32,
}

impl Complex {
    /// `exp(-2πi * power / order)`.
    pub fn root(power: usize, order: usize) -> Self {
        let (sin, cos) = (-TAU * power as f64 / order as f64).sin_cos();
        Self::new(cos as f32, sin as f32)
    }
}

#[device]
impl Complex {
    pub const ZERO: Self = Self { re: 0.0, im: 0.0 };

    pub fn new(re: f32, im: f32) -> Self {
        Self { re, im }
    }

    /// [`root`](Self::root) in `f32`, for a `power` below the `order`.
    pub fn quick_root(power: usize, order: usize) -> Self {
        // A small angle has a small error.
        let power = power as i32 - (2 * power > order) as i32 * order as i32;
        let (sin, cos) = (power as f32 * -(std::f32::consts::TAU / order as f32)).sin_cos();
        Self::new(cos, sin)
    }

    pub fn times_minus_i(self) -> Self {
        Self::new(self.im, -self.re)
    }

    /// `self * factor + term`.
    pub fn scale_add(self, factor: f32, term: Self) -> Self {
        Self::new(
            self.re.mul_add(factor, term.re),
            self.im.mul_add(factor, term.im),
        )
    }
}

#[device]
impl Add for Complex {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self::new(self.re + other.re, self.im + other.im)
    }
}

#[device]
impl Sub for Complex {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self::new(self.re - other.re, self.im - other.im)
    }
}

#[device]
impl Mul for Complex {
    type Output = Self;

    fn mul(self, other: Self) -> Self {
        Self::new(
            self.re.mul_add(other.re, -(self.im * other.im)),
            self.re.mul_add(other.im, self.im * other.re),
        )
    }
}
