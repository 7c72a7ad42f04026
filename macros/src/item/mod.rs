//! The items that the attributes go on.

mod builtin;
pub mod external;
mod function;
mod implementation;
mod kernel;
pub mod operator;
mod traits;

use proc_macro2::{Delimiter, Span, TokenStream, TokenTree};
use quote::{ToTokens, quote};
use syn::Item;
use syn::ext::IdentExt;

use crate::nesting::check_nesting;
use crate::syntax::{Errors, is_keyword, runtime, substitute};
use crate::{bounds, cfg};

#[derive(Clone, Copy)]
pub enum Attribute {
    Kernel,
    Device,
    Builtin,
}

pub fn expand(attribute: Attribute, options: TokenStream, tokens: TokenStream) -> TokenStream {
    let mut errors = Errors::default();
    let parsed = check_nesting(&tokens).and_then(|()| {
        let text = tokens.to_string();
        Ok((parse(&with_one_spelling(&tokens, &text))?, text))
    });
    let expansion = match parsed {
        Ok((item, text)) => match cfg::split(&item, &again(attribute, &options)) {
            Some(copies) => copies,
            None => {
                let expansion = expand_item(attribute, options, item, tokens, &mut errors);
                without_our_attributes(expansion, &text, attribute)
            }
        },
        Err(error) => {
            errors.push(error);
            tokens
        }
    };
    let errors = errors.into_tokens();
    quote!(#expansion #errors)
}

/// `r#x` and `x` are one name, so only keywords stay raw. `text` is that of `tokens`.
fn with_one_spelling(tokens: &TokenStream, text: &str) -> TokenStream {
    if !text.contains("r#") {
        return tokens.clone();
    }
    substitute(tokens.clone(), &|tokens| match &tokens[0] {
        TokenTree::Ident(name) if !is_keyword(&name.unraw()) => {
            Some((1, name.unraw().into_token_stream()))
        }
        _ => None,
    })
}

/// syn wants a `;` after a `$body:block` statement, which rustc does not, unless it is a plain block.
fn parse(tokens: &TokenStream) -> syn::Result<Item> {
    fn plain_blocks(tokens: TokenStream) -> TokenStream {
        substitute(tokens, &|tokens| match &tokens[0] {
            TokenTree::Group(fragment) if fragment.delimiter() == Delimiter::None => {
                let is_block = matches!(&Vec::from_iter(fragment.stream())[..], [TokenTree::Group(it)] if it.delimiter() == Delimiter::Brace);
                is_block.then(|| (1, plain_blocks(fragment.stream())))
            }
            _ => None,
        })
    }
    syn::parse2(tokens.clone()).or_else(|_| syn::parse2(plain_blocks(tokens.clone())))
}

/// The attribute as it was written.
fn again(attribute: Attribute, options: &TokenStream) -> TokenStream {
    let runtime = runtime(Span::call_site());
    match attribute {
        Attribute::Kernel => quote!(#[#runtime::kernel(#options)]),
        Attribute::Device => quote!(#[#runtime::device(#options)]),
        Attribute::Builtin => quote!(#[::typecl_macros::builtin(#options)]),
    }
}

/// Removes `#[unroll]` and a kernel's `#[local]`, which rustc does not know. `text` is the input's.
fn without_our_attributes(tokens: TokenStream, text: &str, attribute: Attribute) -> TokenStream {
    if !text.contains("unroll") && !text.contains("local]") {
        return tokens;
    }
    substitute(tokens, &|tokens| {
        let [TokenTree::Punct(pound), TokenTree::Group(inner), ..] = tokens else {
            return None;
        };
        let name = (pound.as_char() == '#')
            .then(|| inner.stream().into_iter().next())??
            .to_string();
        let is_ours =
            name == "unroll" || (name == "local" && matches!(attribute, Attribute::Kernel));
        is_ours.then(|| (2, TokenStream::new()))
    })
}

/// `original` is `item` as the user wrote it, which is what rustc gets where we change nothing.
fn expand_item(
    attribute: Attribute,
    options: TokenStream,
    mut item: Item,
    mut original: TokenStream,
    errors: &mut Errors,
) -> TokenStream {
    if let Attribute::Builtin = attribute {
        return builtin::expand(options, item, errors);
    }
    if let (Attribute::Device, false) = (attribute, options.is_empty()) {
        errors.add(
            &options,
            "`#[device]` takes no options; those of the kernel apply",
        );
    }
    if bounds::bound_results(&mut item) {
        original = quote!(#item);
    }
    let added = match (attribute, item) {
        (Attribute::Kernel, Item::Fn(function)) => kernel::expand(options, &function, errors),
        (Attribute::Device, Item::Fn(function)) => function::expand(&function, errors),
        (Attribute::Device, Item::Impl(item)) => return implementation::expand(item, errors),
        (Attribute::Device, Item::Trait(item)) => return traits::expand(item, errors),
        (attribute, item) => {
            let message = match (attribute, item) {
                (Attribute::Kernel, _) => "`#[kernel]` goes on a free function",
                (_, Item::Struct(_) | Item::Enum(_)) => {
                    "mark a struct or an enum with `#[derive(DeviceType)]`"
                }
                _ => "`#[device]` goes on a function, an impl or a trait; constants need no mark",
            };
            errors.push(syn::Error::new(Span::call_site(), message));
            TokenStream::new()
        }
    };
    quote!(#original #added)
}
