//! Atomics in buffers and local memory.
//!
//! Kernels use `std`'s own integer atomics, and the two here for floats. A parameter of type
//! `&[AtomicU32]` takes a `&mut Buffer<u32>` in a launch.
//!
//! ```
//! use typecl::atomic::{AtomicU32, Ordering};
//! use typecl::prelude::*;
//!
//! #[kernel]
//! fn count(id: Id<1>, bytes: &[u8], bins: &[AtomicU32]) {
//!     bins[bytes[id.x()] as usize].fetch_add(1, Ordering::Relaxed);
//! }
//!
//! let device = Device::best()?;
//! let mut bins = device.zeros(3)?;
//! count::launch(&device, 4, &device.upload(&[2, 0, 2, 2])?, &mut bins)?;
//! assert_eq!(bins.to_vec()?, [1, 0, 3]);
//! # Ok::<(), typecl::Error>(())
//! ```

pub use std::sync::atomic::{
    AtomicI32, AtomicI64, AtomicIsize, AtomicU32, AtomicU64, AtomicUsize, Ordering,
};

use typecl_codegen::types::{Kind, Type};
use typecl_macros::builtin;

use crate::{DeviceType, Element, Int, Number};

/// A number that many work items may update at once.
#[diagnostic::on_unimplemented(
    message = "a kernel cannot use `{Self}`",
    note = "devices have atomics for 32-bit and 64-bit numbers"
)]
pub trait Atomic: DeviceType + Sized {
    /// The element type of its buffer.
    type Value: Number;
    /// The integer with the same bits.
    #[doc(hidden)]
    type Bits: Int;
    #[doc(hidden)]
    const IS_FLOAT: bool;
}

/// What local memory can hold.
#[diagnostic::on_unimplemented(
    message = "local memory cannot hold `{Self}`",
    note = "it holds what a buffer can, atomics, and arrays of those"
)]
pub trait Local: DeviceType {}

#[diagnostic::do_not_recommend]
impl<T: Element> Local for T {}
#[diagnostic::do_not_recommend]
impl<T: Local> Local for [T] {}

macro_rules! atomics {
    ($($name:ident: $value:ty, $bits:ty;)*) => {$(
        impl Atomic for $name {
            type Value = $value;
            type Bits = $bits;
            const IS_FLOAT: bool = 0.5 as $value != 0 as $value;
        }

        impl Local for $name {}
        impl<const N: usize> Local for [$name; N] {}
        impl<const N: usize, const M: usize> Local for [[$name; N]; M] {}

        impl DeviceType for $name {
            const PLAIN: bool = true;
            const SCALARS: usize = 1;

            fn describe() -> Type {
                Type::structure(Kind::Atomic, [("", <$value>::describe())])
            }

            fn flatten(&self, bits: &mut Vec<u64>) {
                self.load(Ordering::Relaxed).flatten(bits);
            }
        }
    )*};
}

atomics! {
    AtomicU32: u32, u32;
    AtomicI32: i32, i32;
    AtomicU64: u64, u64;
    AtomicI64: i64, i64;
    AtomicUsize: usize, usize;
    AtomicIsize: isize, isize;
    AtomicF32: f32, u32;
    AtomicF64: f64, u64;
}

const ORDERINGS: [(&str, Ordering); 5] = [
    ("Relaxed", Ordering::Relaxed),
    ("Release", Ordering::Release),
    ("Acquire", Ordering::Acquire),
    ("AcqRel", Ordering::AcqRel),
    ("SeqCst", Ordering::SeqCst),
];

impl DeviceType for Ordering {
    const PLAIN: bool = false;
    const SCALARS: usize = 1;

    fn describe() -> Type {
        Type::enumeration(ORDERINGS.map(|(name, order)| (name, order as i128, Type::tuple([]))))
    }

    fn flatten(&self, bits: &mut Vec<u64>) {
        bits.push(ORDERINGS.iter().take_while(|it| it.1 != *self).count() as u64);
    }
}

