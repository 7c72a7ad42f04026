//! Impls of `std`'s traits. Those cannot hold companions, so each method becomes an impl of the
//! runtime's `Operator`.

use proc_macro2::{Span, TokenStream, TokenTree};
use quote::{ToTokens, quote};
use syn::{ImplItemFn, ItemImpl, parse_quote};

use super::implementation::{methods, unhidden};
use crate::body::Origin;
use crate::bounds::{self, operators_of, second_operand};
use crate::companion::Function;
use crate::syntax::{Errors, generated, last_name, private, substitute};

pub fn expand(item: &ItemImpl, origin: Origin, errors: &mut Errors) -> TokenStream {
    let Some((_, path, _)) = &item.trait_ else {
        return TokenStream::new();
    };
    let (name, ty) = (last_name(path), item.self_ty.to_token_stream());
    let (operators, other) = (operators_of(&name), second_operand(path, Some(&ty)));
    for method in methods(item).map(|it| &it.sig.ident) {
        if !operators.iter().any(|it| *method == it.0) && method != "clone_from" {
            errors.add(
                method,
                format!("device code cannot override `{method}`; remove it"),
            );
        }
    }
    let generics = match origin {
        Origin::Builtin => item.generics.clone(),
        _ => bounds::for_device(&item.generics),
    };
    let (private, generated, clause) = (
        private(Span::call_site()),
        generated(),
        &generics.where_clause,
    );
    let impls = operators.iter().filter_map(|(method_name, operator)| {
        let own = methods(item).find(|it| it.sig.ident == method_name);
        let (method, own_origin) = match own {
            Some(own) if matches!(&*name, "Sum" | "Product") => {
                (over_any_iterator(own, other.as_ref()?), origin)
            }
            Some(own) => (qualify_output(own, path), origin),
            None => (provided(method_name, other.as_ref()?)?, Origin::Builtin),
        };
        let mut function = Function {
            outer: Some(&item.generics),
            ..Function::new(&method.attrs, &method.sig, own_origin)
        };
        // `Index` and `IndexMut` are declared so.
        function.tracks_caller |= method_name.starts_with("index");
        // Other operators are not offered as methods, so nothing can hide them.
        let is_method = matches!(
            &**method_name,
            "clone" | "from" | "try_from" | "eq" | "partial_cmp" | "cmp"
        );
        let check =
            (is_method && origin != Origin::Builtin).then(|| unhidden(item, path, &function));
        let callee = function.callee(&method.block, check.unwrap_or_default(), errors);
        Some(quote! {
            #generated
            #[diagnostic::do_not_recommend]
            impl #generics #private::Operator<#private::op::#operator, #other> for #ty #clause {
                #[inline]
                fn callee() -> ::core::option::Option<#private::Callee> {
                    ::core::option::Option::Some(#callee)
                }
            }
        })
    });
    impls.collect()
}

/// `sum` or `product` without its type parameter, since one definition serves all iterators.
fn over_any_iterator(method: &ImplItemFn, item: &TokenStream) -> ImplItemFn {
    let (mut method, private) = (method.clone(), private(Span::call_site()));
    method.sig.generics = syn::Generics::default();
    if let Some(syn::FnArg::Typed(items)) = method.sig.inputs.first_mut() {
        *items.ty = parse_quote!(#private::AnyIterator<#item>);
    }
    method
}

/// Outside the trait's own impl, `Self::Output` and `Self::Error` must say whose they are.
fn qualify_output(method: &ImplItemFn, path: &syn::Path) -> ImplItemFn {
    let owner = match last_name(path).as_str() {
        "IndexMut" => {
            let index = second_operand(path, None);
            quote!(::core::ops::Index<#index>)
        }
        _ => path.to_token_stream(),
    };
    let tokens = substitute(method.to_token_stream(), &|tokens| match tokens {
        [
            TokenTree::Ident(ty),
            TokenTree::Punct(_),
            TokenTree::Punct(colon),
            TokenTree::Ident(name),
            ..,
        ] if ty == "Self" && colon.as_char() == ':' && (name == "Output" || name == "Error") => {
            Some((4, quote!(<#ty as #owner>::#name)))
        }
        _ => None,
    });
    syn::parse2(tokens).unwrap_or_else(|_| method.clone())
}

/// The body that the trait provides for `method`.
fn provided(method: &str, other: &TokenStream) -> Option<ImplItemFn> {
    let order = quote!(::core::cmp::Ordering);
    let pattern = match method {
        "ne" => {
            return Some(parse_quote! {
                fn ne(&self, other: &#other) -> bool {
                    !overloaded!(<Self as Eq<#other>>::call(self, other) as bool)
                }
            });
        }
        "lt" => quote!(#order::Less),
        "le" => quote!(#order::Less | #order::Equal),
        "gt" => quote!(#order::Greater),
        "ge" => quote!(#order::Greater | #order::Equal),
        _ => return None,
    };
    Some(parse_quote! {
        fn compare(&self, other: &#other) -> bool {
            let order = overloaded!(<Self as PartialCmp<#other>>::call(self, other) as ::core::option::Option<#order>);
            ::core::matches!(order, ::core::option::Option::Some(#pattern))
        }
    })
}
