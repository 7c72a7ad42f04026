//! Free functions. The companion belongs to a struct with the function's name, which is imported
//! wherever the function is.

use proc_macro2::{Span, TokenStream};
use quote::quote;
use syn::ItemFn;

use crate::body::{Origin, STD_FUNCTIONS};
use crate::companion::Function;
use crate::syntax::{Errors, generated, is_capitalised, private};

pub fn expand(function: &ItemFn, errors: &mut Errors) -> TokenStream {
    if !is_free(function, errors) {
        return TokenStream::new();
    }
    let (visibility, name, generated) = (&function.vis, &function.sig.ident, generated());
    let companion = companion(function, Origin::Free, errors);
    quote! {
        #generated #visibility struct #name {}
        #generated impl #name { #companion }
    }
}

/// Refuses what cannot have a struct beside it.
pub fn is_free(function: &ItemFn, errors: &mut Errors) -> bool {
    let name = &function.sig.ident;
    if let Some(receiver) = function.sig.receiver() {
        errors.add(
            receiver,
            "put `#[device]` on the whole `impl`, not on one method; a kernel cannot be a method",
        );
        return false;
    }
    if is_capitalised(&name.to_string()) {
        errors.add(name, "a device function's name must start with a lower-case letter, which tells it from a constructor");
    }
    true
}

/// The items for the impl of the function's struct.
pub fn companion(function: &ItemFn, origin: Origin, errors: &mut Errors) -> TokenStream {
    let (visibility, signature) = (&function.vis, &function.sig);
    let described = Function::new(&function.attrs, signature, origin);
    let body = (Some(&*function.block), TokenStream::new());
    let mut items = described.companion(quote!(#visibility fn __twin), None, body, errors);
    // A call by such a name checks that it reaches `std`'s function, or else a marked one.
    let (private, generated) = (private(Span::call_site()), generated());
    if origin == Origin::Builtin {
        items.extend(quote!(#visibility fn __is<T>(_: #private::Slot<T>) -> #private::FromStd { #private::FromStd }));
    } else if STD_FUNCTIONS.iter().any(|it| signature.ident == it.0) {
        items.extend(
            quote!(#generated #visibility fn __is(_: #private::Slot<[u8; 0]>) -> #private::Marked { #private::Marked }),
        );
    }
    items
}
