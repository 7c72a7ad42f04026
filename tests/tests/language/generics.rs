//! Generics, traits, operators and closures.

use std::ops::{Add, AddAssign, Index, IndexMut, Mul, Neg};

use typecl::prelude::*;
use typecl_tests::{device, same_as_host};

#[kernel]
fn horner<T: Number, const N: usize>(id: Id<1>, coefficients: [T; N], data: &mut [T]) {
    let mut total = T::ZERO;
    for coefficient in coefficients {
        total = total * data[id.x()] + coefficient;
    }
    data[id.x()] = total + N.cast();
}

#[test]
fn each_instantiation_is_its_own_kernel() {
    let mut floats = device().upload(&[0.5f32, 2.0]).unwrap();
    horner::launch(&device(), 2, [1.0, 2.0, 3.0], &mut floats).unwrap();
    assert_eq!(floats.to_vec().unwrap(), [7.25, 14.0]);
    let mut integers = device().upload(&[-3i64, 2]).unwrap();
    horner::launch(&device(), 2, [5, 1], &mut integers).unwrap();
    assert_eq!(integers.to_vec().unwrap(), [-12, 13]);
    assert_ne!(
        horner::source::<u8, 1>().unwrap(),
        horner::source::<u8, 2>().unwrap()
    );
}

#[derive(Clone, Copy, Debug, Default, PartialEq, DeviceType)]
struct Vector<T, const N: usize = 2>([T; N])
where
    [T; N]: Default;

#[derive(Clone, Copy, Debug, Default, PartialEq, DeviceType)]
struct Complex<T> {
    re: T,
    im: T,
}

#[device]
impl<T: Float> Complex<T> {
    const I: Self = Self {
        re: T::ZERO,
        im: T::ONE,
    };

    fn new(re: T, im: T) -> Self {
        Self { re, im }
    }

    fn norm(self) -> T {
        (self.re * self.re + self.im * self.im).sqrt()
    }

    fn turn(&mut self) -> &mut Self {
        *self = *self * Self::I;
        self
    }

    fn convert<U: Float>(&self) -> Complex<U> {
        Complex::new(self.re.cast(), self.im.cast())
    }
}

#[device]
impl<T: Add<Output = T>> Add for Complex<T> {
    type Output = Self;

    fn add(self, other: Self) -> Self::Output {
        Self {
            re: self.re + other.re,
            im: self.im + other.im,
        }
    }
}

#[device]
impl<T: Float> Mul for Complex<T> {
    type Output = Self;

    fn mul(self, other: Self) -> Self {
        let Self { re: a, im: b } = self;
        Self::new(a * other.re - b * other.im, a * other.im + b * other.re)
    }
}

#[device]
impl Mul<&Complex<f32>> for f32 {
    type Output = Complex<f32>;

    fn mul(self, other: &Complex<f32>) -> Complex<f32> {
        Complex::new(self, 0.0) * *other
    }
}

#[device]
impl<T: Float> Neg for Complex<T> {
    type Output = Self;

    fn neg(self) -> Self {
        Self::new(-self.re, -self.im)
    }
}

#[device]
impl<T: Float> AddAssign<T> for Complex<T> {
    fn add_assign(&mut self, real: T) {
        self.re += real;
    }
}

#[device]
impl Index<bool> for Complex<f32> {
    type Output = f32;

    fn index(&self, is_imaginary: bool) -> &Self::Output {
        if is_imaginary { &self.im } else { &self.re }
    }
}

#[device]
impl IndexMut<bool> for Complex<f32> {
    fn index_mut(&mut self, is_imaginary: bool) -> &mut Self::Output {
        if is_imaginary {
            &mut self.im
        } else {
            &mut self.re
        }
    }
}

#[device]
fn thrice<T>(value: T) -> T
where
    T: Copy + Add<Output = T>,
{
    value + value + value
}

#[test]
fn methods_and_operators() {
    same_as_host!([0.0, 1.5, -3.25], |x: f32| -> (
        Complex<f32>,
        Complex<f64>,
        f32,
        u8,
        bool
    ) {
        let mut z = Complex::new(x, 2.0);
        z += 0.1;
        z.turn().turn().turn();
        z[x > 0.0] *= 3.0;
        let w = -thrice(z) + 2.0 * &z * Complex::<f32>::new(1.0, z[true]);
        let zero = Vector::<f32>::default();
        (
            w,
            w.convert::<f64>(),
            Complex::norm(w),
            thrice(x as u8),
            Vector([x, 0.0]) == zero,
        )
    });
}

