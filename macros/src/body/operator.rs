//! Operators, indexing and assignment. Unless their operands are numbers for certain, a fact says
//! which implementation they run.

use proc_macro2::{Ident, Span};
use quote::{quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{BinOp, Expr, UnOp};
use typecl_codegen::Scalar;
use typecl_codegen::tree::{
    self, Binding, ExprKind, FactId, Indexer, LiteralType, Member, Operator, Pattern, Stmt,
};

use super::expr::member_name;
use super::known::Known;
use super::literal::is_untyped;
use super::pattern::positional;
use super::scope::start_with;
use super::witness::{drop_hint, peeled, rewrite, tie_coerced};
use super::{Translated, Translator, located};
use crate::syntax::{bare_expr, hidden, private};

/// The operator, and whether it assigns.
fn operator(op: &BinOp) -> Option<(Operator, bool)> {
    macro_rules! table {
        ($($plain:ident $assign:ident),*; $($comparison:ident)*) => {
            match op {
                $(BinOp::$plain(_) => Some((Operator::$plain, false)),
                BinOp::$assign(_) => Some((Operator::$plain, true)),)*
                $(BinOp::$comparison(_) => Some((Operator::$comparison, false)),)*
                _ => None,
            }
        };
    }
    table!(
        Add AddAssign, Sub SubAssign, Mul MulAssign, Div DivAssign, Rem RemAssign,
        BitAnd BitAndAssign, BitOr BitOrAssign, BitXor BitXorAssign, Shl ShlAssign, Shr ShrAssign;
        Eq Ne Lt Le Gt Ge
    )
}

/// Whether the syntax says which implementation an index runs.
enum Settled {
    No,
    Primitive,
    Fact(FactId),
}

/// An overloaded index panics at its bracket.
fn at_bracket(index: tree::Expr, bracket: Span) -> tree::Expr {
    located(ExprKind::Block(Vec::new(), Some(index)), bracket)
}

fn is_named_place(expr: &Expr) -> bool {
    match bare_expr(expr) {
        Expr::Field(field) => is_named_place(&field.base),
        other => matches!(other, Expr::Path(_)),
    }
}

impl Translator {
    pub(super) fn unary(&mut self, expr: &mut Expr) -> Translated {
        let Expr::Unary(unary) = expr else {
            unreachable!()
        };
        let (start, operand) = (unary.op.span(), self.expr(&mut unary.expr));
        let (name, kind): (_, fn(_, _) -> _) = match unary.op {
            UnOp::Neg(_) => ("Neg", ExprKind::Neg),
            UnOp::Not(_) => ("Not", ExprKind::Not),
            _ => {
                return Translated::new(ExprKind::Deref(operand.tree), start)
                    .knowing(operand.known.target());
            }
        };
        if let (number @ Known::Number(_), _) = operand.known.peeled() {
            return Translated::new(kind(operand.tree, None), start).knowing(number.clone());
        }
        let ((fact, slot), private) = (self.operator_slot(name, start), private(start));
        rewrite(
            &mut unary.expr,
            start,
            |it| quote_spanned!(start=> #private::operand(#slot, &#it)),
        );
        drop_hint(&mut unary.expr, start);
        Translated::new(kind(operand.tree, Some(fact)), start)
    }

    pub(super) fn binary(&mut self, expr: &mut Expr) -> Translated {
        let Expr::Binary(binary) = expr else {
            unreachable!()
        };
        let Some((operator, assigns)) = operator(&binary.op) else {
            let (left, right) = (
                self.expr(&mut binary.left),
                self.expr(&mut binary.right).tree,
            );
            let kind = match binary.op {
                BinOp::And(_) => ExprKind::And(left.tree, right),
                _ => ExprKind::Or(left.tree, right),
            };
            return Translated::new(kind, left.start).knowing(Known::BOOL);
        };
        let (left, right) = self.operands(binary, operator, assigns);
        let at = start_with(left.start, binary.op.span());
        let (a, b) = (left.known.peeled().0, right.known.peeled().0);
        // `+=` of a reference is a call, which evaluates its operands in the other order.
        let is_primitive = a.is_number() && if assigns { &right.known } else { b }.is_number();
        let known = match is_primitive {
            _ if operator.is_comparison() => Known::BOOL,
            true if operator.is_shift() => a.clone(),
            true => a.clone().or_number(b.clone()),
            false => Known::Nothing,
        };
        // Where the left side is a variable or its field, the order cannot show.
        let order = (assigns && !is_primitive && self.is_generic && !is_named_place(&binary.left))
            .then(|| self.facts.slot("constant", binary.op.span()));
        let fact = (!is_primitive).then(|| {
            let (op, span) = (binary.op, binary.op.span());
            let name = format!("{operator:?}{}", if assigns { "Assign" } else { "" });
            let ((fact, slot), private) = (self.operator_slot(&name, span), private(span));
            let (a, b) = (hidden("left", span), hidden("right", span));
            match operator.is_comparison() {
                // These borrow their operands, which may be unsized.
                true => rewrite(
                    &mut binary.right,
                    span,
                    |it| quote_spanned!(span=> *#private::seen(#b, &(#it))),
                ),
                false => tie_coerced(&mut binary.right, &b, span),
            }
            let (left, right) = (&binary.left, &binary.right);
            // Only rustc knows if these types are parameters, so the host runs an operator on them.
            let probe = order.as_ref().map(|(_, slot)| {
                quote_spanned!(span=> ; #private::value(#slot, move || {
                    *(if true { return true } else { #private::place(#a) })
                        #op (if true { return false } else { #private::at(#b) });
                    false
                });)
            });
            let shadow = quote_spanned!(span=> ({
                let (#a, #b) = #private::operands(#slot, &(#left));
                *#private::place(#a) #op #right #probe
            }));
            (fact, shadow)
        });
        let fact = fact.map(|(fact, shadow)| {
            *expr = Expr::Verbatim(shadow);
            fact
        });
        if assigns {
            let order = order.map(|it| it.0);
            return Translated::new(
                ExprKind::Update(operator, left.tree, right.tree, fact, order),
                at,
            );
        }
        Translated::new(ExprKind::Binary(operator, left.tree, right.tree, fact), at).knowing(known)
    }

    /// A literal beside a number has that number's type, or as a shift amount any.
    fn operands(
        &mut self,
        binary: &mut syn::ExprBinary,
        operator: Operator,
        assigns: bool,
    ) -> (Translated, Translated) {
        let beside = |other: &Translated, ty| other.known.peeled().0.is_number().then_some(ty);
        if is_untyped(&binary.left) && !operator.is_shift() {
            let right = self.expr(&mut binary.right);
            return (
                self.literal(&mut binary.left, beside(&right, LiteralType::Sibling)),
                right,
            );
        }
        let left = self.place(&mut binary.left, assigns);
        let ty = match operator.is_shift() {
            true => LiteralType::Known(Scalar::I64),
            false => LiteralType::Sibling,
        };
        let right = self.literal(&mut binary.right, beside(&left, ty));
        if let ExprKind::Literal(_, LiteralType::Known(_)) = *right.tree.kind
            && is_untyped(&binary.right)
        {
            // Nothing would settle this type until the end, and rustc would keep asking.
            *binary.right = syn::parse_quote!(0i32);
        }
        (left, right)
    }

    pub(super) fn index(&mut self, expr: &mut Expr, mutable: bool) -> Translated {
        let Expr::Index(indexing) = expr else {
            unreachable!()
        };
        let span = indexing.bracket_token.span.join();
        let base = self.place(&mut indexing.expr, mutable);
        let (name, indexer): (_, fn(_) -> _) = match mutable {
            true => ("IndexMut", Indexer::Mutable),
            false => ("Index", Indexer::Shared),
        };
        let (index, known, settled) = self.index_of(&base.known, &mut indexing.index, (name, span));
        let (indexer, tree) = match settled {
            Settled::Primitive => (Indexer::Primitive, index.tree),
            Settled::Fact(fact) => (indexer(fact), at_bracket(index.tree, span)),
            Settled::No => {
                let fact = self.witness_index(expr, [&base, &index], (name, span));
                (indexer(fact), at_bracket(index.tree, span))
            }
        };
        let start = start_with(base.start, span);
        Translated::new(ExprKind::Index(base.tree, tree, indexer), start).knowing(known)
    }

    /// Translates an index into `base`, and says what it selects.
    fn index_of(
        &mut self,
        base: &Known,
        expr: &mut Expr,
        (name, span): (&str, Span),
    ) -> (Translated, Known, Settled) {
        let private = private(span);
        match (base.peeled().0, &mut *expr) {
            (Known::Array(element) | Known::Slice(element), Expr::Range(range)) => (
                self.range(range, Known::USIZE),
                Known::Slice(element.clone()),
                Settled::No,
            ),
            (Known::Array(_) | Known::Slice(_), _) => {
                let index = self.expecting(expr, &Known::USIZE);
                match index.known.is_number() {
                    true => (index, base.element(), Settled::Primitive),
                    false => (index, Known::Nothing, Settled::No),
                }
            }
            (Known::Grid(element, grid), expr) => {
                let (index, slot) = if let Expr::Array(array) = expr {
                    let len = array.elems.len();
                    let slot = quote!(#private::slot::<[::core::primitive::usize; #len]>());
                    (self.list(array, Known::USIZE), slot)
                } else {
                    let index = self.expr(expr);
                    let Known::Id(id) = index.known.clone() else {
                        return (index, (**element).clone(), Settled::No);
                    };
                    (index, quote!(#id))
                };
                let fact = self.facts.shared(format!("{name} {grid} {slot}"), || {
                    let name = Ident::new(name, span);
                    quote_spanned!(span=> #private::settled(#grid.peel(), #private::op::#name, #slot))
                });
                (index, (**element).clone(), Settled::Fact(fact))
            }
            _ => (self.expr(expr), Known::Nothing, Settled::No),
        }
    }

    fn witness_index(
        &mut self,
        expr: &mut Expr,
        [base, index]: [&Translated; 2],
        (name, span): (&str, Span),
    ) -> FactId {
        let Expr::Index(indexing) = expr else {
            unreachable!()
        };
        let ((fact, slot), private) = (self.operator_slot(name, span), private(span));
        let (a, b, element) = (
            hidden("base", span),
            hidden("index", span),
            hidden("element", span),
        );
        tie_coerced(&mut indexing.index, &b, index.start);
        let (whole, target) = (
            std::mem::replace(&mut *indexing.expr, Expr::PLACEHOLDER),
            peeled(&a, &base.known, span),
        );
        *indexing.expr = Expr::Verbatim(quote_spanned!(base.start=> (*#private::place(#a))));
        rewrite(expr, span, |it| {
            quote_spanned!(span=> *{
                let (#a, #b) = (#private::of(&(#whole)), #private::slot());
                let #element = #private::keep(&#it);
                #private::tie(#slot, #private::pair(#target, #b));
                #element
            })
        });
        fact
    }

    pub(super) fn assign(&mut self, assign: &mut syn::ExprAssign) -> Translated {
        let (start, mut assignments) = (assign.left.span(), Vec::new());
        let Some(pattern) = self.assignee(&mut assign.left, &mut assignments) else {
            let target = self.place(&mut assign.left, true);
            let expected = Known::Number(target.known.primitive());
            let source = self.expecting(&mut assign.right, &expected).tree;
            return Translated::new(ExprKind::Assign(target.tree, source), start);
        };
        let source = self.expr(&mut assign.right).tree;
        assignments.insert(0, Stmt::Let(pattern, source, None));
        Translated::new(ExprKind::Block(assignments, None), start)
    }

    /// The pattern for the left side of a destructuring assignment, if `expr` is one.
    fn assignee(&mut self, expr: &mut Expr, assignments: &mut Vec<Stmt>) -> Option<Pattern> {
        let mut part = |this: &mut Self, expr: &mut Expr| match bare_expr(expr) {
            Expr::Range(_) => None,
            _ => Some(this.assignee(expr, assignments).unwrap_or_else(|| {
                let (target, local) =
                    (this.place(expr, true), this.scopes.temporary("part", false));
                let source = located(ExprKind::Local(local), target.start);
                let assign: tree::Expr =
                    located(ExprKind::Assign(target.tree, source), target.start);
                assignments.push(Stmt::Expr(assign));
                Pattern::Bind(local, Binding::Value, Box::new(Pattern::Any))
            })),
        };
        Some(match expr {
            Expr::Infer(_) => Pattern::Any,
            Expr::Tuple(syn::ExprTuple { elems, .. })
            | Expr::Call(syn::ExprCall { args: elems, .. }) => {
                let parts = elems.iter_mut().map(|it| part(self, it)).collect();
                Pattern::Fields(String::new(), positional(parts))
            }
            Expr::Array(array) => {
                let parts = Vec::from_iter(array.elems.iter_mut().map(|it| part(self, it)));
                let mut sides = parts
                    .split(Option::is_none)
                    .map(|it| it.iter().flatten().cloned().collect());
                let (before, after) = (sides.next()?, sides.next());
                let rest = after.as_ref().map(|_| Box::new(Pattern::Any));
                Pattern::Slice(before, rest, after.unwrap_or_default())
            }
            Expr::Struct(literal) => {
                let fields = literal.fields.iter_mut().filter_map(|field| {
                    field.colon_token.get_or_insert_default();
                    Some((
                        Member::Named(member_name(&field.member)),
                        part(self, &mut field.expr)?,
                    ))
                });
                Pattern::Fields(String::new(), fields.collect())
            }
            _ => return None,
        })
    }
}
