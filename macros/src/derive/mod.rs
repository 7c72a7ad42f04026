//! `#[derive(DeviceType)]`.

mod layout;
mod operators;
mod siblings;

use proc_macro2::{Ident, Span, TokenStream};
use quote::{format_ident, quote, quote_spanned};
use syn::{Data, DeriveInput, Fields, Member, Type};

use crate::nesting::check_nesting;
use crate::syntax::{Errors, generated, is_caseless, private};

/// A struct as an enum of one variant, or one variant of an enum.
struct Variant<'a> {
    /// `Self` or `Self::Name`.
    path: TokenStream,
    fields: Vec<(Member, &'a Type)>,
}

impl<'a> Variant<'a> {
    fn new(path: TokenStream, fields: &'a Fields) -> Self {
        let fields = fields.members().zip(fields.iter().map(|field| &field.ty));
        Self {
            path,
            fields: fields.collect(),
        }
    }

    fn names(&self, stem: &str) -> Vec<Ident> {
        (0..self.fields.len())
            .map(|index| format_ident!("__{stem}{index}"))
            .collect()
    }

    /// The pattern or the literal with these fields.
    fn with<T: quote::ToTokens>(&self, values: impl IntoIterator<Item = T>) -> TokenStream {
        let (path, members, values) = (
            &self.path,
            self.fields.iter().map(|it| &it.0),
            values.into_iter(),
        );
        quote!(#path { #(#members: #values),* })
    }
}

pub fn expand(tokens: TokenStream) -> TokenStream {
    let input = check_nesting(&tokens).and_then(|()| syn::parse2(tokens));
    input
        .and_then(|input| derive(&input))
        .unwrap_or_else(syn::Error::into_compile_error)
}

/// In a script without capitals, nothing else would say why a constructor is taken for a function.
fn check_constructors(input: &DeriveInput, errors: &mut Errors) {
    let mut check = |name: &Ident, fields: &Fields| {
        if matches!(fields, Fields::Unnamed(_)) && is_caseless(&name.to_string()) {
            errors.add(name, "a kernel tells a constructor from a function by its capital; start this name with one, or name the fields");
        }
    };
    match &input.data {
        Data::Struct(data) => check(&input.ident, &data.fields),
        Data::Enum(data) => (data.variants.iter()).for_each(|it| check(&it.ident, &it.fields)),
        Data::Union(_) => {}
    }
}

fn derive(input: &DeriveInput) -> syn::Result<TokenStream> {
    let variants = match &input.data {
        Data::Struct(data) => vec![Variant::new(quote!(Self), &data.fields)],
        Data::Enum(data) => Vec::from_iter(data.variants.iter().map(|variant| {
            let name = &variant.ident;
            Variant::new(quote!(Self::#name), &variant.fields)
        })),
        Data::Union(data) => {
            let message = "a kernel cannot use a union; use an enum, or `to_bits` and `from_bits`";
            return Err(syn::Error::new(data.union_token.span, message));
        }
    };
    if variants.is_empty() {
        return Err(syn::Error::new(
            input.ident.span(),
            "a kernel cannot use an enum without variants; add one",
        ));
    }
    let mut errors = Errors::default();
    check_constructors(input, &mut errors);
    let layout = layout::expand(input, &variants)?;
    let operators = operators::expand(input, &variants, &mut errors);
    let errors = errors.into_tokens();

    let (name, span) = (&input.ident, input.ident.span());
    let (generics, arguments, clause) = input.generics.split_for_impl();
    let (generated, private) = (generated(), private(Span::call_site()));
    // Each conflicts with a blanket impl if the type has the trait that a device would ignore.
    let guards = ["ADeviceTypeCannotImplementDrop", "ADeviceTypeCannotImplementDeref"].map(|guard| {
        let guard = Ident::new(guard, span);
        quote_spanned!(span=> #generated impl #generics #private::#guard for #name #arguments #clause {})
    });
    Ok(quote!(#layout #operators #(#guards)* #errors))
}
