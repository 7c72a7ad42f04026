//! The operators of primitives, and the methods of `std`'s traits.

use std::cmp::Ordering;

use typecl_macros::builtin;

use crate::DeviceType;
use crate::witness::{Operator, op};

/// A number, `bool` or `char`.
pub trait Primitive:
    DeviceType + Copy + PartialOrd + Operator<op::Lt, Self> + Operator<op::Le, Self>
{
}

/// A primitive, or a reference to one.
pub trait PrimitiveOperand {}

impl<T: Primitive> PrimitiveOperand for &T {}

/// An operator that takes primitives by value or by reference.
pub trait ByValue {}

macro_rules! members {
    ($set:ident: $($member:ty)*) => { $(impl $set for $member {})* };
}

members! {
    ByValue: op::Add op::Sub op::Mul op::Div op::Rem op::BitAnd op::BitOr op::BitXor op::Shl op::Shr
    op::AddAssign op::SubAssign op::MulAssign op::DivAssign op::RemAssign op::BitAndAssign
    op::BitOrAssign op::BitXorAssign op::ShlAssign op::ShrAssign op::Neg op::Not
}
members!(PrimitiveOperand: ());

/// `Operator` impls that leave the work to the compiler, to the impl after `=>`, or to the built-in
/// function after `=`.
macro_rules! operators {
    ($(
        [$($generics:tt)*] $ty:ty: $op:ty, $other:ty
        $(=> $target:ty: $target_op:ty, $target_other:ty)? $(= $function:ident<$($argument:ty),*>)?;
    )*) => {$(
        #[diagnostic::do_not_recommend]
        impl<$($generics)*> $crate::witness::Operator<$op, $other> for $ty
        $(where $target: $crate::witness::Operator<$target_op, $target_other>)?
        {
            #[inline]
            fn callee() -> Option<typecl_codegen::lower::Callee> {
                #[allow(unused_imports)]
                use $crate::witness::{Operator, any, callee_from};
                None$(.or(<$target as Operator<$target_op, $target_other>>::callee()))?
                    $(.or(Some(callee_from(|| $function::__twin::<$($argument),*>(any())))))?
            }
        }
    )*};
}
pub(super) use operators;

macro_rules! primitives {
    ($($ty:ty)*) => {
        members!(Primitive: $($ty)*);
        members!(PrimitiveOperand: $($ty)*);
        $(
            operators! {
                [O: ByValue, R: PrimitiveOperand] $ty: O, R;
                [O: ByValue, R: PrimitiveOperand] &$ty: O, R;
                [] $ty: op::Eq, $ty;
                [] $ty: op::Ne, $ty;
                [] $ty: op::Lt, $ty;
                [] $ty: op::Le, $ty;
                [] $ty: op::Gt, $ty;
                [] $ty: op::Ge, $ty;
                [] $ty: op::Clone, () = copy<$ty>;
                [] $ty: op::PartialCmp, $ty = partial_order<$ty>;
                [] $ty: op::Cmp, $ty = total_order<$ty>;
            }
        )*
        conversions!($($ty)*);
    };
}

/// rustc has checked that `From` exists, and between primitives it is `as`.
macro_rules! conversions {
    () => {};
    ($first:ty $(, $rest:ty)*) => {
        $(operators! {
            [] $first: op::From, $rest = cast<$rest, $first>;
            [] $rest: op::From, $first = cast<$first, $rest>;
        })*
        conversions!($($rest),*);
    };
    ($($ty:ty)*) => { conversions!($($ty),*); };
}

primitives!(u8 u16 u32 u64 usize i8 i16 i32 i64 isize f32 f64 bool char);

#[builtin]
pub fn copy<T: DeviceType>(value: &T) -> T {
    *value
}

#[builtin]
fn cast<T: Primitive, U: Primitive>(value: T) -> U {
    intrinsic!(cast(value) as U)
}

