//! The methods of `PartialEq`, `PartialOrd`, `Ord` and `Ordering`.

use std::cmp::Ordering;

use typecl_macros::builtin;

use super::Int;
use super::operators::bundles;
use crate::DeviceType;
use crate::witness::{Operator, op};

bundles! {
    /// A type with device code for `==`.
    Equatable: [PartialEq] Eq<Self>;
    /// For `<`, which is all that sorting and `min` use.
    Ordered: [PartialOrd] Lt<Self>;
    /// For `partial_cmp`.
    PartiallyOrdered: PartialCmp<Self>;
    /// For `cmp`.
    TotallyOrdered: Cmp<Self>;
}

#[builtin]
pub fn order<T: TotallyOrdered + ?Sized>(a: &T, b: &T) -> Ordering {
    overloaded!(<T as Cmp<T>>::call(a, b) as _)
}

#[builtin]
pub fn partial_order<T: PartiallyOrdered + ?Sized>(a: &T, b: &T) -> Option<Ordering> {
    overloaded!(<T as PartialCmp<T>>::call(a, b) as _)
}

#[builtin]
impl<T: Int> IntOrdMethods for T {
    fn min(self, other: T) -> T {
        intrinsic!(min(self, other))
    }

    fn max(self, other: T) -> T {
        intrinsic!(max(self, other))
    }

    fn clamp(self, min: T, max: T) -> T {
        assert!(min <= max, "min > max. min = {min:?}, max = {max:?}");
        intrinsic!(min(intrinsic!(max(self, min)), max))
    }
}

// `U` is `T`, or a reference that leads to it.
#[builtin(low)]
impl<T: Ord + ?Sized> OrdMethods for T {
    fn min<U: Ord + Ordered>(self: U, other: U) -> U {
        std::cmp::min(self, other)
    }

    fn max<U: Ord + Ordered>(self: U, other: U) -> U {
        std::cmp::max(self, other)
    }

    fn clamp<U: Ord + Ordered + Operator<op::Le, U>>(self: U, min: U, max: U) -> U {
        assert!(min <= max);
        if self < min {
            min
        } else if max < self {
            max
        } else {
            self
        }
    }
}

/// One or more references to a `T`. A method call on `&&T` finds the impl for `&T`, whose other
/// operand has as many.
pub trait LeadsTo<T: ?Sized>: DeviceType {}

impl<T: DeviceType + ?Sized> LeadsTo<T> for &T {}
impl<T: DeviceType + ?Sized> LeadsTo<T> for &&T {}
impl<T: DeviceType + ?Sized> LeadsTo<T> for &&mut T {}
impl<T: DeviceType + ?Sized> LeadsTo<T> for &&&T {}

#[builtin]
fn target<'a, T: DeviceType + ?Sized, U: LeadsTo<T>>(reference: U) -> &'a T {
    // The result is coerced.
    intrinsic!(same(reference) as _)
}

#[builtin(low)]
impl<T: TotallyOrdered + ?Sized> CmpMethods for T {
    fn cmp<U: LeadsTo<T>>(&self, other: U) -> Ordering {
        order(self, target::<T, U>(other))
    }
}

#[builtin(low)]
impl<T: Equatable + Operator<op::Ne, T> + ?Sized> PartialEqMethods for T {
    fn eq<U: LeadsTo<T>>(&self, other: U) -> bool {
        self == target::<T, U>(other)
    }

    fn ne<U: LeadsTo<T>>(&self, other: U) -> bool {
        self != target::<T, U>(other)
    }
}

#[builtin(low)]
impl<T> PartialOrdMethods for T
where
    T: PartiallyOrdered
        + Ordered
        + Operator<op::Le, T>
        + Operator<op::Gt, T>
        + Operator<op::Ge, T>
        + ?Sized,
{
    fn lt<U: LeadsTo<T>>(&self, other: U) -> bool {
        self < target::<T, U>(other)
    }

    fn le<U: LeadsTo<T>>(&self, other: U) -> bool {
        self <= target::<T, U>(other)
    }

    fn gt<U: LeadsTo<T>>(&self, other: U) -> bool {
        self > target::<T, U>(other)
    }

    fn ge<U: LeadsTo<T>>(&self, other: U) -> bool {
        self >= target::<T, U>(other)
    }

    fn partial_cmp<U: LeadsTo<T>>(&self, other: U) -> Option<Ordering> {
        partial_order(self, target::<T, U>(other))
    }
}

#[builtin]
impl OrderingMethods for Ordering {
    fn is_eq(self) -> bool {
        matches!(self, Ordering::Equal)
    }

    fn is_ne(self) -> bool {
        !self.is_eq()
    }

    fn is_lt(self) -> bool {
        matches!(self, Ordering::Less)
    }

    fn is_gt(self) -> bool {
        matches!(self, Ordering::Greater)
    }

    fn is_le(self) -> bool {
        !self.is_gt()
    }

    fn is_ge(self) -> bool {
        !self.is_lt()
    }

    fn reverse(self) -> Ordering {
        match self {
            Ordering::Less => Ordering::Greater,
            Ordering::Equal => Ordering::Equal,
            Ordering::Greater => Ordering::Less,
        }
    }

    fn then(self, other: Ordering) -> Ordering {
        if self.is_eq() { other } else { self }
    }

    fn then_with(self, f: impl FnOnce() -> Ordering) -> Ordering {
        if self.is_eq() { f() } else { self }
    }
}
