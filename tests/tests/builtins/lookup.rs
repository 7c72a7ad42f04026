//! The ways to call a built-in, and names that users' own methods share with them.

use typecl::prelude::*;

use crate::each_same_as_host;

#[derive(Clone, Copy, PartialEq, DeviceType)]
struct Point(f32, f32);

#[device]
impl Point {
    fn min(self, other: Self) -> Self {
        Point(self.0.min(other.0), self.1.min(other.1))
    }
}

#[device]
trait Measure {
    fn len(&self) -> f32;
    fn max(&self) -> f32;
}

#[device]
impl Measure for Point {
    fn len(&self) -> f32 {
        self.0.abs() + self.1.abs()
    }

    fn max(&self) -> f32 {
        self.0.max(self.1)
    }
}

#[device]
impl Measure for [f32; 2] {
    fn len(&self) -> f32 {
        self[0].abs() + self[1].abs()
    }

    fn max(&self) -> f32 {
        self[0].max(self[1])
    }
}

#[device]
fn is_small(x: &f32) -> bool {
    *x < 1.0
}

#[device]
fn mean<T: Float>(items: impl ExactSizeIterator<Item = T>) -> T {
    let count = items.len().cast();
    items.sum::<T>() / count
}

#[device]
fn largest<T: Ord + Copy>(items: &[T], floor: T) -> T {
    items
        .iter()
        .copied()
        .max()
        .map_or(floor, |it| it.max(floor))
}

#[device]
fn bit_length<T: Int>(value: T) -> T {
    (T::BITS - value.max(T::ZERO).leading_zeros()).cast()
}

#[test]
fn calls() {
    each_same_as_host!([([0.5, -2.0, 7.0], 3), ([4.0, 0.25, 4.0], 0)], |(
        mut v,
        n,
    ): (
        [f32; 3],
        u32
    )|
     -> f32 {
        Point(v[0], v[1]).min(Point(v[2], 0.0)).len();
        Point(v[0], v[1]).max();
        [v[0], v[1]].len();
        [v[0], v[1]].as_slice().len() as f32 + v.len() as f32;
        *(&(n as i16)).max(&2) as f32;
        **(&&n).clamp(&&1, &&2) as f32;
        *Ord::min(&n, &1) as f32;
        (&(n, 1u8)).min(&(3, 0)).1 as f32;
        *(&mut (n + 1)).max(&mut 2) as f32;
        f32::max(v[0], Float::abs(v[1]));
        Ord::max(n, u32::min(n + 2, 4)) as f32;
        {
            let mut total = 0;
            total += 2.max(n);
            total.min(9) as f32
        };
        v.iter().map(|x| x.abs().sqrt()).sum();
        v.into_iter().fold(f32::NEG_INFINITY, f32::max);
        v.into_iter().max_by(f32::total_cmp).unwrap();
        *v.iter().min_by(|a, b| a.partial_cmp(b).unwrap()).unwrap();
        {
            v.sort_by(f32::total_cmp);
            v[1]
        };
        v.into_iter().take_while(is_small).count() as f32;
        v.partition_point(is_small) as f32;
        [n, 2, 1]
            .iter()
            .max_by(|a, b| a.cmp(b))
            .unwrap()
            .gt(&2)
            .into();
        [n, 2, 1].iter().filter(|it| it.lt(&&2)).count() as f32;
        mean(v.iter().copied());
        largest(&[(n, 1u8), (2, 5)], (1, 9)).1.into();
        bit_length(n as i16).into();
        v.iter()
            .zip(v)
            .enumerate()
            .map(|(at, (x, y))| at as f32 * x * y)
            .sum::<f32>();
        (0..3)
            .map(|row| (0..=row).map(|at| v[at]).sum::<f32>())
            .product();
        (&v).into_iter().rev().copied().next().unwrap_or_default();
        {
            std::mem::drop(Some(&mut v));
            v[0]
        };
    });
}
