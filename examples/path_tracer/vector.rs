//! Points, directions and colours.

use std::iter::Sum;
use std::ops::{Add, Div, Mul, MulAssign, Neg, Sub};

use typecl::prelude::*;

#[derive(Clone, Copy, DeviceType)]
pub struct Vec3 {
    pub x: f32,
    pub y: f32,
    pub z: f32,
}

#[device]
impl Vec3 {
    pub const ZERO: Self = Self::splat(0.0);
    pub const ONE: Self = Self::splat(1.0);

    pub const fn new(x: f32, y: f32, z: f32) -> Self {
        Self { x, y, z }
    }

    pub const fn splat(value: f32) -> Self {
        Self::new(value, value, value)
    }

    pub fn dot(self, other: Self) -> f32 {
        self.x * other.x + self.y * other.y + self.z * other.z
    }

    pub fn unit(self) -> Self {
        self / self.dot(self).sqrt()
    }

    pub fn reflect(self, normal: Self) -> Self {
        self - 2.0 * self.dot(normal) * normal
    }

    /// `None` where the reflection is total.
    pub fn refract(self, normal: Self, ratio: f32) -> Option<Self> {
        let cos = (-self.dot(normal)).min(1.0);
        let square = 1.0 - ratio.powi(2) * (1.0 - cos * cos);
        (square >= 0.0).then(|| ratio * self + (ratio * cos - square.sqrt()) * normal)
    }
}

macro_rules! by_axis {
    ($($trait:ident $method:ident $sign:tt;)*) => {$(
        #[device]
        impl $trait for Vec3 {
            type Output = Self;

            fn $method(self, other: Self) -> Self {
                Self::new(self.x $sign other.x, self.y $sign other.y, self.z $sign other.z)
            }
        }
    )*};
}

by_axis! {
    Add add +;
    Sub sub -;
    Mul mul *;
}

#[device]
impl Mul<Vec3> for f32 {
    type Output = Vec3;

    fn mul(self, vector: Vec3) -> Vec3 {
        Vec3::splat(self) * vector
    }
}

#[device]
impl Div<f32> for Vec3 {
    type Output = Self;

    #[allow(clippy::suspicious_arithmetic_impl)]
    fn div(self, divisor: f32) -> Self {
        divisor.recip() * self
    }
}

#[device]
impl Neg for Vec3 {
    type Output = Self;

    fn neg(self) -> Self {
        -1.0 * self
    }
}

#[device]
impl MulAssign for Vec3 {
    fn mul_assign(&mut self, other: Self) {
        *self = *self * other;
    }
}

#[device]
impl Sum for Vec3 {
    fn sum<I: Iterator<Item = Self>>(vectors: I) -> Self {
        vectors.fold(Self::ZERO, Add::add)
    }
}

#[device]
impl From<Vec3> for [f32; 3] {
    fn from(Vec3 { x, y, z }: Vec3) -> Self {
        [x, y, z]
    }
}