macro_rules! float_atomics {
    ($($name:ident($bits:ident): $float:ident;)*) => {$(
        #[doc = concat!("An `", stringify!($float), "` that can be shared between work items or threads.")]
        ///
        /// The order of additions is open, so their rounding may differ from run to run.
        #[derive(Debug, Default)]
        pub struct $name($bits);

        impl $name {
            /// Makes one on the host.
            pub const fn new(value: $float) -> Self {
                Self($bits::new(value.to_bits()))
            }

            /// Its value, on the host.
            pub const fn into_inner(self) -> $float {
                $float::from_bits(self.0.into_inner())
            }

            /// Its value.
            pub fn load(&self, order: Ordering) -> $float {
                $float::from_bits(self.0.load(order))
            }

            /// Sets its value.
            pub fn store(&self, value: $float, order: Ordering) {
                self.0.store(value.to_bits(), order);
            }

            /// Sets its value, and returns the previous one, as the methods below do.
            pub fn swap(&self, value: $float, order: Ordering) -> $float {
                $float::from_bits(self.0.swap(value.to_bits(), order))
            }

            /// Adds `value`.
            pub fn fetch_add(&self, value: $float, order: Ordering) -> $float {
                self.apply(order, |old| old + value)
            }

            /// Subtracts `value`.
            pub fn fetch_sub(&self, value: $float, order: Ordering) -> $float {
                self.fetch_add(-value, order)
            }

            /// Keeps the lesser of the two, or the one that is no NaN.
            pub fn fetch_min(&self, value: $float, order: Ordering) -> $float {
                self.apply(order, |old| old.min(value))
            }

            /// Keeps the greater of the two, or the one that is no NaN.
            pub fn fetch_max(&self, value: $float, order: Ordering) -> $float {
                self.apply(order, |old| old.max(value))
            }

            fn apply(&self, order: Ordering, new: impl Fn($float) -> $float) -> $float {
                let new = |old| new($float::from_bits(old)).to_bits();
                $float::from_bits(self.0.update(order, Ordering::Relaxed, new))
            }
        }
    )*};
}

float_atomics! {
    AtomicF32(AtomicU32): f32;
    AtomicF64(AtomicU64): f64;
}

/// Orders the caller's accesses for all work items of the device, as [`std::sync::atomic::fence`].
#[builtin]
#[host(std::sync::atomic::fence(order))]
pub fn fence(order: Ordering) {
    assert!(
        !matches!(order, Ordering::Relaxed),
        "there is no such thing as a relaxed fence"
    );
    intrinsic!(atomic_fence() as ())
}

/// Runs a relaxed `operation` between the fences that `order` asks for.
#[builtin]
fn ordered<T: DeviceType>(order: Ordering, operation: impl FnOnce() -> T) -> T {
    if !matches!(order, Ordering::Relaxed | Ordering::Acquire) {
        intrinsic!(atomic_fence() as ());
    }
    let result = operation();
    if !matches!(order, Ordering::Relaxed | Ordering::Release) {
        intrinsic!(atomic_fence() as ());
    }
    result
}

/// Replaces the bits of `atomic` with what `new` makes of them, unless that is `None`.
#[builtin]
fn replace_bits<A: Atomic>(
    atomic: &A,
    mut new: impl FnMut(A::Bits) -> Option<A::Bits>,
) -> Result<A::Bits, A::Bits> {
    let mut old = intrinsic!(atomic_or(atomic, A::Bits::ZERO) as A::Bits);
    while let Some(bits) = new(old) {
        let found = intrinsic!(atomic_compare_exchange(atomic, old, bits) as A::Bits);
        if found == old {
            return Ok(old);
        }
        old = found;
    }
    Err(old)
}

/// Integer atomics have all these methods of `std`'s. A method that a float atomic lacks on the
/// host cannot be called on it, so the two share those that only move bits.
#[builtin]
impl<A: Atomic> AtomicMethods for A {
    fn load(&self, order: Ordering) -> A::Value {
        assert!(
            !matches!(order, Ordering::Release),
            "there is no such thing as a release load"
        );
        assert!(
            !matches!(order, Ordering::AcqRel),
            "there is no such thing as an acquire-release load"
        );
        value_of::<A>(ordered(order, || {
            intrinsic!(atomic_or(self, A::Bits::ZERO) as A::Bits)
        }))
    }

    fn store(&self, value: A::Value, order: Ordering) {
        assert!(
            !matches!(order, Ordering::Acquire),
            "there is no such thing as an acquire store"
        );
        assert!(
            !matches!(order, Ordering::AcqRel),
            "there is no such thing as an acquire-release store"
        );
        ordered(order, || {
            intrinsic!(atomic_swap(self, bits_of::<A>(value)) as A::Bits)
        });
    }

    fn swap(&self, value: A::Value, order: Ordering) -> A::Value {
        value_of::<A>(ordered(order, || {
            intrinsic!(atomic_swap(self, bits_of::<A>(value)) as A::Bits)
        }))
    }

