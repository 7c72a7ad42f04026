//! Literals.

use quote::quote_spanned;
use syn::{Expr, Lit};
use typecl_codegen::tree::{ExprKind, Literal, LiteralType};

use super::known::{Known, Primitive};
use super::witness::{rewrite, tie_by_label};
use super::{Translated, Translator};
use crate::syntax::{bare_expr, private, scalar_named};

/// The literal that `expr` is, and whether a minus sign stands before it.
pub fn as_literal(expr: &Expr) -> Option<(&Lit, bool)> {
    match bare_expr(expr) {
        Expr::Lit(literal) => Some((&literal.lit, false)),
        Expr::Unary(unary) if matches!(unary.op, syn::UnOp::Neg(_)) => {
            match bare_expr(&unary.expr) {
                Expr::Lit(literal) => Some((&literal.lit, true)),
                _ => None,
            }
        }
        _ => None,
    }
}

/// Whether `expr` is a number without a suffix.
pub fn is_untyped(expr: &Expr) -> bool {
    matches!(as_literal(expr), Some((it @ (Lit::Int(_) | Lit::Float(_)), _)) if it.suffix().is_empty())
}

impl Translator {
    /// Translates an expression whose type `known` describes.
    pub(super) fn expecting(&mut self, expr: &mut Expr, known: &Known) -> Translated {
        match (known, bare_expr(expr)) {
            (&Known::Number(Some(ty)), _) if is_untyped(expr) => {
                let ty = self.literal_type(ty);
                return self.literal(expr, Some(ty)).knowing(known.clone());
            }
            (Known::Closure(parameter), Expr::Closure(_)) => {
                self.closure_parameter = Some((**parameter).clone());
            }
            _ => {}
        }
        self.expr(expr)
    }

    fn literal_type(&mut self, ty: Primitive) -> LiteralType {
        scalar_named(ty).map_or_else(
            || LiteralType::Fact(self.primitive_fact(ty)),
            LiteralType::Known,
        )
    }

    /// Translates `expr`, which is a literal. Without a suffix it has the type `ty`, or else the
    /// one that rustc infers.
    pub(super) fn literal(&mut self, expr: &mut Expr, ty: Option<LiteralType>) -> Translated {
        let start = syn::spanned::Spanned::span(expr);
        let Some((literal, is_negated)) = as_literal(expr) else {
            return self.expr(expr);
        };
        let (digits, own) = match literal {
            Lit::Int(it) => (it.base10_digits().into(), it.suffix()),
            Lit::Float(it) => (it.base10_digits().into(), it.suffix()),
            Lit::Bool(it) => (u8::from(it.value).to_string(), "bool"),
            Lit::Char(it) => (u32::from(it.value()).to_string(), "char"),
            Lit::Byte(it) => (it.value().to_string(), "u8"),
            Lit::ByteStr(_) => return self.constant(expr, start),
            _ => {
                let message =
                    "a kernel cannot hold a string; use a byte string such as `b\"text\"`";
                return self.refuse(literal, message);
            }
        };
        let digits: String = digits;
        let literal = Literal {
            is_negative: is_negated != digits.starts_with('-'),
            digits: digits.trim_start_matches('-').into(),
        };
        let own = Known::named(own).primitive();
        let ty = own
            .map(|it| self.literal_type(it))
            .or(ty)
            .unwrap_or_else(|| {
                let ((fact, slot), private) = (self.type_slot(start), private(start));
                match self.is_cast {
                    true => tie_by_label(expr, &slot, start),
                    false => rewrite(
                        expr,
                        start,
                        |it| quote_spanned!(start=> #private::same(#slot, #it)),
                    ),
                }
                LiteralType::Fact(fact)
            });
        Translated::new(ExprKind::Literal(literal, ty), start).knowing(Known::Number(own))
    }
}
