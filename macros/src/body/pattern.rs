//! Patterns. A macro cannot see whether a name is a variable, a variant or a constant, so we go by
//! its spelling, and the shadow makes rustc refuse a lower-case name that is no variable.

use proc_macro2::Ident;
use syn::spanned::Spanned;
use syn::{Expr, Pat, parse_quote};
use typecl_codegen::tree::{self, Binding, LiteralType, LocalId, Member, Pattern};

use super::Translator;
use super::expr::member_name;
use super::known::Known;
use super::literal::as_literal;
use crate::syntax::{is_capitalised, last_name};

/// The members for the fields of a tuple, where `None` is `..`.
pub fn positional(parts: Vec<Option<Pattern>>) -> Vec<(Member, Pattern)> {
    let (len, rest) = (parts.len(), parts.iter().position(Option::is_none));
    let members = parts.into_iter().enumerate().filter_map(|(index, part)| {
        let member = match rest {
            Some(rest) if index > rest => Member::FromEnd((len - index) as u32),
            _ => Member::Named(index.to_string()),
        };
        Some((member, part?))
    });
    members.collect()
}

fn is_rest(pattern: &Pat) -> bool {
    match pattern {
        Pat::Ident(syn::PatIdent {
            subpat: Some((_, inner)),
            ..
        }) => is_rest(inner),
        _ => matches!(pattern, Pat::Rest(_)),
    }
}

/// The state of one whole pattern.
#[derive(Default)]
pub struct Bindings {
    is_refutable: bool,
    /// The alternatives of an or-pattern bind the same variables.
    pub variables: Vec<(Ident, LocalId)>,
    /// Each binding that has been met, in any alternative.
    met: Vec<LocalId>,
    pub has_ref: bool,
    /// The number of or-patterns that bind variables.
    pub choices: usize,
}

impl Bindings {
    pub fn new(is_refutable: bool) -> Self {
        Self {
            is_refutable,
            ..Self::default()
        }
    }
}

impl Translator {
    pub(super) fn irrefutable(&mut self, pattern: &mut Pat, known: Known) -> Pattern {
        self.pattern(pattern, known, &mut Bindings::new(false))
    }

    /// Translates `pattern` and declares its variables. `known` is about the whole.
    pub(super) fn pattern(
        &mut self,
        pattern: &mut Pat,
        known: Known,
        all: &mut Bindings,
    ) -> Pattern {
        match pattern {
            Pat::Wild(_) | Pat::Rest(_) => Pattern::Any,
            Pat::Paren(paren) => self.pattern(&mut paren.pat, known, all),
            Pat::Type(typed) => self.pattern(&mut typed.pat, Known::of_type(&typed.ty), all),
            Pat::Ident(name) => self.name_pattern(name, known, all),
            Pat::Lit(literal) => Pattern::Equal(self.bound(Expr::Lit(literal.clone()))),
            Pat::Path(path) => self.path_pattern(path.clone()),
            Pat::Range(range) => {
                let [start, end] =
                    [&range.start, &range.end].map(|it| Some(self.bound(*it.clone()?)));
                Pattern::Range(
                    start,
                    end,
                    matches!(range.limits, syn::RangeLimits::Closed(_)),
                )
            }
            Pat::Reference(reference) => Pattern::Deref(Box::new(self.pattern(
                &mut reference.pat,
                known.target(),
                all,
            ))),
            Pat::Or(or) => {
                let first = all.met.len();
                let cases = or.cases.iter_mut().map(|it| self.part(it, all)).collect();
                let mut locals = all.met[first..].to_vec();
                locals.sort_unstable();
                locals.dedup();
                all.choices += usize::from(!locals.is_empty());
                Pattern::Or(cases, locals)
            }
            Pat::Tuple(tuple) if !tuple.elems.iter().any(is_rest) => {
                let parts = tuple.elems.iter_mut().enumerate();
                let parts =
                    parts.map(|(at, it)| Some(self.pattern(it, known.lend(known.field(at)), all)));
                Pattern::Fields(String::new(), positional(parts.collect()))
            }
            Pat::Tuple(tuple) => self.tuple_pattern(String::new(), tuple.elems.iter_mut(), all),
            Pat::TupleStruct(it) => {
                self.tuple_pattern(last_name(&it.path), it.elems.iter_mut(), all)
            }
            Pat::Struct(it) => {
                let fields = it.fields.iter_mut().map(|field| {
                    field.colon_token.get_or_insert_default();
                    (
                        Member::Named(member_name(&field.member)),
                        self.part(&mut field.pat, all),
                    )
                });
                let fields = fields.collect();
                Pattern::Fields(last_name(&it.path), fields)
            }
            Pat::Slice(slice) => {
                let rest = slice.elems.iter().position(is_rest);
                let parts = slice.elems.iter_mut().map(|it| match is_rest(it) {
                    true => self.part(it, all),
                    false => self.pattern(it, known.lend(known.element()), all),
                });
                let mut before = Vec::from_iter(parts);
                let after = rest.map_or_else(Vec::new, |at| before.split_off(at + 1));
                let rest = rest.and_then(|_| before.pop()).map(Box::new);
                Pattern::Slice(before, rest, after)
            }
            _ => {
                self.errors.add(
                    pattern,
                    "a kernel cannot use this kind of pattern; write it out",
                );
                Pattern::Any
            }
        }
    }

