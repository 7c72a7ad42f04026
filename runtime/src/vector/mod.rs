//! Short vectors of numbers. They are ordinary device code, so host and device give the same bits.

// A loop over constant bounds is what the compiler turns into registers.
#![allow(clippy::needless_range_loop, clippy::manual_memcpy)]

mod lane;
mod operators;

use std::fmt;
use std::ops::{Index, IndexMut};

pub use lane::Lane;
use typecl_macros::builtin;

use crate::{DeviceType, Float, Number, device};

/// `N` numbers with the size and alignment of OpenCL's vector of them. `N` is 2, 3, 4, 8 or 16,
/// and three lanes take the room of four.
///
/// Operators work lane by lane, and their right side may be a number or an array too.
///
/// ```
/// use typecl::prelude::*;
///
/// let normal = Vec3::new(1.0f32, 0.0, 0.0).cross(Vec3::new(0.0, 2.0, 0.0));
/// assert_eq!(normal * 2.0 + 1.0, Vec3::new(1.0, 1.0, 5.0));
/// assert_eq!(normal.swizzle([2, 0]), Vec2::new(2.0, 0.0));
/// assert_eq!(normal.length(), 2.0);
/// ```
#[derive(Copy, DeviceType)]
#[repr(C)]
pub struct Vector<T: Lane<N>, const N: usize> {
    lanes: [T; N],
    alignment: T::Alignment,
}

/// A [`Vector`] of 2 lanes.
pub type Vec2<T> = Vector<T, 2>;
/// A [`Vector`] of 3 lanes.
pub type Vec3<T> = Vector<T, 3>;
/// A [`Vector`] of 4 lanes.
pub type Vec4<T> = Vector<T, 4>;
/// A [`Vector`] of 8 lanes.
pub type Vec8<T> = Vector<T, 8>;
/// A [`Vector`] of 16 lanes.
pub type Vec16<T> = Vector<T, 16>;

/// The vectors that have a lane of this index.
#[diagnostic::on_unimplemented(
    message = "`{Self}` has no lane {INDEX}",
    label = "x, y, z and w are the lanes 0 to 3"
)]
pub trait HasLane<const INDEX: usize> {}

macro_rules! has_lanes {
    ($($index:literal: $($count:literal)*;)*) => {$($(
        #[diagnostic::do_not_recommend]
        impl<T: Lane<$count>> HasLane<$index> for Vector<T, $count> {}
    )*)*};
}

has_lanes!(2: 3 4 8 16; 3: 4 8 16;);

#[device]
impl<T: Number> Vector<T, 2> {
    /// The vector of these lanes.
    #[inline]
    pub const fn new(x: T, y: T) -> Self {
        Self::from_array([x, y])
    }

    /// The same with one more lane.
    #[inline]
    pub const fn extend(self, z: T) -> Vector<T, 3> {
        Vector::from_array([self.lanes[0], self.lanes[1], z])
    }
}

#[device]
impl<T: Number> Vector<T, 3> {
    /// The vector of these lanes.
    #[inline]
    pub const fn new(x: T, y: T, z: T) -> Self {
        Self::from_array([x, y, z])
    }

    /// The same with one more lane.
    #[inline]
    pub const fn extend(self, w: T) -> Vector<T, 4> {
        Vector::from_array([self.lanes[0], self.lanes[1], self.lanes[2], w])
    }

    /// The cross product.
    #[inline]
    pub fn cross(self, other: Self) -> Self {
        let ([ax, ay, az], [bx, by, bz]) = (self.lanes, other.lanes);
        Self::from_array([ay * bz - az * by, az * bx - ax * bz, ax * by - ay * bx])
    }
}

#[device]
impl<T: Number> Vector<T, 4> {
    /// The vector of these lanes.
    #[inline]
    pub const fn new(x: T, y: T, z: T, w: T) -> Self {
        Self::from_array([x, y, z, w])
    }
}

#[device]
impl<T: Number + Lane<N>, const N: usize> Vector<T, N> {
    /// The vector of these lanes.
    #[inline]
    pub const fn from_array(lanes: [T; N]) -> Self {
        let alignment = <T as Lane<N>>::ALIGNMENT;
        Self { lanes, alignment }
    }

    /// `value` in every lane.
    #[inline]
    pub const fn splat(value: T) -> Self {
        Self::from_array([value; N])
    }

    /// The lanes.
    #[inline]
    pub const fn to_array(self) -> [T; N] {
        self.lanes
    }

    /// Lane 0.
    #[inline]
    pub const fn x(self) -> T {
        self.lanes[0]
    }

    /// Lane 1.
    #[inline]
    pub const fn y(self) -> T {
        self.lanes[1]
    }

    /// The first two lanes.
    #[inline]
    pub const fn xy(self) -> Vector<T, 2> {
        Vector::<T, 2>::from_array([self.lanes[0], self.lanes[1]])
    }

    /// The lanes of these indices, in any order and number: `swizzle([2, 1, 0])` is OpenCL's `.zyx`.
    ///
    /// # Panics
    ///
    /// If an index is `N` or more.
    #[inline]
    pub fn swizzle<const M: usize>(self, indices: [usize; M]) -> Vector<T, M>
    where
        T: Lane<M>,
    {
        let mut lanes = [T::ZERO; M];
        for lane in 0..M {
            lanes[lane] = self.lanes[indices[lane]];
        }
        Vector::<T, M>::from_array(lanes)
    }

    /// `function` of each lane.
    #[inline]
    pub fn map<U: Number + Lane<N>>(self, mut function: impl FnMut(T) -> U) -> Vector<U, N> {
        let mut lanes = [U::ZERO; N];
        for lane in 0..N {
            lanes[lane] = function(self.lanes[lane]);
        }
        Vector::<U, N>::from_array(lanes)
    }

