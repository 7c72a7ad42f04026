//! The operators of `Wrapping`.

use std::num::Wrapping;

use typecl_macros::builtin;

use super::Int;
use super::operators::operators;
use crate::witness::op;

macro_rules! binary {
    ($($op:ident $assign:ident $name:ident $update:ident |$a:ident, $b:ident: $other:ty| $result:expr;)*) => {$(
        #[builtin]
        fn $name<T: Int>(Wrapping($a): Wrapping<T>, $b: $other) -> Wrapping<T> {
            Wrapping($result)
        }

        #[builtin]
        fn $update<T: Int>(place: &mut Wrapping<T>, other: $other) {
            *place = $name(*place, other);
        }

        operators! {
            [T: Int] Wrapping<T>: op::$op, $other = $name<T>;
            [T: Int] Wrapping<T>: op::$assign, $other = $update<T>;
        }
    )*};
}

binary! {
    Add AddAssign add add_assign |a, b: Wrapping<T>| a.wrapping_add(b.0);
    Sub SubAssign sub sub_assign |a, b: Wrapping<T>| a.wrapping_sub(b.0);
    Mul MulAssign mul mul_assign |a, b: Wrapping<T>| a.wrapping_mul(b.0);
    Div DivAssign div div_assign |a, b: Wrapping<T>| a.wrapping_div(b.0);
    Rem RemAssign rem rem_assign |a, b: Wrapping<T>| a.wrapping_rem(b.0);
    BitAnd BitAndAssign and and_assign |a, b: Wrapping<T>| a & b.0;
    BitOr BitOrAssign or or_assign |a, b: Wrapping<T>| a | b.0;
    BitXor BitXorAssign xor xor_assign |a, b: Wrapping<T>| a ^ b.0;
    Shl ShlAssign shl shl_assign |a, b: usize| a.wrapping_shl(b as u32);
    Shr ShrAssign shr shr_assign |a, b: usize| a.wrapping_shr(b as u32);
}

operators! {
    [T: Int] Wrapping<T>: op::Neg, () = neg<T>;
    [T: Int] Wrapping<T>: op::Not, () = not<T>;
}

#[builtin]
fn neg<T: Int>(value: Wrapping<T>) -> Wrapping<T> {
    Wrapping(value.0.wrapping_neg())
}

#[builtin]
fn not<T: Int>(value: Wrapping<T>) -> Wrapping<T> {
    Wrapping(!value.0)
}
