//! The methods that take items from an iterator, which are plain loops.

use std::cmp::Ordering;

use typecl_macros::builtin;

use super::operators::operators;
use super::order::{TotallyOrdered, order};
use super::{DeviceIterator, Number};
use crate::DeviceType;
use crate::witness::{AnyIterator, Operator, op};

operators! {
    [S: Number] S: op::Sum, S = sum<S, AnyIterator<S>>;
    [S: Number] S: op::Sum, &S = sum<S, AnyIterator<S>>;
    [S: Number] S: op::Product, S = product<S, AnyIterator<S>>;
    [S: Number] S: op::Product, &S = product<S, AnyIterator<S>>;
}

#[builtin]
fn sum<S: Number, I: DeviceIterator + Iterator>(items: I) -> S {
    // The sum of no floats is -0.0.
    let mut total = S::from_f64(-0.0);
    for item in items {
        total += intrinsic!(peel(item) as S);
    }
    total
}

#[builtin]
fn product<S: Number, I: DeviceIterator + Iterator>(items: I) -> S {
    let mut total = S::ONE;
    for item in items {
        total *= intrinsic!(peel(item) as S);
    }
    total
}

#[builtin]
impl<T: DeviceType, I: DeviceIterator + Iterator<Item = T>> ConsumerMethods for I {
    fn next(&mut self) -> Option<T> {
        intrinsic!(next(self) as Option<T>)
    }

    fn nth(&mut self, count: usize) -> Option<T> {
        intrinsic!(nth(self, count) as Option<T>)
    }

    fn len(&self) -> usize {
        intrinsic!(remaining(self) as _)
    }

    fn count(self) -> usize {
        if intrinsic!(is_passive(self) as bool) {
            return intrinsic!(remaining(self) as _);
        }
        self.fold(0usize, |count, _| count.wrapping_add(1))
    }

    fn last(self) -> Option<T> {
        if intrinsic!(is_passive(self) as bool) {
            return intrinsic!(next(intrinsic!(rev(self))) as Option<T>);
        }
        self.fold(None, |_, item| Some(item))
    }

    fn for_each(self, f: impl FnMut(T)) {
        for item in self {
            f(item);
        }
    }

    fn fold<A: DeviceType>(self, mut total: A, f: impl FnMut(A, T) -> A) -> A {
        for item in self {
            total = f(total, item);
        }
        total
    }

    fn reduce(mut self, f: impl FnMut(T, T) -> T) -> Option<T> {
        // A search for the first item would be a second loop, which splits a GPU's warps.
        if !intrinsic!(has_length(self) as bool) {
            return self.fold(None, |total: Option<T>, item| match total {
                Some(total) => Some(f(total, item)),
                None => Some(item),
            });
        }
        let first = self.next()?;
        Some(self.fold(first, f))
    }

    fn sum<S: Operator<op::Sum, T>>(self) -> S {
        overloaded!(<S as Sum<T>>::call(self) as S)
    }

    fn product<S: Operator<op::Product, T>>(self) -> S {
        overloaded!(<S as Product<T>>::call(self) as S)
    }

    fn min_by(self, compare: impl FnMut(&T, &T) -> Ordering) -> Option<T> {
        self.reduce(|best, item| {
            if compare(&best, &item).is_gt() {
                item
            } else {
                best
            }
        })
    }

    fn max_by(self, compare: impl FnMut(&T, &T) -> Ordering) -> Option<T> {
        self.reduce(|best, item| {
            if compare(&best, &item).is_gt() {
                best
            } else {
                item
            }
        })
    }

    fn min(self) -> Option<T>
    where
        T: Ord + TotallyOrdered,
    {
        self.reduce(|a, b| {
            if intrinsic!(is_integer(a) as bool) {
                intrinsic!(min(a, b))
            } else if order(&a, &b).is_gt() {
                b
            } else {
                a
            }
        })
    }

    fn max(self) -> Option<T>
    where
        T: Ord + TotallyOrdered,
    {
        self.reduce(|a, b| {
            if intrinsic!(is_integer(a) as bool) {
                intrinsic!(max(a, b))
            } else if order(&a, &b).is_gt() {
                a
            } else {
                b
            }
        })
    }

    fn min_by_key<K: Ord + TotallyOrdered>(self, key: impl FnMut(&T) -> K) -> Option<T> {
        let keyed = self.map(|item| (key(&item), item));
        Some(keyed.min_by(|a, b| order(&a.0, &b.0))?.1)
    }

    fn max_by_key<K: Ord + TotallyOrdered>(self, key: impl FnMut(&T) -> K) -> Option<T> {
        let keyed = self.map(|item| (key(&item), item));
        Some(keyed.max_by(|a, b| order(&a.0, &b.0))?.1)
    }

    fn any(#[drained] &mut self, predicate: impl FnMut(T) -> bool) -> bool {
        for item in self {
            if predicate(item) {
                return true;
            }
        }
        false
    }

    fn all(#[drained] &mut self, predicate: impl FnMut(T) -> bool) -> bool {
        for item in self {
            if !predicate(item) {
                return false;
            }
        }
        true
    }

    fn position(#[drained] &mut self, predicate: impl FnMut(T) -> bool) -> Option<usize> {
        for (index, item) in self.enumerate() {
            if predicate(item) {
                return Some(index);
            }
        }
        None
    }

    fn rposition(#[drained] &mut self, predicate: impl FnMut(T) -> bool) -> Option<usize> {
        let mut index = intrinsic!(remaining(self) as usize);
        for item in intrinsic!(rev(self)) {
            index = index.wrapping_sub(1);
            if predicate(item) {
                return Some(index);
            }
        }
        None
    }

    fn find(#[drained] &mut self, predicate: impl FnMut(&T) -> bool) -> Option<T> {
        for item in self {
            if predicate(&item) {
                return Some(item);
            }
        }
        None
    }

    fn find_map<U: DeviceType>(#[drained] &mut self, f: impl FnMut(T) -> Option<U>) -> Option<U> {
        for item in self {
            if let Some(found) = f(item) {
                return Some(found);
            }
        }
        None
    }
}
