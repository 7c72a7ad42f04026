//! The impls of `DeviceType` and `Element`.

use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, quote, quote_spanned};
use syn::ext::IdentExt;
use syn::punctuated::Punctuated;
use syn::spanned::Spanned;
use syn::{Data, DeriveInput, Member, Meta, Token, WherePredicate, parse_quote};

use super::Variant;
use crate::syntax::{generated, is_primitive_name, private, runtime};

/// The integer type of the discriminants.
fn representation(input: &DeriveInput) -> syn::Result<TokenStream> {
    let mut integer = quote!(isize);
    for attribute in input.attrs.iter().filter(|it| it.path().is_ident("repr")) {
        for hint in attribute.parse_args_with(Punctuated::<Meta, Token![,]>::parse_terminated)? {
            let name = hint.path().to_token_stream();
            if hint.path().is_ident("packed") {
                let message =
                    "a device cannot read unaligned fields; remove `packed`, or hold bytes";
                return Err(syn::Error::new_spanned(hint, message));
            }
            if is_primitive_name(&name.to_string()) {
                integer = name;
            }
        }
    }
    Ok(integer)
}

fn field(ty: &syn::Type) -> TokenStream {
    let private = private(ty.span());
    quote_spanned!(ty.span()=> #private::field::<#ty>())
}

fn describe_fields(variant: &Variant) -> TokenStream {
    let private = private(Span::call_site());
    let fields = variant.fields.iter().map(|(member, ty)| {
        let name = match member {
            Member::Named(name) => name.unraw().to_string(),
            Member::Unnamed(_) => String::new(),
        };
        let field = field(ty);
        quote!((#name, (#field.describe)()))
    });
    quote!(#private::Type::structure(#private::Kind::Plain, [#(#fields),*]))
}

fn describe(input: &DeriveInput, variants: &[Variant]) -> syn::Result<TokenStream> {
    let (private, integer) = (private(Span::call_site()), representation(input)?);
    let Data::Enum(data) = &input.data else {
        let (ty, members) = (
            describe_fields(&variants[0]),
            variants[0].fields.iter().map(|it| &it.0),
        );
        let offsets = quote!(&[#(::core::mem::offset_of!(Self, #members)),*]);
        return Ok(quote!(#private::laid_out::<Self>(#ty, #offsets)));
    };
    let (mut base, mut distance) = (quote!(0), 0i128);
    let described = data
        .variants
        .iter()
        .zip(variants)
        .map(|(declared, variant)| {
            if let Some((_, value)) = &declared.discriminant {
                (base, distance) = (quote!(::core::convert::identity::<#integer>(#value)), 0);
            }
            let (name, fields) = (declared.ident.unraw().to_string(), describe_fields(variant));
            let row = quote!((#name, #base as i128 + #distance, #fields));
            distance += 1;
            row
        });
    Ok(quote!(#private::Type::enumeration([#(#described),*])))
}

pub fn expand(input: &DeriveInput, variants: &[Variant]) -> syn::Result<TokenStream> {
    let (runtime, private, generated) = (
        runtime(Span::call_site()),
        private(Span::call_site()),
        generated(),
    );
    let (name, is_enum) = (&input.ident, matches!(input.data, Data::Enum(_)));
    let types = Vec::from_iter(variants.iter().flat_map(|it| &it.fields).map(|it| it.1));
    let describe = describe(input, variants)?;

    let flatten = variants.iter().enumerate().map(|(index, own)| {
        let (names, tag) = (own.names("field"), index as u64);
        let parts = variants.iter().enumerate().map(|(other, variant)| {
            let fields = variant.fields.iter().map(|it| field(it.1));
            match other == index {
                true => quote!(#((#fields.flatten)(#names, __bits);)*),
                false => quote!(#(#fields.flatten_blank(__bits);)*),
            }
        });
        let (pattern, tag) = (
            own.with(&names),
            is_enum.then(|| quote!(__bits.push(#tag);)),
        );
        quote!(#pattern => { #tag #(#parts)* })
    });
    let unflatten = (0u64..).zip(variants).map(|(tag, variant)| {
        let types = variant.fields.iter().map(|it| it.1);
        let value = variant.with(types.clone().map(|ty| quote!(__bits.read::<#ty>()?)));
        quote!(if __tag == #tag { return ::core::option::Option::Some(#value); } #(__bits.skip::<#types>();)*)
    });
    let tag = if is_enum {
        quote!(__bits.read::<u64>()?)
    } else {
        quote!(0)
    };

    let bounded = |bounds: Vec<WherePredicate>| {
        let mut generics = input.generics.clone();
        generics.make_where_clause().predicates.extend(bounds);
        generics.where_clause
    };
    let parameters = input.generics.type_params().map(|it| &it.ident);
    let device_clause = bounded(
        parameters
            .map(|it| parse_quote!(#it: #runtime::DeviceType))
            .collect(),
    );
    // `for<'a>` defers a bound that is false, as for a reference, to where the impl is used.
    let elements = types
        .iter()
        .map(|ty| parse_quote!(for<'__any> #ty: #runtime::Element));
    let whole = parse_quote!(for<'__any> Self: #runtime::DeviceType + ::core::marker::Send + ::core::marker::Sync + 'static);
    let element_clause = bounded(elements.chain([whole]).collect());
    let (generics, arguments, _) = input.generics.split_for_impl();
    let fields = Vec::from_iter(types.iter().map(|ty| field(ty)));
    let (plain, tags) = (!is_enum, usize::from(is_enum));
    Ok(quote! {
        #generated
        impl #generics #runtime::DeviceType for #name #arguments #device_clause {
            const PLAIN: bool = #plain #(&& #fields.is_plain)*;
            const SCALARS: usize = #tags #(+ #fields.scalars)*;

            fn describe() -> #private::Type { #describe }

            #[inline]
            fn flatten(&self, __bits: &mut ::std::vec::Vec<u64>) {
                match self { #(#flatten)* }
            }
        }

        #generated
        unsafe impl #generics #runtime::Element for #name #arguments #element_clause {
            #[inline]
            fn unflatten(__bits: &[u64]) -> ::core::option::Option<Self> {
                let mut __bits = #private::Bits(__bits);
                let __tag: u64 = #tag;
                #(#unflatten)*
                ::core::option::Option::None
            }
        }
    })
}
