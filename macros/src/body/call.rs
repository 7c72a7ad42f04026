//! Calls of functions, methods, closures and constructors.

use proc_macro2::{Ident, Punct, Spacing, Span};
use quote::quote_spanned;
use syn::ext::IdentExt;
use syn::spanned::Spanned;
use syn::{Expr, parse_quote_spanned};
use typecl_codegen::Scalar;
use typecl_codegen::tree::{self, ExprKind, Indexer, Literal, LiteralType};

use super::known::Known;
use super::link::{Arguments, temporaries};
use super::witness::rewrite;
use super::{Origin, Translated, Translator, located, signature};
use crate::bounds::ARITHMETIC;
use crate::syntax::{bare_expr, is_capitalised, last_name, last_segment, private};

/// The methods that take a function as their last argument, by the number of its parameters.
const HIGHER_ORDER: [&[&str]; 3] = [
    &[
        "fill_with",
        "get_or_insert_with",
        "then_with",
        "or_else",
        "then",
        "unwrap_or_else",
        "ok_or_else",
    ],
    &[
        "all",
        "and_then",
        "any",
        "filter",
        "filter_map",
        "flat_map",
        "find",
        "find_map",
        "for_each",
        "is_none_or",
        "is_some_and",
        "map",
        "map_err",
        "map_or",
        "max_by_key",
        "min_by_key",
        "from_fn",
        "position",
        "rposition",
        "inspect",
        "map_while",
        "partition_point",
        "skip_while",
        "take_while",
        "sort_by_key",
        "sort_unstable_by_key",
        "binary_search_by",
        "binary_search_by_key",
        "map_or_else",
        "is_ok_and",
        "is_err_and",
    ],
    &[
        "fold",
        "max_by",
        "min_by",
        "reduce",
        "scan",
        "sort_by",
        "sort_unstable_by",
    ],
];

impl Translator {
    pub(super) fn call(&mut self, expr: &mut Expr) -> Translated {
        let Expr::Call(call) = expr else {
            unreachable!()
        };
        let path = match bare_expr(&call.func) {
            Expr::Path(path) if !self.is_variable(path) => path.clone(),
            _ => {
                let closure = self.expr(&mut call.func);
                let arguments = call
                    .args
                    .iter_mut()
                    .map(|it| self.coerced(it).tree)
                    .collect();
                let known = match closure.known {
                    Known::Closure(result) => *result,
                    _ => Known::Nothing,
                };
                let kind = ExprKind::ClosureCall(closure.tree, arguments);
                return Translated::new(kind, closure.start).knowing(known);
            }
        };
        let (name, start) = (last_name(&path.path), path.span());
        if is_capitalised(&name) {
            let fields = self.exprs(call.args.iter_mut()).into_iter().enumerate();
            let fields = fields
                .map(|(index, field)| (index.to_string(), field))
                .collect();
            return self.construct(expr, &path.path, fields, None);
        }
        if call.args.is_empty() && matches!(&*name, "default" | "size_of" | "align_of") {
            return self.constant(expr, start);
        }
        let segments = Vec::from_iter(path.path.segments.iter().map(|it| it.ident.to_string()));
        let owner = segments.iter().rev().nth(1).map(String::as_str);
        if let Some(operation) = owner.and_then(|owner| as_operator(owner, &path, &call.args)) {
            let (private, owner) = (private(start), Ident::new(owner.unwrap_or_default(), start));
            let method = &last_segment(&path.path).ident;
            self.preludes.push(parse_quote_spanned! {start=>
        #private::FromStd.check(#private::both(#path, <i32 as ::core::ops::#owner>::#method));
    });
            *expr = operation;
            return self.expr(expr);
        }
        let is_own = match (self.origin, owner) {
            (Origin::Kernel | Origin::Free, None) => path.qself.is_none(),
            (Origin::Inherent, Some("Self")) => true,
            _ => false,
        };
        if is_own && self.name.unraw() == name {
            return self.refuse_recursion(&last_segment(&path.path).ident);
        }
        let (arguments, _) = self.arguments(&name, &mut call.args, &Known::Nothing);
        let fact = self.link_function(expr, &path, owner);
        Translated::new(ExprKind::Call(fact, arguments), start)
    }

    fn is_variable(&mut self, path: &syn::ExprPath) -> bool {
        self.variable(&mut Expr::Path(path.clone())).is_some()
    }

    fn refuse_recursion(&mut self, name: &Ident) -> Translated {
        let message = format!(
            "`{name}` calls itself, and a device has no call stack; \
             write a loop, with an array for its stack if it needs one"
        );
        self.refuse(name, message)
    }

