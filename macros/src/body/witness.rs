//! Slots, facts, and the ways in which the shadow ties a slot to an expression.

use std::collections::HashMap;

use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, quote, quote_spanned};
use syn::Expr;
use typecl_codegen::tree::{ExprKind, FactId};

use super::known::{Known, Primitive};
use super::{Translated, Translator};
use crate::syntax::{bare_expr, hidden, private};

/// rustc revisits every unsolved slot at each step of inference, which takes quadratic time. So
/// the slots after the first few come in groups, each of which is an empty array until a block opens
/// it: of that, rustc asks nothing.
const LONE_SLOTS: usize = 48;
/// As in the runtime's `open`.
const GROUP: usize = 16;

/// An expression for a slot.
pub type Slot = TokenStream;

#[derive(Default)]
pub struct Facts {
    lone: Vec<Ident>,
    groups: Vec<Group>,
    /// How many blocks are open.
    depth: usize,
    makers: Vec<TokenStream>,
    shared: HashMap<String, FactId>,
}

struct Group {
    members: Vec<Ident>,
    first: FactId,
    /// That of the block which opens it, until that block ends.
    depth: Option<usize>,
}

impl Group {
    /// The statement that declares the members.
    fn open(&self, index: usize) -> TokenStream {
        let (private, members, group) = (private(Span::call_site()), &self.members, group(index));
        let unused = (members.len()..GROUP).map(|_| quote!(#private::Slot::<()> { .. }));
        quote!(let (#(#members,)* #(#unused,)*) = #private::open(#group);)
    }
}

fn group(index: usize) -> Ident {
    hidden(&format!("group{index}"), Span::call_site())
}

impl Facts {
    /// `maker` is an expression of type `fn() -> Fact`.
    pub fn add(&mut self, maker: TokenStream) -> FactId {
        self.makers.push(maker);
        self.makers.len() as FactId - 1
    }

    /// A fact that needs no slot, so that all uses with one `key` can share it.
    pub fn shared(&mut self, key: String, maker: impl FnOnce() -> TokenStream) -> FactId {
        if let Some(&fact) = self.shared.get(&key) {
            return fact;
        }
        let fact = self.add(maker());
        self.shared.insert(key, fact);
        fact
    }

    /// A slot, and the fact that the runtime's `reader` makes of it. Errors point at `span`.
    pub fn slot(&mut self, reader: &str, span: Span) -> (FactId, Slot) {
        let (private, reader) = (private(span), Ident::new(reader, span));
        self.slot_for(span, |slot| quote_spanned!(span=> #private::#reader(#slot)))
    }

    fn slot_for(&mut self, span: Span, maker: impl Fn(&Ident) -> TokenStream) -> (FactId, Slot) {
        let name = hidden(&format!("slot{}", self.makers.len()), span);
        let fact = self.add(maker(&name));
        let depth = Some(self.depth);
        match self.groups.last_mut() {
            Some(last) if last.depth.is_some() && last.members.len() < GROUP => {
                last.members.push(name.clone());
            }
            _ if self.lone.len() < LONE_SLOTS || self.depth == 0 => self.lone.push(name.clone()),
            _ => self.groups.push(Group {
                members: vec![name.clone()],
                first: fact,
                depth,
            }),
        }
        (fact, quote!(#name))
    }

    pub fn enter_block(&mut self) {
        self.depth += 1;
    }

    /// Marks the start of a statement, for [`Self::leave_block`].
    pub fn mark(&self) -> usize {
        self.groups.len()
    }

    /// Gives what must go before each of the block's statements, which started at `marks`.
    pub fn leave_block(&mut self, marks: &[usize]) -> Vec<TokenStream> {
        let (depth, end) = (Some(self.depth), self.mark());
        self.depth -= 1;
        let ends = marks.iter().skip(1).chain([&end]);
        let statements = marks.iter().zip(ends).map(|(&start, &end)| {
            let groups = (start..).zip(&mut self.groups[start..end]);
            let own = groups
                .filter(|it| it.1.depth == depth)
                .map(|(index, group)| {
                    group.depth = None;
                    group.open(index)
                });
            own.collect()
        });
        statements.collect()
    }

    /// The statements that declare the slots, and the expression that lists the facts.
    pub fn finish(&self) -> (TokenStream, TokenStream) {
        let private = private(Span::call_site());
        let (facts, lone) = (hidden("facts", Span::call_site()), &self.lone);
        let starts = self.groups.iter().map(|it| it.first as usize);
        let starts = Vec::from_iter(starts.chain([self.makers.len()]));
        let first = &self.makers[..starts[0]];
        // A closure for each group, since borrow checking is quadratic too.
        let others = self.groups.iter().enumerate().map(|(index, group)| {
            let (open, makers) = (
                group.open(index),
                &self.makers[starts[index]..starts[index + 1]],
            );
            quote!((|| { #open #private::append(&mut #facts, &[#(#makers),*]); })();)
        });
        let groups = (0..self.groups.len()).map(group);
        // A bound that a callee fails also fails for its slot. At one span, rustc reports it once.
        let lone = lone.iter().map(|slot| {
            let private = crate::syntax::private(slot.span());
            quote_spanned!(slot.span()=> let #slot = #private::slot();)
        });
        (
            quote!(#(#lone)* #(let #groups = [];)*),
            quote!({ let mut #facts = ::std::vec::Vec::from([#(#first),*]); #(#others)* #facts }),
        )
    }
}

/// Replaces an expression of the shadow.
pub fn rewrite(expr: &mut Expr, span: Span, new: impl FnOnce(Expr) -> TokenStream) {
    let new = new(std::mem::replace(expr, Expr::PLACEHOLDER));
    *expr = Expr::Verbatim(quote_spanned!(span=> (#new)));
}

/// Ties `slot` to the type that `expr` has once it is coerced.
pub fn tie_coerced(expr: &mut Expr, slot: &impl ToTokens, span: Span) {
    if let Expr::Closure(_) = bare_expr(expr) {
        return tie_by_label(expr, slot, span);
    }
    let private = private(span);
    rewrite(
        expr,
        span,
        |it| quote_spanned!(span=> if true { #it } else { #private::at(#slot) }),
    );
}

/// The same for an argument, which keeps its extent in the source. A bound that it fails then gets
/// the same error as in the original, which rustc shows once.
pub fn tie_in_place(expr: &mut Expr, slot: &Ident, span: Span, [first, last]: [Span; 2]) {
    if let Expr::Closure(_) = bare_expr(expr) {
        return tie_coerced(expr, slot, span);
    }
    let private = private(span);
    let tie = quote_spanned!(span=> #private::at(#slot));
    let otherwise = quote_spanned!(last=> else { #tie });
    *expr = Expr::Verbatim(quote_spanned!(first=> if true { #expr } #otherwise));
}

/// The same where `expr` needs hints that an `if` drops: a closure's signature, or a cast's target.
pub fn tie_by_label(expr: &mut Expr, slot: &impl ToTokens, span: Span) {
    let label = syn::Lifetime::new("'__tied", Span::mixed_site());
    let private = private(span);
    rewrite(
        expr,
        span,
        |it| quote_spanned!(span=> #label: { if false { break #label (#private::at(#slot)); } #it }),
    );
}

/// rustc passes the type that is expected of `&a` or `-a` on to `a` as a hint, but a block
/// enforces its hint. So an operand that has become a block gets none.
pub fn drop_hint(expr: &mut Expr, span: Span) {
    if let Expr::Verbatim(_) = bare_expr(expr) {
        let private = private(span);
        rewrite(
            expr,
            span,
            |it| quote_spanned!(span=> *#private::keep(&#it)),
        );
    }
}

/// The slot of what the type in `slot` points to, through as many references as code ever has.
pub fn peeled(slot: impl ToTokens, known: &Known, span: Span) -> TokenStream {
    peeled_by(quote_spanned!(span=> .peel()), slot, known)
}

/// The slot of the type that has `method`, for a receiver of the type in `slot`.
pub fn owner_of(method: &Ident, slot: impl ToTokens, known: &Known) -> TokenStream {
    let span = method.span();
    match ["min", "max", "clamp"].iter().any(|it| method == it) {
        true => peeled_by(quote_spanned!(span=> .hide_int().peel()), slot, known),
        false => peeled(slot, known, span),
    }
}

fn peeled_by(step: TokenStream, slot: impl ToTokens, known: &Known) -> TokenStream {
    let depth = match known.peeled() {
        (Known::Nothing, _) => 3,
        (_, depth) => depth,
    };
    let steps = std::iter::repeat_n(step, depth);
    quote!(#slot #(#steps)*)
}

pub fn primitive_slot(ty: Primitive) -> Slot {
    let (private, ty) = (
        private(Span::call_site()),
        Ident::new(ty, Span::call_site()),
    );
    quote!(#private::slot::<::core::primitive::#ty>())
}

impl Translator {
    pub(super) fn primitive_fact(&mut self, ty: Primitive) -> FactId {
        self.facts.shared(ty.into(), || {
            let (private, slot) = (private(Span::call_site()), primitive_slot(ty));
            quote!(#private::ty(#slot))
        })
    }

    pub(super) fn type_slot(&mut self, span: Span) -> (FactId, Slot) {
        self.facts.slot("ty", span)
    }

    /// A slot for the pair of an operator's operands.
    pub(super) fn operator_slot(&mut self, operator: &str, span: Span) -> (FactId, Slot) {
        let (private, operator) = (private(span), Ident::new(operator, span));
        self.facts.slot_for(span, |slot| {
            let operation =
                quote_spanned!(span=> &#private::operation(#slot, #private::op::#operator));
            quote_spanned!(span=> #private::OnDevice::fact(#operation as &dyn #private::OnDevice))
        })
    }

    /// The fact for the type of `expr`, which has been translated.
    pub(super) fn witness_type(&mut self, expr: &mut Expr, span: Span) -> FactId {
        let (fact, slot) = self.type_slot(span);
        tie_coerced(expr, &slot, span);
        fact
    }

    /// Translates an expression that rustc may coerce to a type which the tree does not show.
    pub(super) fn coerced(&mut self, expr: &mut Expr) -> Translated {
        let inner = self.expr(expr);
        if inner.known.is_number() || self.origin == super::Origin::Builtin {
            return inner;
        }
        let fact = self.witness_type(expr, inner.start);
        Translated::new(ExprKind::Convert(inner.tree, fact), inner.start)
    }

    /// An expression that the host evaluates when the kernel is first used.
    pub(super) fn constant(&mut self, expr: &mut Expr, span: Span) -> Translated {
        let (fact, slot) = self.facts.slot("constant", span);
        let private = private(span);
        rewrite(
            expr,
            span,
            |it| quote_spanned!(span=> #private::value(#slot, || #it)),
        );
        Translated::new(ExprKind::Constant(fact), span)
    }
}
