//! Panics and prints. The device sends the arguments, and the host passes them to the real
//! `format!`, so every format means what it does in Rust.

use std::collections::BTreeSet;

use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, quote, quote_spanned};
use syn::ext::IdentExt;
use syn::parse::Parser;
use syn::{Expr, Lit, LitStr, parse_quote};
use typecl_codegen::tree::{self, ExprKind, Report};

use super::known::Known;
use super::witness::peeled;
use super::{Translated, Translator};
use crate::syntax::{bare_expr, hidden, is_keyword, last_name, private};

/// A format string and its arguments.
pub struct Message {
    format: LitStr,
    arguments: Vec<Expr>,
    /// The macro's name.
    span: Span,
}

impl Message {
    /// `lead` goes before a message of the user's, and `default` stands in for none.
    pub fn new(arguments: Vec<Expr>, default: &str, lead: &str, span: Span) -> syn::Result<Self> {
        let mut arguments = arguments.into_iter();
        let format = match arguments.next().as_ref().map(bare_expr) {
            None => LitStr::new(default, span),
            Some(Expr::Lit(syn::ExprLit {
                lit: Lit::Str(text),
                ..
            })) => match lead {
                "" => text.clone(),
                _ => LitStr::new(&format!("{lead}{}", text.value()), text.span()),
            },
            Some(other) => {
                let message = "in a kernel, the format must be a string literal";
                return Err(syn::Error::new_spanned(other, message));
            }
        };
        Ok(Self {
            format,
            arguments: arguments.collect(),
            span,
        })
    }

    pub fn followed_by(mut self, text: &str, named: Vec<Expr>) -> Self {
        self.format = LitStr::new(&(self.format.value() + text), self.format.span());
        self.arguments.extend(named);
        self
    }

    /// The names that the format uses as values, widths or precisions.
    fn names(&self) -> BTreeSet<String> {
        let is_word = |it: char| it.is_alphanumeric() || it == '_' || !it.is_ascii();
        let (text, mut names) = (self.format.value(), BTreeSet::new());
        let mut rest = &*text;
        while let Some((_, hole)) = rest.split_once('{') {
            if let Some(after) = hole.strip_prefix('{') {
                rest = after;
                continue;
            }
            let (value, mut options) = hole.split_at(hole.find([':', '}']).unwrap_or(0));
            if let Some(after) = options.strip_prefix(':') {
                // Any character may be the fill, a brace too.
                let mut aligned = after.chars();
                if let Some('<' | '^' | '>') = aligned.nth(1) {
                    options = aligned.as_str();
                }
            }
            (options, rest) = options.split_once('}').unwrap_or_default();
            let counts = options.rsplit('$').skip(1);
            let counts = counts.filter_map(|it| it.rsplit(|it| !is_word(it)).next());
            names.extend(counts.map(|it| it.trim_start_matches('0').to_owned()));
            names.insert(value.trim().to_owned());
        }
        names
    }
}

impl ToTokens for Message {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        let Self {
            format, arguments, ..
        } = self;
        tokens.extend(quote!(#format #(, #arguments)*));
    }
}

/// What a word in a format captures. `{type}` is the variable `r#type`.
fn identifier(word: &str, span: Span) -> Option<Ident> {
    let mut name = Ident::parse_any.parse_str(word).ok()?;
    if is_keyword(&name) && !matches!(word, "self" | "Self" | "super" | "crate" | "_") {
        name = syn::parse_str(&format!("r#{word}")).ok()?;
    }
    name.set_span(span);
    Some(name)
}

/// Whether the host can evaluate an argument by itself.
fn is_text(expr: &Expr) -> bool {
    match bare_expr(expr) {
        Expr::Lit(_) => true,
        Expr::Macro(call) => matches!(
            &*last_name(&call.mac.path),
            "stringify" | "concat" | "file" | "module_path"
        ),
        _ => false,
    }
}

impl Translator {
    pub(super) fn report(
        &mut self,
        expr: &mut Expr,
        message: Message,
        prefix: Option<tree::Expr>,
        is_panic: bool,
    ) -> Translated {
        let (
            names,
            Message {
                format,
                arguments,
                span,
            },
        ) = (message.names(), message);
        let mut arguments = Vec::from_iter(arguments.into_iter().map(|argument| match argument {
            Expr::Assign(named) => (Some(named.left.to_token_stream()), *named.right),
            positional => (None, positional),
        }));
        for name in names.iter().filter_map(|it| identifier(it, format.span())) {
            let is_given = (arguments.iter().flat_map(|it| &it.0)).any(|it| name == it.to_string());
            if !is_given && self.variable(&mut parse_quote!(#name)).is_some() {
                arguments.push((Some(name.to_token_stream()), parse_quote!(#name)));
            }
        }

        let (private, bits) = (private(span), hidden("bits", span));
        let (mut sent, mut ties, mut takes, mut passed) =
            (Vec::new(), Vec::new(), Vec::new(), Vec::new());
        for (index, (name, mut argument)) in arguments.into_iter().enumerate() {
            let name = name.map(|name| quote!(#name =));
            if is_text(&argument) {
                passed.push(quote!(#name #argument));
                continue;
            }
            let translated = self.expr(&mut argument);
            let at = translated.start;
            let (slot, value) = (
                hidden(&format!("type{index}"), at),
                hidden(&format!("value{index}"), at),
            );
            let ty = peeled(
                quote_spanned!(at=> #private::of(&(#argument))),
                &Known::Nothing,
                at,
            );
            ties.push(quote!(let #slot = #ty;));
            takes.push(quote_spanned!(at=> let #value = #bits.take(#slot)?;));
            passed.push(quote_spanned!(at=> #name &*#value));
            sent.push(translated.tree);
        }
        let (fact, slot) = self.facts.slot("format", span);
        let end = is_panic.then(|| quote!(loop {}));
        *expr = Expr::Verbatim(quote_spanned!(span=> ({
            #(#ties)*
            #private::formatter(#slot, move |#bits| {
                #(#takes)*
                ::core::option::Option::Some(::std::format!(#format #(, #passed)*))
            });
            #end
        })));
        let report = Report {
            is_panic,
            prefix,
            format: fact,
            arguments: sent,
        };
        Translated::new(ExprKind::Report(report), span)
    }
}
