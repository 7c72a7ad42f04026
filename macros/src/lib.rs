//! The macros of typecl. Use them through that crate, which documents them.
//!
//! Each macro emits the user's item as it is, and beside it a hidden *companion* that describes it
//! to the compiler: its syntax tree, and a shadow copy of its body from which rustc infers types.

#![warn(missing_docs)]

mod body;
mod bounds;
mod cfg;
mod companion;
mod derive;
mod item;
mod nesting;
mod runtime_name;
mod syntax;

use proc_macro::TokenStream;

/// Makes a function a kernel.
#[proc_macro_attribute]
pub fn kernel(options: TokenStream, item: TokenStream) -> TokenStream {
    item::expand(item::Attribute::Kernel, options.into(), item.into()).into()
}

/// Gives a kernel in OpenCL C a typed stub.
#[proc_macro_attribute]
pub fn extern_kernel(options: TokenStream, item: TokenStream) -> TokenStream {
    item::external::expand(options.into(), item.into()).into()
}

/// Lets kernels use a function, an impl or a trait.
#[proc_macro_attribute]
pub fn device(options: TokenStream, item: TokenStream) -> TokenStream {
    item::expand(item::Attribute::Device, options.into(), item.into()).into()
}

/// Defines what a method, an operator or a function of `std` does on a device.
#[doc(hidden)]
#[proc_macro_attribute]
pub fn builtin(options: TokenStream, item: TokenStream) -> TokenStream {
    item::expand(item::Attribute::Builtin, options.into(), item.into()).into()
}

/// Lets kernels and buffers hold a struct or an enum.
#[proc_macro_derive(DeviceType)]
pub fn derive_device_type(item: TokenStream) -> TokenStream {
    derive::expand(item.into()).into()
}
