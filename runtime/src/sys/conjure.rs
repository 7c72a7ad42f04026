//! Values out of nothing but their types.

use crate::Element;

/// The one value of a closure type that holds no data.
///
/// Only the `witness` module calls it, for closures that the macros wrote. Those capture nothing
/// but slots, which are empty structs.
pub fn conjure<F: Copy>() -> F {
    const { assert!(size_of::<F>() == 0) };
    // SAFETY: the type has no bytes, and is inhabited and without invariants, as said above.
    unsafe { std::mem::zeroed() }
}

/// A copy of `value`, as each work item gets one.
#[inline]
pub fn duplicate<T: Element>(value: &T) -> T {
    // SAFETY: an element is made of numbers and owns nothing, since the derive refuses `Drop`.
    unsafe { std::ptr::read(value) }
}