    fn fetch_add(&self, value: A::Value, order: Ordering) -> A::Value {
        ordered(order, || intrinsic!(atomic_add(self, value) as A::Value))
    }

    fn fetch_sub(&self, value: A::Value, order: Ordering) -> A::Value {
        ordered(order, || {
            intrinsic!(atomic_add(self, intrinsic!(neg(value))) as A::Value)
        })
    }

    fn fetch_and(&self, value: A::Value, order: Ordering) -> A::Value {
        ordered(order, || intrinsic!(atomic_and(self, value) as A::Value))
    }

    fn fetch_or(&self, value: A::Value, order: Ordering) -> A::Value {
        ordered(order, || intrinsic!(atomic_or(self, value) as A::Value))
    }

    fn fetch_xor(&self, value: A::Value, order: Ordering) -> A::Value {
        ordered(order, || intrinsic!(atomic_xor(self, value) as A::Value))
    }

    fn fetch_nand(&self, value: A::Value, order: Ordering) -> A::Value {
        let (Ok(old) | Err(old)) = ordered(order, || {
            replace_bits(self, |old| Some(!(old & bits_of::<A>(value))))
        });
        value_of::<A>(old)
    }

    fn fetch_min(&self, value: A::Value, order: Ordering) -> A::Value {
        if A::IS_FLOAT {
            return keep_better(self, value, order, |old| value < old);
        }
        ordered(order, || intrinsic!(atomic_min(self, value) as A::Value))
    }

    fn fetch_max(&self, value: A::Value, order: Ordering) -> A::Value {
        if A::IS_FLOAT {
            return keep_better(self, value, order, |old| value > old);
        }
        ordered(order, || intrinsic!(atomic_max(self, value) as A::Value))
    }

    fn compare_exchange(
        &self,
        current: A::Value,
        new: A::Value,
        success: Ordering,
        failure: Ordering,
    ) -> Result<A::Value, A::Value> {
        exchange_if(self, [current, new], either(success, failure))
    }

    fn compare_exchange_weak(
        &self,
        current: A::Value,
        new: A::Value,
        success: Ordering,
        failure: Ordering,
    ) -> Result<A::Value, A::Value> {
        exchange_if(self, [current, new], either(success, failure))
    }

    fn fetch_update<F: FnMut(A::Value) -> Option<A::Value>>(
        &self,
        set: Ordering,
        fetch: Ordering,
        new: F,
    ) -> Result<A::Value, A::Value> {
        let outcome = ordered(either(set, fetch), || {
            replace_bits(self, |old| new(value_of::<A>(old)).map(bits_of::<A>))
        });
        intrinsic!(same(outcome) as _)
    }
}

#[builtin]
fn exchange_if<A: Atomic>(
    atomic: &A,
    [current, new]: [A::Value; 2],
    order: Ordering,
) -> Result<A::Value, A::Value> {
    let found = ordered(order, || {
        intrinsic!(atomic_compare_exchange(atomic, current, new) as A::Value)
    });
    if found == current {
        Ok(found)
    } else {
        Err(found)
    }
}

#[builtin]
fn bits_of<A: Atomic>(value: A::Value) -> A::Bits {
    if A::IS_FLOAT {
        intrinsic!(bitcast(value) as A::Bits)
    } else {
        value.cast()
    }
}

#[builtin]
fn value_of<A: Atomic>(bits: A::Bits) -> A::Value {
    if A::IS_FLOAT {
        intrinsic!(bitcast(bits) as A::Value)
    } else {
        bits.cast()
    }
}

/// Stores a float if `is_better` than the old one, or if that is a NaN.
#[builtin]
fn keep_better<A: Atomic>(
    atomic: &A,
    value: A::Value,
    order: Ordering,
    is_better: impl Fn(A::Value) -> bool,
) -> A::Value {
    let replaces = |old: A::Value| is_better(old) || old != old;
    let (Ok(old) | Err(old)) = ordered(order, || {
        replace_bits(atomic, |old| {
            replaces(value_of::<A>(old)).then_some(bits_of::<A>(value))
        })
    });
    value_of::<A>(old)
}

/// An ordering as strong as those for an exchange's success and its failure.
#[builtin]
fn either(success: Ordering, failure: Ordering) -> Ordering {
    match failure {
        Ordering::Relaxed => success,
        Ordering::Release => panic!("there is no such thing as a release failure ordering"),
        Ordering::AcqRel => panic!("there is no such thing as an acquire-release failure ordering"),
        _ => Ordering::SeqCst,
    }
}