#[builtin]
fn partial_order<T: Primitive>(a: &T, b: &T) -> Option<Ordering> {
    if *a <= *b || *b <= *a {
        Some(total_order(a, b))
    } else {
        None
    }
}

#[builtin]
fn total_order<T: Primitive>(a: &T, b: &T) -> Ordering {
    if *a < *b {
        Ordering::Less
    } else if *b < *a {
        Ordering::Greater
    } else {
        Ordering::Equal
    }
}

// Lowering dereferences the operands as far as the callee needs.
macro_rules! comparisons_of_references {
    ($($op:ty)*) => {$(operators! {
        [A: ?Sized, B: ?Sized] &A: $op, &B => A: $op, B;
        [A: ?Sized, B: ?Sized] &mut A: $op, &B => A: $op, B;
        [A: ?Sized, B: ?Sized] &A: $op, &mut B => A: $op, B;
        [A: ?Sized, B: ?Sized] &mut A: $op, &mut B => A: $op, B;
    })*};
}

comparisons_of_references!(op::Eq op::Ne op::Lt op::Le op::Gt op::Ge);

operators! {
    [A: ?Sized] &A: op::PartialCmp, &A => A: op::PartialCmp, A;
    [A: ?Sized] &A: op::Cmp, &A => A: op::Cmp, A;
    [T: DeviceType + ?Sized] &T: op::Clone, () = copy<&T>;
    [T] T: op::From, T;
    [T, U] Option<T>: op::Try, Option<U>;
    [T, E, U, F] Result<T, E>: op::Try, Result<U, F> => E: op::From, F;
}

/// Short names for bounds. Traits of `std` go in brackets, and operators after them.
macro_rules! bundles {
    ($($(#[$doc:meta])* $name:ident: $([$host:ident])? $($op:ident<$other:ty>),*;)*) => {$(
        $(#[$doc])*
        #[diagnostic::on_unimplemented(
            message = "this operation on `{Self}` has no device code",
            note = "add `#[device]` to the `impl` of its trait, or derive the trait in the same attribute as `DeviceType`"
        )]
        pub trait $name: $crate::DeviceType $(+ $host)? $(+ Operator<op::$op, $other>)* {}

        #[diagnostic::do_not_recommend]
        impl<T: $crate::DeviceType + ?Sized $(+ $host)? $(+ Operator<op::$op, $other>)*> $name for T {}
    )*};
}
pub(super) use bundles;

bundles! {
    /// The device code of `Number`'s arithmetic.
    Arithmetic: Add<Self>, Sub<Self>, Mul<Self>, Div<Self>, Rem<Self>, AddAssign<Self>,
        SubAssign<Self>, MulAssign<Self>, DivAssign<Self>, RemAssign<Self>, Clone<()>;
    /// That of `Clone`.
    Cloneable: Clone<()>;
    /// That of `PartialOrd`.
    Comparable: Eq<Self>, Ne<Self>, Lt<Self>, Le<Self>, Gt<Self>, Ge<Self>, PartialCmp<Self>;
    /// That of `Int`'s other operators.
    Bitwise: Not<()>, BitAnd<Self>, BitOr<Self>, BitXor<Self>, Shl<u32>, Shr<u32>,
        BitAndAssign<Self>, BitOrAssign<Self>, BitXorAssign<Self>, ShlAssign<u32>, ShrAssign<u32>,
        Cmp<Self>;
}

#[builtin(low)]
impl<T: Cloneable> CloneMethods for T {
    fn clone(&self) -> T {
        overloaded!(<T as Clone<()>>::call(self) as T)
    }
}

#[builtin(low)]
impl<T: DeviceType> TraitMethods for T {
    fn from<U: DeviceType>(value: U) -> T
    where
        T: Operator<op::From, U>,
    {
        overloaded!(<T as From<U>>::call(value) as T)
    }

    fn into<U: DeviceType + Operator<op::From, T>>(self) -> U {
        overloaded!(<U as From<T>>::call(self) as U)
    }
}
