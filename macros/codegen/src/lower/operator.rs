//! Operators, with Rust's checks.

use super::place::Operand;
use super::value::{Leaf, Value};
use super::{Callee, Fact, Flow, Lowerer};
use crate::Scalar;
use crate::ir::{self, BinaryOp, ExprId, UnaryOp};
use crate::tree::{Expr, ExprKind, FactId, LiteralType, Operator};
use crate::types::{Enum, Type};

fn wrapping(operator: Operator) -> BinaryOp {
    match operator {
        Operator::Add => BinaryOp::Add,
        Operator::Sub => BinaryOp::Sub,
        Operator::Mul => BinaryOp::Mul,
        Operator::Div => BinaryOp::Div,
        Operator::Rem => BinaryOp::Rem,
        Operator::BitAnd => BinaryOp::And,
        Operator::BitOr => BinaryOp::Or,
        Operator::BitXor => BinaryOp::Xor,
        Operator::Shl => BinaryOp::Shl,
        Operator::Shr => BinaryOp::Shr,
        Operator::Eq => BinaryOp::Eq,
        Operator::Ne => BinaryOp::Ne,
        Operator::Lt => BinaryOp::Lt,
        Operator::Le => BinaryOp::Le,
        Operator::Gt => BinaryOp::Gt,
        Operator::Ge => BinaryOp::Ge,
    }
}

fn follows_sibling(expr: &Expr) -> bool {
    matches!(*expr.kind, ExprKind::Literal(_, LiteralType::Sibling))
}

impl Lowerer {
    fn overload(&self, fact: Option<FactId>) -> Flow<Option<Callee>> {
        fact.map_or(Ok(None), |fact| self.callee_fact(fact))
    }

    /// `expr` as a scalar. A literal may take its type from `sibling`.
    pub(super) fn scalar_beside(&mut self, expr: &Expr, sibling: ExprId) -> Flow<ExprId> {
        let value = match &*expr.kind {
            ExprKind::Literal(literal, LiteralType::Sibling) => {
                self.literal(literal, self.kernel.exprs.ty(sibling))?
            }
            _ => self.expr(expr)?,
        };
        self.scalar(value)
    }

    #[inline(never)]
    pub(super) fn scalar_expr(&mut self, expr: &Expr) -> Flow<ExprId> {
        let value = self.expr(expr)?;
        self.scalar(value)
    }

    pub(super) fn unary(&mut self, op: UnaryOp, expr: &Expr, fact: Option<FactId>) -> Flow<Value> {
        let value = self.expr(expr)?;
        if let Some(callee) = self.overload(fact)? {
            return self.call(callee, vec![value]);
        }
        let operand = self.scalar(value)?;
        let ty = self.kernel.exprs.ty(operand);
        if op == UnaryOp::Neg && ty.is_signed() && self.current().overflow_checks {
            let overflows = self.equals(operand, ty.min_value());
            self.panic_if(overflows, "attempt to negate with overflow")?;
        }
        let result = match ty {
            Scalar::Bool => self.negate(operand),
            _ => self.kernel.exprs.add(ir::Expr::Unary(op, operand), ty),
        };
        Ok(self.scalar_value(result))
    }

    pub(super) fn operation(
        &mut self,
        operator: Operator,
        (left, right): (&Expr, &Expr),
        fact: Option<FactId>,
    ) -> Flow<Value> {
        if let Some(callee) = self.overload(fact)? {
            let mut arguments = Vec::new();
            for expr in [left, right] {
                arguments.push(match operator.is_comparison() {
                    true => self.borrow(expr, false)?,
                    false => self.expr(expr)?,
                });
            }
            return self.call(callee, arguments);
        }
        let (left, right) = if follows_sibling(left) {
            let right = self.scalar_expr(right)?;
            (self.scalar_beside(left, right)?, right)
        } else {
            let left = self.scalar_expr(left)?;
            (left, self.scalar_beside(right, left)?)
        };
        let result = self.primitive(operator, left, right)?;
        Ok(self.scalar_value(result))
    }

    /// `target op= source`. Rust evaluates the source first for primitives, and else the target.
    pub(super) fn update(
        &mut self,
        operator: Operator,
        (target, source): (&Expr, &Expr),
        fact: Option<FactId>,
        order: Option<FactId>,
    ) -> Flow<Value> {
        if let Some(callee) = self.overload(fact)? {
            let arguments = vec![self.borrow(target, true)?, self.expr(source)?];
            return self.call(callee, arguments);
        }
        let is_left_first = order.is_some_and(|it| {
            matches!(self.current().instance.fact(it), Fact::Constant(_, bits) if bits == &[1])
        });
        let early = (!is_left_first && !follows_sibling(source)).then(|| self.scalar_expr(source));
        let early = early.transpose()?;
        let place = self.operand(target, true)?;
        let place = self.stored(place, true);
        let left = self.scalar(place.clone().reference())?;
        let right = early.map_or_else(|| self.scalar_beside(source, left), Ok)?;
        let result = self.primitive(operator, left, right)?;
        self.write(&place, self.scalar_value(result))?;
        Ok(Value::unit())
    }