    /// A function's name as the last argument of `map` and its like becomes a closure. Also gives
    /// what is known of that argument.
    fn arguments(
        &mut self,
        callee: &str,
        arguments: &mut Arguments,
        expected: &Known,
    ) -> (Vec<tree::Expr>, Known) {
        let arity = HIGHER_ORDER
            .iter()
            .position(|names| names.contains(&callee));
        if let (Some(arity), Some(last)) = (arity, arguments.last_mut())
            && let Expr::Path(path) = bare_expr(last)
            && last_name(&path.path) != last_name(&path.path).to_uppercase()
            && last_name(&path.path) != "None"
            && !self.is_variable(path)
        {
            let parameters = temporaries("parameter", arity, path.span());
            *last = parse_quote_spanned!(path.span()=> |#(#parameters),*| #path(#(#parameters),*));
        }
        let mut last = Known::Nothing;
        let arguments = arguments
            .iter_mut()
            .map(|argument| match bare_expr(argument) {
                Expr::Lit(syn::ExprLit {
                    lit: syn::Lit::Str(text),
                    ..
                }) if callee.starts_with("expect") || self.origin == Origin::Builtin => {
                    located(ExprKind::Text(text.value()), text.span())
                }
                _ => {
                    let argument = self.expecting(argument, expected);
                    last = argument.known;
                    argument.tree
                }
            });
        (arguments.collect(), last)
    }

    pub(super) fn method_call(&mut self, expr: &mut Expr) -> Translated {
        let Expr::MethodCall(call) = expr else {
            unreachable!()
        };
        let (name, span) = (call.method.unraw().to_string(), call.method.span());
        let is_on_self =
            matches!(bare_expr(&call.receiver), Expr::Path(it) if it.path.is_ident("self"));
        if self.origin == Origin::Inherent && is_on_self && self.name == call.method {
            return self.refuse_recursion(&call.method);
        }
        let receiver = self.expr(&mut call.receiver);
        let axis = ["x", "y", "z"].iter().position(|&axis| axis == name);
        if let (Known::Id(_), Some(axis)) = (&receiver.known, axis) {
            return coordinate(receiver, axis);
        }
        let extents = Vec::from_iter(call.args.iter().map(extent));
        let expected = signature::argument(&receiver.known, &name);
        let (mut arguments, last) = self.arguments(&name, &mut call.args, &expected);
        arguments.insert(0, receiver.tree);
        if signature::is_consumer(&receiver.known, &name) {
            let (private, start) = (private(receiver.start), receiver.start);
            rewrite(
                &mut call.receiver,
                start,
                |it| quote_spanned!(start=> #private::items(#it)),
            );
        }
        let kind = match receiver.known.primitive() {
            Some(ty) if signature::of_number(ty, &name).is_some() => {
                ExprKind::MethodCall(self.number_method(ty, &name), arguments)
            }
            _ if signature::is_intrinsic(&receiver.known, &name) => {
                ExprKind::Intrinsic(name.clone(), arguments, None)
            }
            _ => ExprKind::MethodCall(
                self.link_method(expr, &receiver.known, receiver.start, &extents),
                arguments,
            ),
        };
        Translated {
            tree: located(kind, span),
            known: signature::result(&receiver.known, &name, last),
            start: receiver.start,
        }
    }
}

/// The spans of its first and last tokens.
fn extent(expr: &Expr) -> [Span; 2] {
    let spans = Vec::from_iter(quote::quote!(#expr).into_iter().map(|token| token.span()));
    [spans.first(), spans.last()].map(|span| span.copied().unwrap_or_else(Span::call_site))
}

/// `id.x()`, without the cost of a call.
fn coordinate(id: Translated, axis: usize) -> Translated {
    let literal = Literal {
        is_negative: false,
        digits: axis.to_string(),
    };
    let axis = located(
        ExprKind::Literal(literal, LiteralType::Known(Scalar::U8)),
        id.start,
    );
    let axis = located(ExprKind::Cast(axis, Scalar::USIZE), id.start);
    let coordinates = located(ExprKind::Field(id.tree, "0".into()), id.start);
    Translated::new(
        ExprKind::Index(coordinates, axis, Indexer::Primitive),
        id.start,
    )
    .knowing(Known::USIZE)
}

/// `a + b` for `Add::add(a, b)`, and so on. `owner` is the word before the last of `path`.
fn as_operator(owner: &str, path: &syn::ExprPath, arguments: &Arguments) -> Option<Expr> {
    const SIGNS: [&str; 8] = ["+", "-", "*", "/", "%", "&", "|", "^"];
    let sign = ARITHMETIC.iter().zip(SIGNS).find(|it| *it.0 == owner)?.1;
    let ([left, right], span) = (
        <[_; 2]>::try_from(Vec::from_iter(arguments)).ok()?,
        path.span(),
    );
    let mut sign = Punct::new(sign.parse().ok()?, Spacing::Alone);
    sign.set_span(span);
    (path.qself.is_none() && last_name(&path.path) == owner.to_lowercase())
        .then(|| parse_quote_spanned!(span=> ((#left) #sign (#right))))
}
