//! `#[builtin]`, with which the runtime says what `std`'s functions do on a device. The runtime's
//! `library` module documents its forms.

use proc_macro2::{Ident, Span, TokenStream, TokenTree};
use quote::{ToTokens, format_ident, quote};
use syn::parse::Parser;
use syn::punctuated::Punctuated;
use syn::{Item, ItemFn, ItemImpl, ItemTrait, Token, TraitItem, Type, parse_quote};

use super::implementation::methods;
use super::{function, operator};
use crate::body::Origin;
use crate::bounds::operators_of;
use crate::companion::Function;
use crate::syntax::{Errors, companion_name, generated, last_name, private, substitute};

pub fn expand(options: TokenStream, item: Item, errors: &mut Errors) -> TokenStream {
    let expansion = match item {
        Item::Fn(function) => free(function, errors),
        Item::Trait(item) => numeric_trait(options, &item, errors),
        Item::Impl(item) => match &item.trait_ {
            Some((_, path, _)) if !operators_of(&last_name(path)).is_empty() => {
                Ok(operator::expand(&item, Origin::Builtin, errors))
            }
            None => own_methods(item, errors),
            _ => method_set(&item, &options.to_string(), errors),
        },
        _ => Err(syn::Error::new(
            Span::call_site(),
            "expected a function, an impl or a trait",
        )),
    };
    expansion.unwrap_or_else(syn::Error::into_compile_error)
}

/// Removes `#[host(…)]`, and returns what it holds.
fn host_body(attributes: &mut Vec<syn::Attribute>) -> syn::Result<Option<TokenStream>> {
    let host = attributes
        .extract_if(.., |it| it.path().is_ident("host"))
        .next();
    host.map(|it| it.parse_args()).transpose()
}