    #[inline(never)]
    pub(super) fn equals(&mut self, expr: ExprId, value: i128) -> ExprId {
        let exprs = &mut self.kernel.exprs;
        let value = exprs.integer(exprs.ty(expr), value);
        exprs.binary(BinaryOp::Eq, expr, value)
    }

    pub(super) fn primitive(
        &mut self,
        operator: Operator,
        left: ExprId,
        mut right: ExprId,
    ) -> Flow<ExprId> {
        let ty = self.kernel.exprs.ty(left);
        if !operator.is_shift() && self.kernel.exprs.ty(right) != ty {
            return Err(self.expected("operands of one type"));
        }
        if ty.is_integer() {
            self.check_division(operator, left, right)?;
            if self.current().overflow_checks {
                self.check_overflow(operator, left, right)?;
            }
            right = self.kernel.exprs.cast(right, ty);
        }
        Ok(self.binary(wrapping(operator), left, right))
    }

    fn check_division(&mut self, operator: Operator, left: ExprId, right: ExprId) -> Flow<()> {
        let (by_zero, overflow) = match operator {
            Operator::Div => (
                "attempt to divide by zero",
                "attempt to divide with overflow",
            ),
            Operator::Rem => (
                "attempt to calculate the remainder with a divisor of zero",
                "attempt to calculate the remainder with overflow",
            ),
            _ => return Ok(()),
        };
        let is_zero = self.equals(right, 0);
        self.panic_if(is_zero, by_zero)?;
        let ty = self.kernel.exprs.ty(left);
        if ty.is_signed() {
            let (is_min, negates) = (self.equals(left, ty.min_value()), self.equals(right, -1));
            let overflows = self.binary(BinaryOp::And, is_min, negates);
            self.panic_if(overflows, overflow)?;
        }
        Ok(())
    }

    fn check_overflow(&mut self, operator: Operator, left: ExprId, right: ExprId) -> Flow<()> {
        let (test, message) = match operator {
            Operator::Add => (BinaryOp::AddOverflows, "attempt to add with overflow"),
            Operator::Sub => (BinaryOp::SubOverflows, "attempt to subtract with overflow"),
            Operator::Mul => (BinaryOp::MulOverflows, "attempt to multiply with overflow"),
            Operator::Shl => (BinaryOp::Ge, "attempt to shift left with overflow"),
            Operator::Shr => (BinaryOp::Ge, "attempt to shift right with overflow"),
            _ => return Ok(()),
        };
        let exprs = &mut self.kernel.exprs;
        let overflows = if operator.is_shift() {
            let unsigned = exprs.ty(right).unsigned();
            let amount = exprs.cast(right, unsigned);
            let width = exprs.constant(unsigned, exprs.ty(left).bits().into());
            exprs.binary(test, amount, width)
        } else {
            exprs.binary(test, left, right)
        };
        self.panic_if(overflows, message)
    }

    /// `value as ty`.
    #[inline(never)]
    pub(super) fn cast(&mut self, value: Value, ty: Scalar) -> Flow<Value> {
        let result = match &value.ty {
            Type::Enum(from) => {
                let tag = self.tag(&value.clone().into())?;
                self.discriminant(from, tag, ty)
            }
            _ => {
                let operand = self.scalar(value)?;
                self.kernel.exprs.cast(operand, ty)
            }
        };
        Ok(self.scalar_value(result))
    }

    /// The index of the variant that an enum holds.
    pub(super) fn tag(&mut self, operand: &Operand) -> Flow<ExprId> {
        let ty = Type::Scalar(Enum::TAG);
        let tag = match operand {
            Operand::Value(value) => value.leaves.first().cloned(),
            Operand::Place(place) => {
                let place = super::place::Place { ty, ..*place };
                self.read(place.into())?.leaves.pop()
            }
        };
        match tag {
            Some(Leaf::Same(tag)) => Ok(tag),
            _ => Err(self.expected("an enum")),
        }
    }

    fn discriminant(&mut self, from: &Enum, tag: ExprId, ty: Scalar) -> ExprId {
        let mut result = self.kernel.exprs.cast(tag, ty);
        for (index, variant) in (0..).zip(&from.variants) {
            if variant.discriminant != index {
                let is_it = self.equals(tag, index);
                let own = self.kernel.exprs.integer(ty, variant.discriminant);
                result = self.kernel.exprs.select(is_it, own, result);
            }
        }
        result
    }
}
