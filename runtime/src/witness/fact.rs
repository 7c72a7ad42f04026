//! From slots to what the compiler needs to know.

use std::sync::Arc;

use typecl_codegen::lower::{self, Callee, Definition, Fact, Options};

use super::{Slot, Twin, any, slot};
use crate::DeviceType;
use crate::device_type::derived::Bits;
use crate::launch::KernelHandle;
use crate::sys::conjure;

#[inline(always)]
pub fn ty<T: DeviceType + ?Sized>(_: Slot<T>) -> fn() -> Fact {
    || Fact::Type(T::describe())
}

pub fn append(facts: &mut Vec<fn() -> Fact>, more: &[fn() -> Fact]) {
    facts.extend_from_slice(more);
}

pub fn value<T, F: Fn() -> T>(_: Slot<F>, _: F) -> T {
    any()
}

pub fn constant<T: DeviceType, F: Fn() -> T + Copy>(_: Slot<F>) -> fn() -> Fact {
    || {
        // A huge value would overflow the stack. What is behind references shows only afterwards.
        if T::SCALARS > Fact::MAX_SCALARS {
            return Fact::Oversized;
        }
        match bits_of(conjure::<F>()) {
            bits if bits.len() > Fact::MAX_SCALARS => Fact::Oversized,
            bits => Fact::Constant(T::describe(), bits),
        }
    }
}

#[inline(never)]
fn bits_of<T: DeviceType>(evaluate: impl Fn() -> T) -> Vec<u64> {
    let mut bits = Vec::new();
    evaluate().flatten(&mut bits);
    bits
}

pub fn formatter<F: Fn(&mut Bits) -> Option<String>>(_: Slot<F>, _: F) {}

pub fn format<F: Fn(&mut Bits) -> Option<String> + Copy>(_: Slot<F>) -> fn() -> Fact {
    || {
        let render: fn(&[u64]) -> String = |bits| {
            let text = conjure::<F>()(&mut Bits(bits));
            text.unwrap_or_else(|| "(a value with an invalid bit pattern)".into())
        };
        Fact::Format(Arc::new(render))
    }
}

pub fn callee<D: Fn() -> Definition + Copy>(_: Slot<D>) -> fn() -> Fact {
    || Fact::Callee(Some(callee_of(conjure::<D>())))
}

/// The method whose companion the closure would call.
pub fn method<R, D: Fn() -> Definition + Copy>(_: impl Fn() -> Twin<R, D>) -> fn() -> Fact {
    callee(slot::<D>())
}

pub fn callee_of<D: Fn() -> Definition + Copy>(_: D) -> Callee {
    Callee {
        id: typeid::of::<D>(),
        define: || conjure::<D>()(),
    }
}

/// The kernel whose companion the first closure would call.
#[inline]
pub fn kernel<D, O>(_: impl Fn() -> Twin<(), D>, _: O) -> KernelHandle
where
    D: Fn() -> Definition + Copy,
    O: Fn() -> Options + Copy,
{
    KernelHandle {
        id: typeid::of::<D>(),
        lower: || lower::lower(callee_of(conjure::<D>()), conjure::<O>()()),
    }
}

/// The function whose companion the closure would call.
pub fn callee_from<R, D: Fn() -> Definition + Copy>(_: impl Fn() -> Twin<R, D>) -> Callee {
    callee_of(conjure::<D>())
}
