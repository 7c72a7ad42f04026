//! The values of integer expressions, where enough is known.

use super::{Expr, ExprId, Exprs, UnaryOp, evaluate};

/// The most operations that are followed for one number.
const MOST_STEPS: usize = 64;

impl Exprs {
    /// The value of an integer or a `bool`, if it follows from what `leaf` knows of inputs, ids and
    /// values. For a local id, `leaf` may give any number that the group's extent reduces to it.
    pub fn number(&self, id: ExprId, leaf: &impl Fn(&Expr) -> Option<i128>) -> Option<i128> {
        self.number_within(id, leaf, &mut { MOST_STEPS })
    }

    fn number_within(
        &self,
        id: ExprId,
        leaf: &impl Fn(&Expr) -> Option<i128>,
        budget: &mut usize,
    ) -> Option<i128> {
        let ty = Some(self.ty(id)).filter(|it| !it.is_float())?;
        *budget = budget.checked_sub(1)?;
        let mut number = |operand| self.number_within(operand, leaf, budget);
        let exact = match self[id] {
            Expr::Constant(bits) => ty.value(bits),
            Expr::Input(_) | Expr::Id(_) | Expr::Value(_) => leaf(&self[id])?,
            Expr::Unary(UnaryOp::LocalId(_), size) => {
                leaf(&self[id])?.checked_rem(number(size)?)?
            }
            Expr::Unary(UnaryOp::Cast, operand) => number(operand)?,
            Expr::Unary(UnaryOp::Neg, operand) => -number(operand)?,
            Expr::Unary(UnaryOp::Not, operand) => !number(operand)?,
            Expr::Binary(op, a, b) => evaluate(op, number(a)?, number(b)?, self.ty(a))?,
            Expr::Select(condition, yes, no) => {
                let chosen = if number(condition)? != 0 { yes } else { no };
                number(chosen)?
            }
            _ => return None,
        };
        Some(ty.value(ty.wrap(exact)))
    }
}