    /// `function` of each lane and the same lane of `other`.
    #[inline]
    pub fn zip_map(self, other: Self, mut function: impl FnMut(T, T) -> T) -> Self {
        let mut lanes = self.lanes;
        for lane in 0..N {
            lanes[lane] = function(self.lanes[lane], other.lanes[lane]);
        }
        Self::from_array(lanes)
    }

    /// `as U` on each lane.
    #[inline]
    pub fn cast<U: Number + Lane<N>>(self) -> Vector<U, N> {
        self.map(|lane: T| lane.cast::<U>())
    }

    /// The sum of the lanes, added from the first to the last.
    #[inline]
    pub fn sum(self) -> T {
        let mut sum = self.lanes[0];
        for lane in 1..N {
            sum += self.lanes[lane];
        }
        sum
    }

    /// The dot product.
    #[inline]
    pub fn dot(self, other: Self) -> T {
        (self * other).sum()
    }

    /// The smaller of each pair of lanes. A NaN loses to a number.
    #[inline]
    #[allow(clippy::eq_op)]
    pub fn min(self, other: Self) -> Self {
        self.zip_map(other, |a: T, b: T| if b < a || a != a { b } else { a })
    }

    /// The larger of each pair of lanes. A NaN loses to a number.
    #[inline]
    #[allow(clippy::eq_op)]
    pub fn max(self, other: Self) -> Self {
        self.zip_map(other, |a: T, b: T| if b > a || a != a { b } else { a })
    }
}

impl<T: Number + Lane<N>, const N: usize> Vector<T, N> {
    /// Lane 2.
    #[inline]
    pub const fn z(self) -> T
    where
        Self: HasLane<2>,
    {
        self.lanes[2]
    }

    /// Lane 3.
    #[inline]
    pub const fn w(self) -> T
    where
        Self: HasLane<3>,
    {
        self.lanes[3]
    }

    /// The first three lanes.
    #[inline]
    pub const fn xyz(self) -> Vector<T, 3>
    where
        Self: HasLane<2>,
    {
        Vector::<T, 3>::from_array([self.lanes[0], self.lanes[1], self.lanes[2]])
    }
}

// Without the bounds of the originals, so a missing lane gets one error.
#[builtin]
impl<T: Number + Lane<N>, const N: usize> LaneMethods for Vector<T, N> {
    fn z(self) -> T {
        self.lanes[2]
    }

    fn w(self) -> T {
        self.lanes[3]
    }

    fn xyz(self) -> Vector<T, 3> {
        self.xy().extend(self.lanes[2])
    }
}

#[device]
impl<T: Float + Lane<N>, const N: usize> Vector<T, N> {
    /// The square root of `self.dot(self)`.
    #[inline]
    pub fn length(self) -> T {
        self.dot(self).sqrt()
    }

    /// `self / self.length()`.
    #[inline]
    pub fn normalize(self) -> Self {
        self / Self::splat(self.length())
    }

    /// The magnitude of each lane.
    #[inline]
    pub fn abs(self) -> Self {
        self.map(|lane: T| lane.abs())
    }
}

#[device]
impl<T: Lane<N>, const N: usize> Clone for Vector<T, N> {
    #[inline]
    fn clone(&self) -> Self {
        *self
    }
}

#[device]
impl<T: Number + Lane<N>, const N: usize> PartialEq for Vector<T, N> {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        let mut is_equal = true;
        for lane in 0..N {
            is_equal &= self.lanes[lane] == other.lanes[lane];
        }
        is_equal
    }
}

impl<T: Number + Eq + Lane<N>, const N: usize> Eq for Vector<T, N> {}

impl<T: Lane<N>, const N: usize> Index<usize> for Vector<T, N> {
    type Output = T;

    #[inline]
    fn index(&self, lane: usize) -> &T {
        &self.lanes[lane]
    }
}

impl<T: Lane<N>, const N: usize> IndexMut<usize> for Vector<T, N> {
    #[inline]
    fn index_mut(&mut self, lane: usize) -> &mut T {
        &mut self.lanes[lane]
    }
}

// A built-in panics at its caller's position, as the host's `index` does.
#[builtin]
impl<T: Lane<N>, const N: usize> Index<usize> for Vector<T, N> {
    fn index(&self, lane: usize) -> &T {
        &self.lanes[lane]
    }
}

#[builtin]
impl<T: Lane<N>, const N: usize> IndexMut<usize> for Vector<T, N> {
    fn index_mut(&mut self, lane: usize) -> &mut T {
        &mut self.lanes[lane]
    }
}

#[device]
impl<T: Number + Lane<N>, const N: usize> From<T> for Vector<T, N> {
    #[inline]
    fn from(value: T) -> Self {
        Self::splat(value)
    }
}

#[device]
impl<T: Number + Lane<N>, const N: usize> From<[T; N]> for Vector<T, N> {
    #[inline]
    fn from(lanes: [T; N]) -> Self {
        Self::from_array(lanes)
    }
}

#[device]
impl<T: Lane<N>, const N: usize> From<Vector<T, N>> for [T; N] {
    #[inline]
    fn from(vector: Vector<T, N>) -> Self {
        vector.lanes
    }
}

impl<T: Number + Lane<N>, const N: usize> Default for Vector<T, N> {
    #[inline]
    fn default() -> Self {
        Self::splat(T::ZERO)
    }
}

impl<T: fmt::Debug + Lane<N>, const N: usize> fmt::Debug for Vector<T, N> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.lanes.fmt(f)
    }
}