    fn part(&mut self, pattern: &mut Pat, all: &mut Bindings) -> Pattern {
        self.pattern(pattern, Known::Nothing, all)
    }

    fn tuple_pattern<'a>(
        &mut self,
        name: String,
        fields: impl Iterator<Item = &'a mut Pat>,
        all: &mut Bindings,
    ) -> Pattern {
        let parts = fields.map(|it| (!is_rest(it)).then(|| self.part(it, all)));
        Pattern::Fields(name, positional(parts.collect()))
    }

    fn name_pattern(
        &mut self,
        pattern: &mut syn::PatIdent,
        known: Known,
        all: &mut Bindings,
    ) -> Pattern {
        let name = pattern.ident.clone();
        let is_bare =
            pattern.by_ref.is_none() && pattern.mutability.is_none() && pattern.subpat.is_none();
        if is_bare && all.is_refutable && is_capitalised(&name.to_string()) {
            return self.path_pattern(parse_quote!(#name));
        }
        if is_bare && all.is_refutable {
            pattern.subpat = Some((Default::default(), parse_quote!(_)));
        }
        let (binding, known) = match (pattern.by_ref, pattern.mutability) {
            (None, None) => (Binding::Default, known),
            (None, Some(_)) => (Binding::Value, known),
            (Some(_), None) => (Binding::Shared, Known::Nothing),
            (Some(_), Some(_)) => (Binding::Mutable, Known::Nothing),
        };
        all.has_ref |= pattern.by_ref.is_some();
        let earlier = all
            .variables
            .iter()
            .find(|it| it.0 == name && self.scopes.is_same(&it.0, &name));
        let local = earlier.map(|it| it.1).unwrap_or_else(|| {
            let local = self
                .scopes
                .declare_local(&name, binding == Binding::Value, known);
            all.variables.push((name, local));
            local
        });
        all.met.push(local);
        let inner = pattern.subpat.as_mut().map(|it| self.part(&mut it.1, all));
        Pattern::Bind(local, binding, Box::new(inner.unwrap_or(Pattern::Any)))
    }

    /// A variant is found by name, since its enum's type arguments cannot be inferred elsewhere.
    fn path_pattern(&mut self, path: syn::ExprPath) -> Pattern {
        let name = last_name(&path.path);
        match is_capitalised(&name) && name != name.to_uppercase() {
            true => Pattern::Fields(name, Vec::new()),
            false => Pattern::Equal(self.bound(Expr::Path(path))),
        }
    }

    /// A literal or a constant in a pattern.
    fn bound(&mut self, mut expr: Expr) -> tree::Expr {
        let translated = match as_literal(&expr) {
            Some(_) => self.literal(&mut expr, Some(LiteralType::Sibling)),
            None => {
                let span = expr.span();
                self.constant(&mut expr, span)
            }
        };
        if let Expr::Verbatim(_) = expr {
            self.preludes
                .push(syn::Stmt::Expr(expr, Some(Default::default())));
        }
        translated.tree
    }
}
