//! The kinds of parameter that a kernel in OpenCL C has.

use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote, quote_spanned};
use syn::ext::IdentExt;
use syn::spanned::Spanned;
use syn::{Pat, PatType, Type, TypeReference};

use crate::syntax::{Errors, bare_type, is_atomic, last_name, private, runtime};

#[derive(Default)]
pub struct Parameter {
    /// What `launch` has for it, if anything.
    pub launched: Option<TokenStream>,
    /// The runtime's `Argument`.
    pub passed: TokenStream,
    /// The runtime's `Parameter`.
    pub described: TokenStream,
}

/// The type that `launch` takes, the `Argument`, and what makes the `Parameter` from a name.
type Parts = (Option<TokenStream>, TokenStream, TokenStream);

impl Parameter {
    pub fn parse(index: usize, typed: &PatType, errors: &mut Errors) -> Self {
        let name = match &*typed.pat {
            Pat::Ident(it) => it.ident.clone(),
            _ => format_ident!("argument{index}"),
        };
        let (ty, span) = (bare_type(&typed.ty), typed.ty.span());
        let is_local = typed.attrs.iter().any(|it| it.path().is_ident("local"));
        let private = private(span);
        let parts = match ty {
            Type::Reference(reference) if is_atomic(&reference.elem) => {
                Err("take the plain numbers by `&mut`; the OpenCL C may still use atomics on them")
            }
            Type::Reference(reference) if is_local => Ok(local(&name, reference)),
            _ if is_local => Err("take local memory by `&mut`, as in `#[local] tile: &mut [f32]`"),
            Type::Reference(reference) => Ok(shared(&name, reference)),
            _ => Ok((
                Some(quote!(#ty)),
                quote_spanned!(span=> #private::external::Argument::value(&#name)),
                quote_spanned!(span=> value::<#ty>),
            )),
        };
        let (launched, passed, describe) = parts.unwrap_or_else(|message| {
            errors.add(ty, message);
            (Some(quote!(impl Sized)), quote!(), quote!())
        });
        let text = name.unraw().to_string();
        Self {
            launched: launched.map(|ty| quote!(#name: #ty)),
            passed,
            described: quote_spanned!(span=> #private::external::Parameter::#describe(#text)),
        }
    }
}

fn shared(name: &Ident, reference: &TypeReference) -> Parts {
    let (span, target) = (reference.span(), bare_type(&reference.elem));
    let (runtime, private) = (runtime(span), private(span));
    let argument = quote_spanned!(span=> #private::external::Argument);
    let describe = quote_spanned!(span=> shared::<#target>);
    match target {
        Type::Path(path) if last_name(&path.path) == "Sampler" => (
            Some(quote!(&#target)),
            quote_spanned!(span=> #argument::sampler(#name)),
            quote!(sampler),
        ),
        _ if reference.mutability.is_some() => (
            Some(quote_spanned!(span=> &mut (impl #runtime::MutArgumentFor<#target> + ?Sized))),
            quote_spanned!(span=> #argument::write::<#target>(#name)),
            describe,
        ),
        _ => (
            Some(quote_spanned!(span=> &(impl #runtime::ArgumentFor<#target> + ?Sized))),
            quote_spanned!(span=> #argument::read::<#target>(#name)),
            describe,
        ),
    }
}

/// A launch gives a slice its length, and passes nothing for any other type.
fn local(name: &Ident, reference: &TypeReference) -> Parts {
    let (span, target) = (reference.span(), bare_type(&reference.elem));
    let (element, len, launched) = match target {
        Type::Slice(slice) => (&*slice.elem, quote!(#name), Some(quote!(usize))),
        Type::Array(syn::TypeArray { elem, len, .. }) => (&**elem, quote!(#len), None),
        _ => (target, quote!(1), None),
    };
    let private = private(span);
    (
        launched,
        quote_spanned!(span=> #private::external::Argument::local::<#element>(#len)),
        quote_spanned!(span=> local::<#element>),
    )
}
