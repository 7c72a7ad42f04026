//! Expressions that make and take apart values.

use proc_macro2::Span;
use quote::{ToTokens, quote_spanned};
use syn::ext::IdentExt;
use syn::spanned::Spanned;
use syn::{Expr, parse_quote_spanned};
use typecl_codegen::tree::{self, Construct, ExprKind};

use super::known::Known;
use super::literal::{as_literal, is_untyped};
use super::witness::{drop_hint, tie_coerced};
use super::{Translated, Translator, located};
use crate::nesting::{MAX_NESTING, too_deep};
use crate::syntax::{
    bare_expr, hidden, is_primitive_name, last_name, last_segment, private, scalar_named,
};

pub fn member_name(member: &syn::Member) -> String {
    match member {
        syn::Member::Named(name) => name.unraw().to_string(),
        syn::Member::Unnamed(index) => index.index.to_string(),
    }
}

impl Translator {
    /// Translates `expr`, and turns it into its shadow.
    pub(super) fn expr(&mut self, expr: &mut Expr) -> Translated {
        self.place(expr, false)
    }

    /// The same. `mutable` says that the expression is written to or borrowed mutably.
    pub(super) fn place(&mut self, expr: &mut Expr, mutable: bool) -> Translated {
        if self.depth == MAX_NESTING {
            if self.errors.is_empty() {
                self.errors.push(too_deep(self.name.span()));
            }
            return Translated::new(ExprKind::Tuple(Vec::new()), Span::call_site());
        }
        self.depth += 1;
        let translated = self.dispatch(expr, mutable);
        self.depth -= 1;
        translated
    }

    fn dispatch(&mut self, expr: &mut Expr, mutable: bool) -> Translated {
        match expr {
            _ if as_literal(expr).is_some() => self.literal(expr, None),
            Expr::Group(group) => self.place(&mut group.expr, mutable),
            Expr::Paren(paren) => self.parenthesised(paren, mutable),
            Expr::Path(_) => self.path(expr),
            Expr::Const(block) => {
                let span = block.const_token.span;
                self.constant(expr, span)
            }
            Expr::Tuple(tuple) => {
                let fields = tuple.elems.iter_mut().map(|it| self.expr(it));
                let (fields, known) = fields.map(|it| (it.tree, it.known)).unzip();
                Translated::new(ExprKind::Tuple(fields), tuple.paren_token.span.join())
                    .knowing(Known::Tuple(known))
            }
            Expr::Array(_) | Expr::Repeat(_) => self.array(expr),
            Expr::Struct(_) => self.struct_expr(expr),
            Expr::Range(range) => self.range(range, Known::Nothing),
            Expr::Field(field) => {
                let base = self.place(&mut field.base, mutable);
                let known = match &field.member {
                    syn::Member::Unnamed(index) => base.known.field(index.index as usize),
                    syn::Member::Named(_) => Known::Nothing,
                };
                let kind = ExprKind::Field(base.tree, member_name(&field.member));
                Translated::new(kind, base.start).knowing(known)
            }
            Expr::Reference(reference) => self.borrow(reference),
            Expr::Cast(_) => self.cast(expr),
            Expr::Index(_) => self.index(expr, mutable),
            Expr::Unary(_) => self.unary(expr),
            Expr::Binary(_) => self.binary(expr),
            Expr::Assign(assign) => self.assign(assign),
            Expr::Call(_) => self.call(expr),
            Expr::MethodCall(_) => self.method_call(expr),
            Expr::Closure(closure) => self.closure(closure),
            Expr::Macro(_) => self.macro_call(expr),
            _ => self.control(expr),
        }
    }

