//! The macros of `std` that kernels can use, and those that only built-ins can.

use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, quote, quote_spanned};
use syn::parse::{ParseStream, Parser};
use syn::punctuated::Punctuated;
use syn::spanned::Spanned;
use syn::{Expr, Macro, Token, parse_quote_spanned};
use typecl_codegen::tree::ExprKind;

use super::format::Message;
use super::known::Known;
use super::witness::rewrite;
use super::{Origin, Translated, Translator};
use crate::syntax::{first_type_argument, hidden, last_name, private};

/// The error for a macro whose expansion we cannot see.
pub fn foreign(call: &Macro) -> syn::Error {
    let name = last_name(&call.path);
    let message = match name.as_str() {
        "vec" => {
            "a kernel cannot allocate a `Vec`; use an array such as `[0; 16]`, or a buffer".into()
        }
        "format" => {
            "a kernel cannot make a `String`; pass the values to `println!` or `panic!`".into()
        }
        "eprintln" | "eprint" | "dbg" => format!("a kernel cannot use `{name}!`; use `println!`"),
        "macro_rules" => "a kernel cannot define a macro; make it a function or a closure".into(),
        _ => format!(
            "a kernel cannot use `{name}!`, since typecl cannot see what it expands to; \
             make it a `#[device]` function, or let a macro write the whole kernel"
        ),
    };
    syn::Error::new_spanned(&call.path, message)
}

fn arguments(call: &Macro) -> syn::Result<Vec<Expr>> {
    let list = call.parse_body_with(Punctuated::<Expr, Token![,]>::parse_terminated)?;
    Ok(list.into_iter().collect())
}

fn take<const N: usize>(arguments: &mut Vec<Expr>, span: Span) -> syn::Result<[Expr; N]> {
    let first = Vec::from_iter(arguments.drain(..N.min(arguments.len())));
    first
        .try_into()
        .map_err(|_| syn::Error::new(span, format!("this macro needs {N} arguments")))
}

impl Translator {
    pub(super) fn macro_call(&mut self, expr: &mut Expr) -> Translated {
        let Expr::Macro(syn::ExprMacro { mac: call, .. }) = expr.clone() else {
            unreachable!()
        };
        self.expand(expr, &call).unwrap_or_else(|error| {
            self.errors.push(error);
            Translated::new(ExprKind::Tuple(Vec::new()), Span::call_site())
        })
    }