#[device]
trait Shape {
    type Measure: Float;
    const SIDES: u32;

    fn unit() -> Self;

    fn area(&self) -> Self::Measure;

    fn score(&self, weight: Self::Measure) -> Self::Measure {
        self.area() * weight + Self::SIDES.cast()
    }
}

#[derive(DeviceType)]
struct Square(f32);

#[derive(DeviceType)]
struct Circle(f64);

#[device]
impl Shape for Square {
    type Measure = f32;
    const SIDES: u32 = 4;

    fn unit() -> Self {
        Square(1.0)
    }

    fn area(&self) -> f32 {
        self.0 * self.0
    }
}

#[device]
impl Circle {
    fn area(&self) -> f64 {
        self.0 * self.0 * std::f64::consts::PI
    }
}

#[device]
impl Shape for Circle {
    type Measure = f64;
    const SIDES: u32 = 0;

    fn unit() -> Self {
        Self(1.0)
    }

    fn area(&self) -> f64 {
        Circle::area(self) + 1.0
    }

    fn score(&self, weight: f64) -> f64 {
        -weight
    }
}

#[device]
fn relative<S: Shape>(shape: &S) -> S::Measure {
    shape.score(S::Measure::ONE) / S::unit().area()
}

#[device]
fn corners(shape: &impl Shape) -> f64 {
    shape.area().cast()
}

/// Its `sqrt` is hidden by the inherent one, except in generic code.
#[device]
trait Root {
    fn sqrt(self) -> Self;
}

#[device]
impl Root for f32 {
    fn sqrt(self) -> f32 {
        f32::sqrt(self) + 1.0
    }
}

#[device]
fn root<T: Root>(value: T) -> T {
    value.sqrt()
}

#[test]
fn traits() {
    same_as_host!([0.5, 4.0], |x: f32| -> ([f32; 4], [f64; 4]) {
        let circle = Circle(x as f64);
        (
            [
                relative(&Square(x)),
                <Square as Shape>::unit().score(x),
                x.sqrt(),
                root(x),
            ],
            [
                relative(&circle),
                circle.area(),
                corners(&circle),
                <Circle as Shape>::area(&circle),
            ],
        )
    });
}

#[device]
fn integrate(from: f32, steps: u32, f: impl Fn(f32) -> f32) -> f32 {
    (0..steps).map(|step| f(from + step as f32)).sum()
}

#[device]
fn repeat<F: FnMut(u32)>(times: u32, action: &mut F) {
    for time in 0..times {
        action(time);
    }
}

#[device]
fn count(items: impl Iterator<Item = u32>) -> u32 {
    let mut count = 0;
    for item in items {
        count += item;
    }
    count
}

#[device]
fn double(x: u32) -> u32 {
    x * 2
}

#[test]
fn closures() {
    same_as_host!(0..6, |n: u32| -> (f32, [u32; 5]) {
        let scale = n as f32;
        let area = integrate(0.5, n, |x| {
            if x > 3.0 {
                return integrate(x, 2, |y| x * y);
            }
            x * scale
        });
        let mut total = 0;
        repeat(n, &mut |time| total += time);
        let mut counter = n;
        let mut next = move || {
            counter += 1;
            counter
        };
        counter = 50;
        let adder = |k: u32| move |x: u32| x + k;
        let (add_one, add_n) = (adder(1), adder(n));
        (
            area,
            [
                total,
                next() + next(),
                counter,
                add_one(add_n(add_one(0))),
                count((0..n).map(double)),
            ],
        )
    });
}

/// On a type parameter, `+=` is a call, which takes its left side first.
#[device]
fn deal<T: Number>(mut seed: usize) -> ([T; 4], [usize; 4]) {
    let (mut generic, mut plain) = ([T::ZERO; 4], [0; 4]);
    let mut next = || {
        seed += 1;
        seed % 4
    };
    generic[next()] += next().cast::<T>();
    plain[next()] += next();
    (generic, plain)
}

#[test]
fn an_update_evaluates_its_sides_in_rusts_order() {
    let found = same_as_host!(0..4, |seed: usize| -> ([u8; 4], [usize; 4]) { deal(seed) });
    assert_eq!(found[0], Ok(([0, 2, 0, 0], [3, 0, 0, 0])));
}
