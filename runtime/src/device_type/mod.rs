//! The types that kernels can hold, and those that buffers can.

mod compound;
pub(crate) mod derived;
mod primitive;

use typecl_codegen::types::Type;

/// A type that kernels can use. [Derive it](macro@crate::DeviceType) for your own structs and enums.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be used in a kernel",
    label = "not a device type",
    note = "kernels hold numbers of up to 64 bits, `bool`, `char`, arrays, slices, tuples, `Option`, `Result` and references",
    note = "for a struct or enum of your own, add `#[derive(DeviceType)]`; to pass a function, wrap it in a closure"
)]
pub trait DeviceType {
    /// Whether every bit pattern is a valid value and the device uses the host's layout, so that
    /// transfers copy bytes. Other types are flattened on the way out and checked on the way back.
    #[doc(hidden)]
    const PLAIN: bool;

    /// How many scalars a value flattens to, if it holds no slice.
    #[doc(hidden)]
    const SCALARS: usize;

    #[doc(hidden)]
    fn describe() -> Type;

    /// Appends the bits of each scalar, in the order that `typecl_codegen::types` lays down.
    #[doc(hidden)]
    fn flatten(&self, bits: &mut Vec<u64>);
}

/// A device type without references, which buffers can hold and launches can take by value.
/// `#[derive(DeviceType)]` implements it.
///
/// # Safety
///
/// Implement it and [`DeviceType`] by the derive only: transfers trust the layout that they describe.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be sent to a device",
    label = "not a type that a buffer or a kernel argument can hold",
    note = "use numbers of up to 64 bits, `bool`, `char`, or arrays, tuples and `Option`s of them",
    note = "for a struct or enum of your own, add `#[derive(DeviceType)]`"
)]
#[allow(unsafe_code)]
pub unsafe trait Element: DeviceType + Sized + Send + Sync + 'static {
    /// The value that flattens to `bits`, which are `SCALARS` long, or `None` if there is none.
    #[doc(hidden)]
    fn unflatten(bits: &[u64]) -> Option<Self>;
}
