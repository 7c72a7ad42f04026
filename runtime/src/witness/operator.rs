//! Finding the device code of an operator.

use typecl_codegen::lower::{Callee, Fact};

use super::{Slot, any, slot};

/// The operators, and the methods of `std`'s other traits.
pub mod op {
    macro_rules! operators {
        ($($name:ident)*) => { $(pub struct $name;)* };
    }

    operators! {
        Add Sub Mul Div Rem BitAnd BitOr BitXor Shl Shr Neg Not
        AddAssign SubAssign MulAssign DivAssign RemAssign
        BitAndAssign BitOrAssign BitXorAssign ShlAssign ShrAssign
        Eq Ne Lt Le Gt Ge PartialCmp Cmp Index IndexMut Clone From Try
    }
}

/// `Self` and `R` are the operands of `O`, or `R` is `()`.
#[diagnostic::on_unimplemented(
    message = "this operation on `{Self}` has no device code",
    label = "cannot be used in a kernel",
    note = "add `#[device]` to the `impl` of its trait, or derive the trait in the same attribute as `DeviceType`",
    note = "a derived impl needs the same of each field's type"
)]
pub trait Operator<O, R: ?Sized> {
    /// Nothing for an operation that the compiler has built in.
    fn callee() -> Option<Callee>;
}

pub type Operands<L, R> = Slot<(Slot<L>, Slot<R>)>;

pub fn pair<L: ?Sized, R: ?Sized>(_: Slot<L>, _: Slot<R>) -> Operands<L, R> {
    slot()
}

pub fn both<L, R>(_: L, _: R) -> Operands<L, R> {
    slot()
}

pub fn operand<T>(_: Operands<T, ()>, _: &T) -> T {
    any()
}

pub fn operands<L: ?Sized, R: ?Sized>(_: Operands<L, R>, _: &L) -> (Slot<L>, Slot<R>) {
    any()
}

/// [`operator`] for operands whose types are settled.
pub fn settled<O, L: Operator<O, R> + ?Sized, R>(_: Slot<L>, _: O, _: Slot<R>) -> fn() -> Fact {
    || Fact::Callee(L::callee())
}

/// Hides `T` for as long as `Self` may be either integer type, which is until inference is over.
pub trait Gate<T: ?Sized> {
    type Open: ?Sized;
}

impl<T: ?Sized> Gate<T> for i32 {
    type Open = T;
}

impl<T: ?Sized> Gate<T> for i64 {
    type Open = T;
}

pub fn operator<O, L: ?Sized, R: ?Sized, G>(_: Operands<L, R>, _: O, _: G) -> fn() -> Fact
where
    G: Gate<L, Open: Operator<O, R>>,
{
    || Fact::Callee(G::Open::callee())
}
