//! Finding the device code of an operator.

use std::marker::PhantomData;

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
        Eq Ne Lt Le Gt Ge PartialCmp Cmp Index IndexMut Clone From TryFrom Try Sum Product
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

/// The fact of an operator on operands whose types are settled.
pub fn settled<O, L: Operator<O, R> + ?Sized, R>(_: Slot<L>, _: O, _: Slot<R>) -> fn() -> Fact {
    || Fact::Callee(L::callee())
}

/// An operator at work on some operands.
pub struct Operation<O, L: ?Sized, R: ?Sized>(PhantomData<(O, Operands<L, R>)>);

pub fn operation<O, L: ?Sized, R: ?Sized>(_: Operands<L, R>, _: O) -> Operation<O, L, R> {
    Operation(PhantomData)
}

/// A shadow casts each [`Operation`] to this. rustc checks casts when inference is over, so the
/// operators that are marked `#[device]` cannot steer it, and no bound waits in the meantime.
pub trait OnDevice {
    fn fact(&self) -> fn() -> Fact;
}

impl<O, L: Operator<O, R> + ?Sized, R: ?Sized> OnDevice for Operation<O, L, R> {
    fn fact(&self) -> fn() -> Fact {
        || Fact::Callee(L::callee())
    }
}
