//! Operators, lane by lane.

use std::ops::*;

use typecl_macros::builtin;

use super::{Lane, Vector};
use crate::witness::{Operator, op};
use crate::{Int, Number};

/// One body for the host and the device. Both overflow as the caller does, and panic at its position.
macro_rules! operator {
    ([$($generics:tt)*] $name:ident$(<$other:ty>)? for $ty:ty $(=> $output:ty)?; $($method:tt)*) => {
        impl<$($generics)*> $name$(<$other>)? for $ty {
            $(type Output = $output;)?

            #[inline]
            #[track_caller]
            $($method)*
        }

        #[builtin]
        impl<$($generics)*> $name$(<$other>)? for $ty {
            $($method)*
        }
    };
}

/// What may stand on the right of an operator: a vector, an array, or a number for every lane.
#[crate::device]
#[diagnostic::on_unimplemented(
    message = "a vector of {N} lanes of `{T}` cannot be combined with `{Self}`",
    label = "expected such a vector, `[{T}; {N}]` or `{T}`"
)]
pub trait Operand<T: Lane<N>, const N: usize>: crate::DeviceType + Copy {
    /// Its value for each lane.
    fn into_lanes(self) -> [T; N];
}

macro_rules! operands {
    ($($ty:ty: |$this:ident| $lanes:expr;)*) => {$(
        #[crate::device]
        #[diagnostic::do_not_recommend]
        impl<T: Number + Lane<N>, const N: usize> Operand<T, N> for $ty {
            #[inline]
            fn into_lanes($this) -> [T; N] {
                $lanes
            }
        }
    )*};
}

operands! {
    Vector<T, N>: |self| self.lanes;
    [T; N]: |self| self;
    T: |self| [self; N];
}

macro_rules! binary {
    ($bound:ident: $($name:ident $method:ident $assign:ident $assign_method:ident $op:tt,)*) => {$(
        operator! {
            [T: $bound + Lane<N>, R: Operand<T, N>, const N: usize] $name<R> for Vector<T, N> => Self;
            fn $method(self, other: R) -> Self {
                let (mut result, other) = (self, other.into_lanes());
                for lane in 0..N {
                    result.lanes[lane] = self.lanes[lane] $op other[lane];
                }
                result
            }
        }

        operator! {
            [T: $bound + Lane<N>, R: Operand<T, N>, const N: usize] $assign<R> for Vector<T, N>;
            fn $assign_method(&mut self, other: R) {
                *self = *self $op other;
            }
        }
    )*};
}

binary! {
    Number:
    Add add AddAssign add_assign +,
    Sub sub SubAssign sub_assign -,
    Mul mul MulAssign mul_assign *,
    Div div DivAssign div_assign /,
    Rem rem RemAssign rem_assign %,
}

binary! {
    Int:
    BitAnd bitand BitAndAssign bitand_assign &,
    BitOr bitor BitOrAssign bitor_assign |,
    BitXor bitxor BitXorAssign bitxor_assign ^,
}

macro_rules! shifts {
    ($($name:ident $method:ident $assign:ident $assign_method:ident $op:tt,)*) => {$(
        operator! {
            [T: Int + Lane<N>, const N: usize] $name<u32> for Vector<T, N> => Self;
            fn $method(self, bits: u32) -> Self {
                let mut result = self;
                for lane in 0..N {
                    result.lanes[lane] = self.lanes[lane] $op bits;
                }
                result
            }
        }

        operator! {
            [T: Int + Lane<N>, const N: usize] $assign<u32> for Vector<T, N>;
            fn $assign_method(&mut self, bits: u32) {
                *self = *self $op bits;
            }
        }
    )*};
}

shifts! {
    Shl shl ShlAssign shl_assign <<,
    Shr shr ShrAssign shr_assign >>,
}

macro_rules! unary {
    ($($name:ident $method:ident $op:tt,)*) => {$(
        operator! {
            [T: Number + $name<Output = T> + Operator<op::$name, ()> + Lane<N>, const N: usize]
            $name for Vector<T, N> => Self;
            fn $method(self) -> Self {
                let mut result = self;
                for lane in 0..N {
                    result.lanes[lane] = $op self.lanes[lane];
                }
                result
            }
        }
    )*};
}

unary!(Neg neg -, Not not !,);

/// Rust allows these only for each type by name.
macro_rules! scaling {
    ($($ty:ident)*) => {$(
        #[crate::device]
        impl<const N: usize> Mul<Vector<$ty, N>> for $ty
        where
            $ty: Lane<N>,
        {
            type Output = Vector<$ty, N>;

            #[inline]
            fn mul(self, vector: Vector<$ty, N>) -> Vector<$ty, N> {
                vector * self
            }
        }
    )*};
}

scaling!(f32 f64);