    pub(super) fn exprs<'a>(
        &mut self,
        exprs: impl Iterator<Item = &'a mut Expr>,
    ) -> Vec<tree::Expr> {
        exprs.map(|expr| self.expr(expr).tree).collect()
    }

    pub(super) fn optional(&mut self, expr: &mut Option<Box<Expr>>) -> Option<tree::Expr> {
        expr.as_mut().map(|expr| self.expr(expr).tree)
    }

    /// rustc counts the parentheses to an operator's span, and so to the place of its panic.
    fn parenthesised(&mut self, paren: &mut syn::ExprParen, mutable: bool) -> Translated {
        let (inner, start) = (
            self.place(&mut paren.expr, mutable),
            paren.paren_token.span.join(),
        );
        let tree = match *inner.tree.kind {
            ExprKind::MethodCall(..) | ExprKind::Intrinsic(..) | ExprKind::Block(..) => inner.tree,
            kind => located(kind, start),
        };
        Translated {
            tree,
            start,
            ..inner
        }
    }

    /// The variable that `expr` names. `self` gets its name in the shadow.
    pub(super) fn variable(&mut self, expr: &mut Expr) -> Option<Translated> {
        let Expr::Path(syn::ExprPath {
            qself: None, path, ..
        }) = expr
        else {
            return None;
        };
        let span = path.get_ident()?.span();
        if path.is_ident("self") {
            *path = hidden("self", span).into();
        }
        let (local, known) = self.scopes.local(path.get_ident()?)?;
        Some(Translated::new(ExprKind::Local(local), span).knowing(known))
    }

    fn path(&mut self, expr: &mut Expr) -> Translated {
        if let Some(variable) = self.variable(expr) {
            return variable;
        }
        let span = expr.span();
        let mut known = Known::Nothing;
        if let Expr::Path(syn::ExprPath {
            qself: None, path, ..
        }) = &*expr
        {
            let (first, last) = (path.segments[0].ident.to_string(), last_name(path));
            if path.segments.len() == 2 && is_primitive_name(&first) && last == last.to_uppercase()
            {
                known = match &*last {
                    "MIN" | "MAX" | "EPSILON" | "INFINITY" | "NEG_INFINITY" => Known::named(&first),
                    _ => Known::Number(None),
                };
            }
            if self.numbers.contains(&first) && matches!(&*last, "ZERO" | "ONE" | "MIN" | "MAX") {
                known = Known::Number(None);
            }
            if self.scopes.is_unsafe && last == last.to_uppercase() {
                self.preludes.push(parse_quote_spanned! {span=>
                    #[deny(static_mut_refs, reason = "a kernel cannot use a `static mut`; pass its value as an argument")]
                    let _ = &#path;
                });
            }
        }
        self.constant(expr, span).knowing(known)
    }

    fn array(&mut self, expr: &mut Expr) -> Translated {
        let (element, start) = match expr {
            Expr::Repeat(repeat) => (
                self.expr(&mut repeat.expr),
                repeat.bracket_token.span.join(),
            ),
            Expr::Array(array) if !array.elems.is_empty() => {
                return self.list(array, Known::Nothing);
            }
            _ => (
                Translated::new(ExprKind::Tuple(Vec::new()), expr.span()),
                expr.span(),
            ),
        };
        let kind = ExprKind::Repeat(element.tree, self.witness_type(expr, start));
        Translated::new(kind, start).knowing(Known::Array(element.known.into()))
    }

    /// `[a, b]`, whose elements `element` describes.
    pub(super) fn list(&mut self, array: &mut syn::ExprArray, mut element: Known) -> Translated {
        let mut elements = Vec::new();
        for expr in &mut array.elems {
            let next = self.expecting(expr, &element);
            element = match (element, next.known) {
                (Known::Nothing, first) if elements.is_empty() => first,
                (element, next @ Known::Number(_)) => element.or_number(next),
                (element, _) => element,
            };
            elements.push(next.tree);
        }
        Translated::new(ExprKind::Array(elements), array.bracket_token.span.join())
            .knowing(Known::Array(element.into()))
    }

    fn struct_expr(&mut self, expr: &mut Expr) -> Translated {
        let Expr::Struct(literal) = expr else {
            unreachable!()
        };
        let fields = literal.fields.iter_mut().map(|field| {
            field.colon_token.get_or_insert_default();
            (member_name(&field.member), self.expr(&mut field.expr).tree)
        });
        let (fields, rest) = (fields.collect(), self.optional(&mut literal.rest));
        let path = literal.path.clone();
        self.construct(expr, &path, fields, rest)
    }

    pub(super) fn construct(
        &mut self,
        expr: &mut Expr,
        path: &syn::Path,
        fields: Vec<(String, tree::Expr)>,
        rest: Option<tree::Expr>,
    ) -> Translated {
        let (name, span) = (last_name(path), last_segment(path).ident.span());
        let (ty, slot) = self.type_slot(span);
        // A function may have a capital too, but it cannot stand in a pattern.
        if let Expr::Call(call) = expr
            && let Expr::Path(callee) = bare_expr(&call.func)
            && callee.qself.is_none()
            && !matches!(&*name, "Some" | "Ok" | "Err" | "Self")
        {
            let private = private(span);
            self.preludes.push(parse_quote_spanned! {span=>
                if let #callee(..) = #private::at(#slot) {}
            });
        }
        tie_coerced(expr, &slot, span);
        let construct = Construct {
            ty,
            name,
            fields,
            rest,
        };
        Translated::new(ExprKind::Construct(construct), path.span())
    }

    /// `bound` describes both ends.
    pub(super) fn range(&mut self, range: &mut syn::ExprRange, mut bound: Known) -> Translated {
        let span = range.limits.span();
        let mut ends = [(0, &mut range.start), (1, &mut range.end)];
        let starts_with_number = ends[0].1.as_deref().is_some_and(is_untyped);
        if starts_with_number {
            ends.reverse();
        }
        let mut translated = [None, None];
        for (index, end) in ends {
            let Some(end) = end else { continue };
            let end = self.expecting(end, &bound);
            bound = end.known.clone().or_number(bound);
            translated[index] = Some(end);
        }
        let span = translated[0].as_ref().map_or(span, |it| it.start);
        let [start, end] = translated.map(|it| Some(it?.tree));
        let inclusive = matches!(range.limits, syn::RangeLimits::Closed(_));
        let is_numeric = starts_with_number || bound.primitive().is_some_and(|it| it != "char");
        let known = match is_numeric && start.is_some() {
            true => Known::Iterator(bound.into()),
            false => Known::Range(bound.into()),
        };
        Translated::new(ExprKind::Range(start, end, inclusive), span).knowing(known)
    }

    fn borrow(&mut self, reference: &mut syn::ExprReference) -> Translated {
        let (mutable, start) = (reference.mutability.is_some(), reference.and_token.span);
        let target = self.place(&mut reference.expr, mutable);
        drop_hint(&mut reference.expr, start);
        Translated::new(ExprKind::Borrow(target.tree, mutable), start)
            .knowing(target.known.borrowed())
    }

    fn cast(&mut self, expr: &mut Expr) -> Translated {
        let Expr::Cast(cast) = expr else {
            unreachable!()
        };
        let was_cast = std::mem::replace(&mut self.is_cast, true);
        let operand = self.expr(&mut cast.expr);
        self.is_cast = was_cast;
        let (known, span) = (Known::of_type(&cast.ty), cast.ty.span());
        let kind = match known.primitive().map(|ty| (ty, scalar_named(ty))) {
            Some((_, Some(ty))) => ExprKind::Cast(operand.tree, ty),
            Some((ty, None)) => ExprKind::Convert(operand.tree, self.primitive_fact(ty)),
            None => {
                let ((fact, slot), private) = (self.type_slot(span), private(span));
                let cast = expr.to_token_stream();
                *expr = Expr::Verbatim(quote_spanned!(span=> #private::same(#slot, #cast)));
                ExprKind::Convert(operand.tree, fact)
            }
        };
        Translated::new(kind, operand.start).knowing(known)
    }
}
