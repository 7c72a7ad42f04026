//! The kinds of parameter that a kernel has after its id.

use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{Pat, PatType, Type, TypeReference};

use crate::syntax::{
    Errors, atomic_name, bare_type, generic_arguments, is_atomic, is_primitive_name, last_name,
    private, runtime,
};

pub struct Parameter<'a> {
    pub name: Ident,
    pub ty: &'a Type,
    pub is_local: bool,
    pub passing: Passing,
}

/// How a parameter gets from the stubs to the device.
#[derive(Default)]
pub struct Passing {
    /// The type that `launch` takes and the runtime's `Argument` for it, if it takes anything.
    pub launched: Option<(TokenStream, TokenStream)>,
    /// The argument of the function in `on_host`, if that is not the stub's own.
    pub on_host: Option<TokenStream>,
    /// The fact of its type.
    pub fact: TokenStream,
    /// What a generic kernel must ask of it.
    pub bound: Option<syn::WherePredicate>,
}

type Parsed = Result<Passing, &'static str>;

impl<'a> Parameter<'a> {
    pub fn parse(index: usize, typed: &'a PatType, kernel: &Ident, errors: &mut Errors) -> Self {
        let name = match &*typed.pat {
            Pat::Ident(it) if it.ident != "device" && it.ident != "grid" && it.ident != *kernel => {
                it.ident.clone()
            }
            _ => format_ident!("argument{index}"),
        };
        let (ty, is_local) = (
            &*typed.ty,
            typed.attrs.iter().any(|it| it.path().is_ident("local")),
        );
        let passing = match bare_type(ty) {
            Type::Reference(it) if is_narrow_atomic(&it.elem) => {
                Err("devices have atomics only for 32-bit and 64-bit numbers; use `AtomicU32`")
            }
            Type::Reference(it) if it.mutability.is_some() && is_atomic(&it.elem) => {
                Err("work items share atomics, so take them by `&`")
            }
            Type::Reference(reference) if is_local => local(&name, reference),
            _ if is_local => Err(
                "local memory is shared, so take it by `&mut`, as in `#[local] tile: &mut [f32; 256]`",
            ),
            Type::Reference(reference) => buffer(&name, reference),
            Type::ImplTrait(_) => Err(
                "a launch cannot take `impl Trait`; name a type parameter, or put a closure's data in a struct",
            ),
            _ => Ok(value(&name, ty)),
        };
        let passing = passing.unwrap_or_else(|message| {
            errors.add(ty, message);
            Passing {
                launched: Some((quote!(impl Sized), quote!())),
                ..Passing::default()
            }
        });
        Self {
            name,
            ty,
            is_local,
            passing,
        }
    }
}

/// Every use of an element type goes through the token, so a wrong one gets one error.
fn element(element: &TokenStream, at: &impl Spanned) -> (TokenStream, Option<syn::WherePredicate>) {
    let (runtime, private) = (runtime(at.span()), private(at.span()));
    let token = quote_spanned!(at.span()=> #private::parameter::<#element>());
    (token, syn::parse2(quote!(#element: #runtime::Element)).ok())
}

fn value(name: &Ident, ty: &Type) -> Passing {
    let (token, bound) = element(&quote!(#ty), ty);
    Passing {
        launched: Some((quote!(#ty), quote!((#token.value)(&#name)))),
        on_host: Some(quote!((#token.duplicate)(&#name))),
        fact: quote!(#token.value_type),
        bound,
    }
}

fn buffer(name: &Ident, reference: &TypeReference) -> Parsed {
    let (span, target) = (reference.span(), bare_type(&reference.elem));
    let (runtime, private) = (runtime(span), private(span));
    let is_alias =
        |name: &str| !is_primitive_name(name) && !matches!(name, "Vec" | "str" | "String");
    let is_mutable = reference.mutability.is_some();
    let (item, dimensions) = match target {
        Type::Slice(syn::TypeSlice { elem, .. }) => (quote!(#elem), None),
        Type::Path(path) if is_alias(&last_name(&path.path)) => {
            match (
                &*last_name(&path.path),
                &generic_arguments(&path.path)[..],
                is_mutable,
            ) {
                ("Array", [item, dimensions], _) => (quote!(#item), Some(quote!(#dimensions))),
                ("Image", [_, _, ..], true) => {
                    return Err(
                        "a kernel only reads an `Image`; take one that it writes as `&mut OutputImage`",
                    );
                }
                ("OutputImage", [_, _, ..], false) => {
                    return Err(
                        "a kernel only writes an `OutputImage`; take it by `&mut`, or read an `&Image`",
                    );
                }
                _ if is_atomic(target) => (quote!(#target), None),
                _ => (
                    quote_spanned!(span=> <#path as #private::Shared>::Element),
                    None,
                ),
            }
        }
        _ => {
            return Err(
                "a kernel takes a buffer as `&[T]` or `&Array<T, D>`, and anything else by value",
            );
        }
    };
    // Atomics are written, so their buffer of plain numbers must not be another argument as well.
    let (item, passed, fact) = if is_atomic(target) {
        let item = quote_spanned!(span=> <#item as #runtime::atomic::Atomic>::Value);
        let passed = dimensions.map_or(quote!([#item]), |it| quote!(#runtime::Array<#item, #it>));
        (
            item,
            passed,
            Some(quote_spanned!(span=> #private::ty(#private::slot::<&#target>()))),
        )
    } else {
        (item, quote!(#target), None)
    };
    let (token, bound) = element(&item, reference);
    let launched = match is_mutable || is_atomic(target) {
        true => (
            quote_spanned!(span=> &mut (impl #runtime::MutArgumentFor<#passed> + ?Sized)),
            quote!(#token.write::<#passed>(#name)),
        ),
        false => (
            quote_spanned!(span=> &(impl #runtime::ArgumentFor<#passed> + ?Sized)),
            quote!(#token.read::<#passed>(#name)),
        ),
    };
    Ok(Passing {
        launched: Some(launched),
        on_host: None,
        fact: fact.unwrap_or_else(|| quote!(#token.buffer_type::<#target>())),
        bound,
    })
}

/// A launch gives a slice its length, and passes nothing for any other type.
fn local(name: &Ident, reference: &TypeReference) -> Parsed {
    let (span, target) = (reference.span(), bare_type(&reference.elem));
    if reference.mutability.is_none() && !is_atomic(target) {
        return Err("local memory starts as zeros, so take it by `&mut` to write it");
    }
    let private = private(span);
    let len = (quote!(usize), quote!(#private::Argument::value(&#name)));
    Ok(Passing {
        launched: matches!(target, Type::Slice(_)).then_some(len),
        on_host: None,
        fact: quote_spanned!(span=> #private::local_type::<#target>()),
        bound: syn::parse2(quote!(#target: #private::Local)).ok(),
    })
}

fn is_narrow_atomic(ty: &Type) -> bool {
    let is_narrow = |name: String| {
        matches!(
            &*name,
            "AtomicBool" | "AtomicU8" | "AtomicI8" | "AtomicU16" | "AtomicI16"
        )
    };
    atomic_name(ty).is_some_and(is_narrow)
}