/// Without a body for the host, the function exists only for the shadows that call it.
fn free(mut function: ItemFn, errors: &mut Errors) -> syn::Result<TokenStream> {
    let host = host_body(&mut function.attrs)?;
    let ItemFn {
        attrs, vis, sig, ..
    } = &function;
    let (name, generated, private) = (&sig.ident, generated(), private(Span::call_site()));
    let companion = function::companion(&function, Origin::Builtin, errors);
    let original = match host {
        Some(body) => quote!(#(#attrs)* #vis #sig { #body }),
        None => quote!(#generated #vis #sig { #private::any() }),
    };
    Ok(quote! {
        #original
        #generated #vis struct #name {}
        #generated impl #name { #companion }
    })
}

/// Public methods that need a work group, and so panic on the host unless they have a body for it.
fn own_methods(mut item: ItemImpl, errors: &mut Errors) -> syn::Result<TokenStream> {
    let (private, mut companions) = (private(Span::call_site()), Vec::new());
    for inner in &mut item.items {
        let syn::ImplItem::Fn(method) = inner else {
            continue;
        };
        let function = Function {
            outer: Some(&item.generics),
            ..Function::new(&method.attrs, &method.sig, Origin::Builtin)
        };
        let (name, body) = (
            companion_name(&method.sig.ident),
            (Some(&method.block), TokenStream::new()),
        );
        companions.push(function.companion(
            quote!(pub fn #name),
            Some(quote!(&self,)),
            body,
            errors,
        ));
        let host = host_body(&mut method.attrs)?.unwrap_or(quote!(#private::needs_device()));
        method.block = parse_quote!({ #host });
        method.attrs.extend([
            parse_quote!(#[track_caller]),
            parse_quote!(#[allow(unused_variables, unused_mut)]),
        ]);
    }
    item.items
        .push(syn::ImplItem::Verbatim(quote!(#(#companions)*)));
    Ok(item.into_token_stream())
}

/// A trait of companions. A `low` one ranks with the traits of users, a `lowest` one below them,
/// and any other above them.
fn method_set(item: &ItemImpl, rank: &str, errors: &mut Errors) -> syn::Result<TokenStream> {
    let name = item.trait_.as_ref().map(|it| &it.1);
    let (ty, private, generated) = (&*item.self_ty, private(Span::call_site()), generated());
    let mut companions = Vec::new();
    for method in methods(item) {
        let method: syn::ImplItemFn = syn::parse2(name_self(method.to_token_stream(), ty))?;
        let function = Function {
            outer: Some(&item.generics),
            self_type: Some(ty),
            ..Function::new(&method.attrs, &method.sig, Origin::Builtin)
        };
        let (name, body) = (
            companion_name(&method.sig.ident),
            (Some(&method.block), TokenStream::new()),
        );
        companions.push(function.companion(quote!(fn #name), Some(quote!(&self,)), body, errors));
    }
    let (generics, arguments, clause) = item.generics.split_for_impl();
    let target = match rank {
        "low" => quote!(#ty),
        "lowest" => quote!(&#ty),
        _ => quote!(#private::Probe<'_, #ty>),
    };
    Ok(quote! {
        #generated pub trait #name #generics #clause { #(#companions)* }
        #generated impl #generics #name #arguments for #target #clause {}
    })
}

fn name_self(tokens: TokenStream, ty: &Type) -> TokenStream {
    substitute(tokens, &|tokens| match tokens {
        [TokenTree::Ident(name), TokenTree::Punct(next), ..]
            if name == "Self"
                && next.as_char() == ':'
                && next.spacing() == proc_macro2::Spacing::Joint =>
        {
            Some((1, quote!(<#ty>)))
        }
        [TokenTree::Ident(name), ..] if name == "Self" => Some((1, quote!(#ty))),
        _ => None,
    })
}

/// One row gives a public trait's method, its impl for each of the types, and its companion.
fn numeric_trait(
    types: TokenStream,
    item: &ItemTrait,
    errors: &mut Errors,
) -> syn::Result<TokenStream> {
    let types = Punctuated::<Ident, Token![,]>::parse_terminated.parse2(types)?;
    let (name, mut declared) = (&item.ident, item.clone());
    let mut rows = Vec::new();
    let mut on_host = vec![TokenStream::new(); types.len()];
    for inner in &mut declared.items {
        let own = match inner {
            TraitItem::Fn(method) => {
                let host = host_body(&mut method.attrs)?;
                let (signature, block) = (method.sig.clone(), method.default.take());
                rows.extend(block.map(|block| quote!(#signature #block)));
                method.semi_token.get_or_insert_default();
                let arguments = method.sig.inputs.iter_mut().map(|input| match input {
                    syn::FnArg::Typed(typed) => {
                        if let syn::Pat::Ident(name) = &mut *typed.pat {
                            name.mutability = None;
                        }
                        typed.pat.to_token_stream()
                    }
                    syn::FnArg::Receiver(receiver) => {
                        receiver
                            .mutability
                            .take_if(|_| receiver.reference.is_none());
                        receiver.self_token.to_token_stream()
                    }
                });
                let (arguments, signature) = (Vec::from_iter(arguments), &method.sig);
                let method_name = &signature.ident;
                let body = host.unwrap_or_else(|| quote!(Self::#method_name(#(#arguments),*)));
                method
                    .attrs
                    .push(see_std(&types[0], method_name, !method.attrs.is_empty()));
                quote!(#[inline] #[track_caller] #signature { #body })
            }
            TraitItem::Const(constant) => {
                let (name, ty) = (&constant.ident, &constant.ty);
                let value = constant
                    .default
                    .take()
                    .map_or(quote!(Self::#name), |it| it.1.to_token_stream());
                constant
                    .attrs
                    .push(see_std(&types[0], name, !constant.attrs.is_empty()));
                quote!(const #name: #ty = #value;)
            }
            other => {
                return Err(syn::Error::new_spanned(
                    other,
                    "expected a method or a constant",
                ));
            }
        };
        on_host
            .iter_mut()
            .for_each(|items| items.extend(own.clone()));
    }
    let set = format_ident!("{name}Methods");
    let companions = method_set(
        &parse_quote!(impl<T: #name> #set for T { #(#rows)* }),
        "",
        errors,
    )?;
    let types = types.iter();
    Ok(quote! {
        #declared
        #(#[allow(clippy::all)] #[deny(unconditional_recursion)] impl #name for #types { #on_host })*
        #companions
    })
}

/// The docs of an item that has none of its own.
fn see_std(ty: &Ident, name: &Ident, is_documented: bool) -> syn::Attribute {
    let text = if is_documented {
        String::new()
    } else {
        format!("As [`{ty}::{name}`].")
    };
    parse_quote!(#[doc = #text])
}
