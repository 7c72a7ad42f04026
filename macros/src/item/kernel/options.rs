//! What stands in the parentheses of `#[kernel(…)]`.

use proc_macro2::{Span, TokenStream};
use quote::{quote, quote_spanned};
use syn::Expr;
use syn::parse::Parser;
use syn::spanned::Spanned;

use crate::syntax::{Errors, private};

#[derive(Default)]
pub struct Options {
    fast_math: bool,
    overflow_checks: Option<Expr>,
    pub group: Option<Expr>,
}

impl Options {
    pub fn parse(tokens: TokenStream, errors: &mut Errors) -> Self {
        let mut options = Self::default();
        let parser = syn::meta::parser(|option| {
            if option.path.is_ident("fast_math") {
                options.fast_math = true;
            } else if option.path.is_ident("overflow_checks") {
                options.overflow_checks = Some(option.value()?.parse()?);
            } else if option.path.is_ident("group") {
                options.group = Some(option.value()?.parse()?);
            } else {
                return Err(option.error("the options of `#[kernel]` are `group = …`, `overflow_checks = …` and `fast_math`"));
            }
            Ok(())
        });
        if let Err(error) = parser.parse2(tokens) {
            errors.push(error);
        }
        options
    }

    /// The compiler's `Options`, for a kernel whose `#[local]` parameters are at `locals`.
    pub fn expand(
        &self,
        dimensions: &TokenStream,
        locals: impl Iterator<Item = usize>,
    ) -> TokenStream {
        let optional = |value: Option<TokenStream>| match value {
            Some(value) => quote!(::core::option::Option::Some(#value)),
            None => quote!(::core::option::Option::None),
        };
        let group = optional(self.group.as_ref().map(|size| {
            let private = private(size.span());
            quote_spanned!(size.span()=> #private::group_size::<#dimensions>(#size))
        }));
        let overflow_checks = optional(self.overflow_checks.as_ref().map(|it| quote!(#it)));
        let (private, fast_math) = (private(Span::call_site()), self.fast_math);
        quote!(#private::Options { fast_math: #fast_math, overflow_checks: #overflow_checks, group: #group, locals: &[#(#locals),*] })
    }
}