    fn expand(&mut self, expr: &mut Expr, call: &Macro) -> syn::Result<Translated> {
        let (name, span) = (last_name(&call.path), call.path.span());
        let first = &call.path.segments[0].ident;
        if call.path.segments.len() > 1 && first != "std" && first != "core" {
            return Err(foreign(call));
        }
        let panic = |default: &str, lead: &str| Message::new(arguments(call)?, default, lead, span);
        let (message, sample) = match name.as_str() {
            "cfg" | "line" | "column" => {
                return Ok(self.constant(expr, span).knowing(Known::Number(None)));
            }
            "intrinsic" | "opencl" | "overloaded" if self.origin == Origin::Builtin => {
                return self.intrinsic(expr, &name, call.parse_body()?);
            }
            "expect" if self.origin == Origin::Builtin => {
                let mut arguments = arguments(call)?;
                let [mut text] = take(&mut arguments, span)?;
                let prefix = self.expr(&mut text).tree;
                return Ok(self.report(
                    expr,
                    Message::new(arguments, "", "", span)?,
                    Some(prefix),
                    true,
                ));
            }
            "panic" => (panic("explicit panic", "")?, quote!()),
            "todo" => (
                panic("not yet implemented", "not yet implemented: ")?,
                quote!(),
            ),
            "unimplemented" => (panic("not implemented", "not implemented: ")?, quote!()),
            "unreachable" => {
                let text = "internal error: entered unreachable code";
                (panic(text, &format!("{text}: "))?, quote!())
            }
            "print" => (panic("", "")?, quote!("")),
            "println" => (panic("", "")?.followed_by("\n", Vec::new()), quote!()),
            _ => {
                let sample;
                (*expr, sample) = desugar(call, &name, span)?;
                self.expect_std(call, sample);
                let translated = self.expr(expr);
                rewrite(expr, span, |it| quote!(#it));
                return Ok(translated);
            }
        };
        self.expect_std(call, sample);
        Ok(self.report(expr, message, None, !name.starts_with("print")))
    }

    /// rustc refuses a name that means both a user's macro and one from a glob import.
    fn expect_std(&mut self, call: &Macro, sample: TokenStream) {
        if let Some(name) = call.path.get_ident() {
            self.macros
                .insert(name.to_string(), quote!(#name!(#sample)));
        }
    }

    /// `intrinsic!(name(…))`, `opencl!(name(…))` or `overloaded!(<A as Operator<B>>::call(…))`. The
    /// result has the first argument's type, unless `as` gives another.
    fn intrinsic(&mut self, expr: &mut Expr, kind: &str, body: Expr) -> syn::Result<Translated> {
        let (span, private) = (body.span(), private(body.span()));
        let (call, ty) = match body {
            Expr::Cast(cast) => (*cast.expr, Some(*cast.ty)),
            call => (call, None),
        };
        let Expr::Call(mut call) = call else {
            return Err(syn::Error::new(span, "expected a call"));
        };
        let Expr::Path(path) = *call.func else {
            return Err(syn::Error::new(span, "expected a name"));
        };
        let arguments = Vec::from_iter(call.args.iter_mut().map(|it| self.expr(it)));
        let known = match (&ty, arguments.first()) {
            (Some(ty), _) => self.known(ty),
            (None, Some(first)) => first.known.clone(),
            (None, None) => Known::Nothing,
        };
        let arguments = Vec::from_iter(arguments.into_iter().map(|it| it.tree));
        let (shadows, all) = (call.args.iter(), hidden("all", span));
        let (mut fact, mut tie) = (None, None);
        let result = match &ty {
            None => quote!(#all.0),
            Some(ty) if kind == "overloaded" || matches!(ty, syn::Type::Infer(_)) => {
                quote!(#private::any::<#ty>())
            }
            Some(ty) => {
                let slot;
                (fact, slot) = Some(self.type_slot(span)).unzip();
                quote!(#private::at::<#ty>(#slot))
            }
        };
        let name = last_name(&path.path);
        let kind = match (kind, path.qself) {
            ("overloaded", Some(qself)) => {
                let operator: syn::Path = path.path.segments[0].clone().into();
                let (fact, slot) = self.operator_slot(&last_name(&operator), span);
                let (left, right) = (qself.ty, first_type_argument(&operator));
                tie = Some(
                    quote!(#private::tie(#slot, #private::pair(#private::slot::<#left>(), #private::slot::<#right>()));),
                );
                ExprKind::Call(fact, arguments)
            }
            ("opencl", _) => ExprKind::OpenCl(name, arguments, fact),
            _ => ExprKind::Intrinsic(name, arguments, fact),
        };
        *expr =
            Expr::Verbatim(quote_spanned!(span=> ({ #tie let #all = (#(#shadows,)*); #result })));
        Ok(Translated::new(kind, span).knowing(known.or_number(Known::Nothing)))
    }
}

/// The plain Rust for an assertion or `matches!`, and arguments with which the macro compiles.
fn desugar(call: &Macro, name: &str, span: Span) -> syn::Result<(Expr, TokenStream)> {
    let tokens = &call.tokens;
    if let Some(plain @ ("assert" | "assert_eq" | "assert_ne")) = name.strip_prefix("debug_") {
        let (plain, (_, sample)) = (syn::Ident::new(plain, span), desugar(call, plain, span)?);
        let expr = parse_quote_spanned!(span=> if ::core::cfg!(debug_assertions) { ::core::#plain!(#tokens) });
        return Ok((expr, sample));
    }
    match name {
        "matches" => Ok((parse_matches.parse2(tokens.clone())?, quote!(0, _))),
        "assert" => {
            let mut arguments = arguments(call)?;
            let [condition] = take(&mut arguments, span)?;
            if arguments.is_empty() {
                arguments.push(parse_quote_spanned!(span=> "assertion failed: {}"));
                // Only the untouched tokens still know where the source has spaces.
                let text = match call.parse_body::<Expr>() {
                    Ok(_) => tokens.clone(),
                    Err(_) => condition.to_token_stream(),
                };
                arguments.push(parse_quote_spanned!(span=> ::core::stringify!(#text)));
            }
            let condition = enclosed(&condition);
            let expr =
                parse_quote_spanned!(span=> if !#condition { ::core::panic!(#(#arguments),*) });
            Ok((expr, quote!(true)))
        }
        "assert_eq" | "assert_ne" => {
            let mut arguments = arguments(call)?;
            let [a, b] = take(&mut arguments, span)?.map(|it| enclosed(&it));
            let op = match name {
                "assert_eq" => quote_spanned!(span=> ==),
                _ => quote_spanned!(span=> !=),
            };
            let (left, right) = (hidden("first", span), hidden("second", span));
            let text = format!("assertion `left {op} right` failed");
            let sides = [&left, &right].map(|it| parse_quote_spanned!(span=> #it = #it));
            let message = Message::new(arguments, &text, &format!("{text}: "), span)?
                .followed_by("\n  left: {__first:?}\n right: {__second:?}", sides.into());
            let expr = parse_quote_spanned!(span=> match (&#a, &#b) {
                (#left, #right) => if !(*#left #op *#right) { ::core::panic!(#message) },
            });
            Ok((expr, quote!(0, 0)))
        }
        _ => Err(foreign(call)),
    }
}

/// An operator panics at its parenthesis, so that must lie where the expression starts.
fn enclosed(expr: &impl ToTokens) -> TokenStream {
    quote_spanned!(expr.span()=> (#expr))
}

fn parse_matches(input: ParseStream) -> syn::Result<Expr> {
    let subject: Expr = input.parse()?;
    input.parse::<Token![,]>()?;
    let pattern = syn::Pat::parse_multi_with_leading_vert(input)?;
    let keyword: Option<Token![if]> = input.parse()?;
    let guard = keyword.map(|_| input.parse::<Expr>()).transpose()?;
    input.parse::<Option<Token![,]>>()?;
    Ok(
        parse_quote_spanned!(subject.span()=> match (#subject) { #pattern #keyword #guard => true, _ => false }),
    )
}
