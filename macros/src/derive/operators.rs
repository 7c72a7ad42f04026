//! Device code for the traits of `std` that the type derives: field by field, as `std`'s is.

use proc_macro2::{Span, TokenStream};
use quote::quote;
use syn::{Data, DeriveInput, Ident, ItemImpl, Type, parse_quote};

use super::{Variant, siblings};
use crate::body::Origin;
use crate::bounds::operators_of;
use crate::item::operator;
use crate::syntax::{Errors, private};

pub fn expand(input: &DeriveInput, variants: &[Variant], errors: &mut Errors) -> TokenStream {
    let private = private(Span::call_site());
    let (derived, guard) = siblings::derived(input, &["Clone", "PartialEq", "PartialOrd", "Ord"]);
    let impls = derived.iter().map(|name| {
        let method = match name.as_str() {
            "Clone" => clone(variants),
            "PartialEq" => equality(variants),
            "PartialOrd" => order(input, variants, true),
            _ => order(input, variants, false),
        };
        let (ty, path) = (&input.ident, syn::Ident::new(name, Span::call_site()));
        let operator = operators_of(name).swap_remove(0).1;
        let mut generics = input.generics.clone();
        let clause = &mut generics.make_where_clause().predicates;
        for parameter in input.generics.type_params().map(|it| &it.ident) {
            clause.push(parse_quote!(#parameter: #private::DeviceType));
        }
        for (_, field) in variants.iter().flat_map(|it| &it.fields) {
            let other = if name == "Clone" { quote!(()) } else { quote!(#field) };
            if name == "PartialEq" {
                clause.push(parse_quote!(for<'__any> #field: ::core::cmp::PartialEq));
            }
            // `for<'a>` defers the bound, so a field without device code matters only if it is used.
            clause.push(parse_quote!(for<'__any> #field: #private::Operator<#private::op::#operator, #other>));
        }
        let (parameters, arguments, clause) = generics.split_for_impl();
        let item: ItemImpl = parse_quote!(impl #parameters #path for #ty #arguments #clause { #method });
        operator::expand(&item, Origin::Builtin, errors)
    });
    impls.chain([guard]).collect()
}

fn clone(variants: &[Variant]) -> TokenStream {
    let arms = variants.iter().map(|variant| {
        let names = variant.names("a");
        let clones = variant.fields.iter().zip(&names);
        let clones = clones
            .map(|((_, ty), name)| quote!(overloaded!(<#ty as Clone<()>>::call(#name) as #ty)));
        let (pattern, clone) = (variant.with(&names), variant.with(clones));
        quote!(#pattern => #clone)
    });
    quote!(fn clone(&self) -> Self { match self { #(#arms,)* } })
}

/// A `match` on `self` and `other` with one arm for each variant that both hold.
fn pairwise(
    variants: &[Variant],
    body: impl Fn(Vec<TokenStream>) -> TokenStream,
    compare: impl Fn(&Type, &Ident, &Ident) -> TokenStream,
    mixed: TokenStream,
) -> TokenStream {
    let arms = variants
        .iter()
        .filter(|it| !it.fields.is_empty())
        .map(|variant| {
            let (a, b) = (variant.names("a"), variant.names("b"));
            let fields = variant.fields.iter().zip(a.iter().zip(&b));
            let calls = fields.map(|((_, ty), (a, b))| compare(ty, a, b));
            let (body, a, b) = (body(calls.collect()), variant.with(&a), variant.with(&b));
            quote!((#a, #b) => #body)
        });
    quote!(match (self, other) { #(#arms,)* _ => #mixed })
}

fn discriminants() -> [TokenStream; 2] {
    [quote!(self), quote!(other)].map(|it| quote!(intrinsic!(discriminant(#it) as i64)))
}

fn equality(variants: &[Variant]) -> TokenStream {
    let [a, b] = discriminants();
    let compare = |_: &Type, a: &Ident, b: &Ident| quote!(*#a == *#b);
    let body = pairwise(
        variants,
        |calls| quote!(#(#calls)&&*),
        compare,
        quote!(#a == #b),
    );
    quote!(fn eq(&self, other: &Self) -> bool { #body })
}

fn order(input: &DeriveInput, variants: &[Variant], is_partial: bool) -> TokenStream {
    let ordering = quote!(::core::cmp::Ordering);
    let (name, operator, result, equal) = match is_partial {
        true => (
            quote!(partial_cmp),
            quote!(PartialCmp),
            quote!(::core::option::Option<#ordering>),
            quote!(::core::option::Option::Some(#ordering::Equal)),
        ),
        false => (
            quote!(cmp),
            quote!(Cmp),
            ordering.clone(),
            quote!(#ordering::Equal),
        ),
    };
    let [a, b] = discriminants();
    let mixed = match input.data {
        Data::Enum(_) => quote!(overloaded!(<i64 as #operator<i64>>::call(&#a, &#b) as #result)),
        _ => equal.clone(),
    };
    let first_unequal = |calls| {
        let calls: Vec<_> = calls;
        quote!({ #(match #calls { #equal => {} unequal => return unequal })* #equal })
    };
    let compare = |ty: &Type, a: &Ident, b: &Ident| {
        quote!(overloaded!(<#ty as #operator<#ty>>::call(#a, #b) as #result))
    };
    let body = pairwise(variants, first_unequal, compare, mixed);
    quote!(fn #name(&self, other: &Self) -> #result { #body })
}
