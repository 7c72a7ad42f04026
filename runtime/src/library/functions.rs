//! The free functions of `std` that kernels can call. The macros list them in `STD_FUNCTIONS`.

use typecl_macros::builtin;

use crate::DeviceType;
use crate::witness::{Operator, op};

#[builtin]
pub fn convert<A: DeviceType, B: Operator<op::From, A>>(value: A) -> B {
    overloaded!(<B as From<A>>::call(value) as B)
}

#[builtin]
pub fn swap<T: DeviceType>(a: &mut T, b: &mut T) {
    (*a, *b) = (*b, *a);
}
