//! `#[device] trait`: each method gets a companion in the trait, which marked impls override.

use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, quote};
use syn::{ItemTrait, TraitItem, parse_quote};

use crate::body::Origin;
use crate::bounds::{self, operator_bounds};
use crate::companion::Function;
use crate::syntax::{Errors, companion_name, generated, private, type_name};

/// The item that only a marked impl has. Without it an unmarked impl could override a method on
/// the host alone. Its name is the advice in rustc's message.
pub fn mark() -> TokenStream {
    let generated = generated();
    quote!(#generated const ADD_THE_DEVICE_ATTRIBUTE_TO_THIS_IMPL: ())
}

pub fn expand(mut item: ItemTrait, errors: &mut Errors) -> TokenStream {
    let private = private(Span::call_site());
    let device_type: syn::TypeParamBound = parse_quote!(#private::DeviceType);
    let mut companions = Vec::new();
    for inner in &mut item.items {
        match inner {
            TraitItem::Fn(method) => {
                let signature = with_sized_self(&method.sig);
                let function = Function {
                    outer: Some(&item.generics),
                    ..Function::new(&method.attrs, &signature, Origin::Trait)
                };
                let (name, body) = (
                    companion_name(&method.sig.ident),
                    (method.default.as_ref(), TokenStream::new()),
                );
                companions.push(function.companion(
                    quote!(fn #name),
                    Some(quote!(&self,)),
                    body,
                    errors,
                ));
            }
            TraitItem::Type(associated) => {
                let name = &associated.ident;
                let operators = operator_bounds(&associated.bounds, Some(&quote!(Self::#name)));
                associated.colon_token.get_or_insert_default();
                associated
                    .bounds
                    .extend(operators.into_iter().chain([device_type.clone()]));
            }
            TraitItem::Macro(call) => {
                errors.add(&call.mac.path, "`#[device]` cannot see what a macro adds to a trait; let the macro write the whole trait");
            }
            _ => {}
        }
    }
    let operators = operator_bounds(&item.supertraits, Some(&quote!(Self)));
    item.colon_token.get_or_insert_default();
    item.supertraits
        .extend(operators.into_iter().chain([device_type]));
    item.generics = bounds::for_device(&item.generics);
    let mark = mark();
    item.items
        .push(TraitItem::Verbatim(quote!(#mark; #(#companions)*)));
    item.into_token_stream()
}

/// A trait may declare a method that takes or returns an unsized `Self`, but a companion has a body.
fn with_sized_self(signature: &syn::Signature) -> syn::Signature {
    let inputs = signature.inputs.iter().map(|input| match input {
        syn::FnArg::Receiver(receiver) => &*receiver.ty,
        syn::FnArg::Typed(typed) => &*typed.ty,
    });
    let output = match &signature.output {
        syn::ReturnType::Type(_, ty) => Some(&**ty),
        syn::ReturnType::Default => None,
    };
    let mut sized = signature.clone();
    if inputs
        .chain(output)
        .any(|ty| type_name(ty).is_some_and(|name| name == "Self"))
    {
        let clause = sized.generics.make_where_clause();
        clause
            .predicates
            .push(parse_quote!(Self: ::core::marker::Sized));
    }
    sized
}
