//! Expressions. The text for one always has Rust's value. Its C type is the expression's own, or
//! `int` for one of fewer than 32 bits.

use std::fmt;

use super::Printer;
use super::helper::Helper;
use super::literal::{constant, type_name};
use crate::Scalar;
use crate::compile::Vendor;
use crate::ir::{BinaryOp, Expr, ExprId, UnaryOp};
use crate::passes::quicken::{QUICK_DIVIDE, QUICK_ROOT, WHOLE_ROOT};

/// How tightly C binds. Operators that readers confuse share a level, and so get parentheses.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Level {
    Conditional,
    Other,
    Sum,
    Product,
    Prefix,
    Atom,
}

/// A C expression.
pub struct Text(String, Level);

impl Text {
    fn at_least(self, level: Level) -> String {
        if self.1 >= level {
            self.0
        } else {
            ["(", &self.0, ")"].concat()
        }
    }

    fn prefix(self, operator: &str) -> Self {
        let operand = self.at_least(Level::Prefix);
        if operator == "-" && operand.starts_with('-') {
            return Self(format!("-({operand})"), Level::Prefix);
        }
        Self([operator, &operand].concat(), Level::Prefix)
    }

    fn cast(self, ty: Scalar) -> Self {
        self.prefix(&format!("({})", type_name(ty)))
    }

    fn infix(self, operator: &str, right: Self) -> Self {
        let (level, left_level, right_level) = match operator {
            "+" | "-" => (Level::Sum, Level::Sum, Level::Product),
            "*" | "/" | "%" => (Level::Product, Level::Product, Level::Prefix),
            "==" | "!=" | "<" | "<=" | ">" | ">=" => (Level::Other, Level::Sum, Level::Sum),
            _ => (Level::Other, Level::Prefix, Level::Prefix),
        };
        let (left, right) = (self.at_least(left_level), right.at_least(right_level));
        Self([&*left, " ", operator, " ", &right].concat(), level)
    }

    fn call(name: &str, arguments: impl IntoIterator<Item = Self>) -> Self {
        let arguments: Vec<_> = arguments.into_iter().map(|text| text.0).collect();
        Self(format!("{name}({})", arguments.join(", ")), Level::Atom)
    }

    /// As the right side of a comparison.
    pub fn compared(self) -> String {
        self.at_least(Level::Sum)
    }

    pub fn not(self) -> Self {
        self.prefix("!")
    }
}

impl fmt::Display for Text {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl Printer<'_> {
    pub(super) fn expr(&mut self, id: ExprId) -> Text {
        if let Some(name) = &self.bound[id.index()] {
            return Text(name.clone(), Level::Atom);
        }
        let ty = self.kernel.exprs.ty(id);
        match self.kernel.exprs[id] {
            Expr::Constant(bits) => {
                let text = constant(ty, bits);
                let is_negative = text.starts_with('-');
                Text(
                    text,
                    if is_negative {
                        Level::Prefix
                    } else {
                        Level::Atom
                    },
                )
            }
            Expr::Input(input) => {
                let name = Text(self.inputs[input.index()].clone(), Level::Atom);
                if ty == Scalar::Bool {
                    name.cast(ty)
                } else {
                    name
                }
            }
            Expr::Id(axis) => work_item("get_global_id", axis).cast(ty),
            Expr::Value(value) => Text(self.values[value.index()].clone(), Level::Atom),
            Expr::Unary(op, operand) => self.unary(op, operand, ty),
            Expr::Binary(op, left, right) => {
                self.binary(op, left, right, self.options.veiled.contains(&id))
            }
            Expr::Select(condition, yes, no) => {
                let [condition, yes, no] =
                    [condition, yes, no].map(|part| self.expr(part).at_least(Level::Other));
                Text(format!("{condition} ? {yes} : {no}"), Level::Conditional)
            }
            Expr::Call("sqrt", ref operand) if ty == Scalar::F32 && self.options.divides_in_f64 => {
                Text::call("sqrt", [self.expr(operand[0]).cast(Scalar::F64)]).cast(ty)
            }
            Expr::Call(name @ ("floor" | "ceil" | "trunc" | "round" | "rint"), ref operand)
                if self.options.is_cpu =>
            {
                self.helper(Helper::Rounding(name, ty), [operand[0]])
            }
            Expr::Call(name, ref operands) => {
                if let QUICK_DIVIDE | QUICK_ROOT | WHOLE_ROOT = name {
                    self.helpers.add(Helper::Quick(name));
                }
                let call = Text::call(name, operands.iter().map(|&operand| self.typed(operand)));
                let first = operands.first().map(|&first| self.kernel.exprs.ty(first));
                let keeps_type = ty.is_float() && first == Some(ty);
                if keeps_type { call } else { call.cast(ty) }
            }
        }
    }

    /// The bits of `id` as an unsigned number.
    pub(super) fn bits(&mut self, id: ExprId) -> Text {
        let ty = self.kernel.exprs.ty(id);
        match ty {
            _ if ty.is_float() => self.unary(UnaryOp::Bitcast, id, ty.unsigned()),
            _ if ty.is_signed() => self.expr(id).cast(ty.unsigned()),
            _ => self.expr(id),
        }
    }

    /// With exactly its own type, which selects a built-in's overload.
    #[inline(never)]
    pub(super) fn typed(&mut self, id: ExprId) -> Text {
        let (ty, text) = (self.kernel.exprs.ty(id), self.expr(id));
        if ty.bits() < 32 { text.cast(ty) } else { text }
    }

    fn helper<const N: usize>(&mut self, helper: Helper, operands: [ExprId; N]) -> Text {
        self.helpers.add(helper);
        Text::call(&helper.name(), operands.map(|operand| self.expr(operand)))
    }

    fn unary(&mut self, op: UnaryOp, operand: ExprId, ty: Scalar) -> Text {
        let from = self.kernel.exprs.ty(operand);
        match op {
            UnaryOp::Neg if ty.is_float() => self.expr(operand).prefix("-"),
            UnaryOp::Neg => {
                let negated = self.wrapping(operand).prefix("-");
                self.wrap(negated, ty)
            }
            UnaryOp::Not if ty == Scalar::Bool => self.expr(operand).not(),
            UnaryOp::Not => truncate(self.expr(operand).prefix("~"), ty),
            UnaryOp::Cast if from.is_float() && !ty.is_float() => {
                self.helper(Helper::Saturate { from, to: ty }, [operand])
            }
            UnaryOp::Cast => match self.kernel.exprs[operand] {
                Expr::Id(axis) => work_item("get_global_id", axis).cast(ty),
                _ => self.expr(operand).cast(ty),
            },
            UnaryOp::Bitcast => Text::call(&format!("as_{}", type_name(ty)), [self.typed(operand)]),
            UnaryOp::LocalId(axis) => work_item("get_local_id", axis.into()).cast(ty),
            UnaryOp::FromHalf => self.helper(Helper::FromHalf, [operand]),
            UnaryOp::ToHalf => self.helper(Helper::ToHalf, [operand]),
        }
    }

    fn binary(&mut self, op: BinaryOp, left: ExprId, right: ExprId, is_veiled: bool) -> Text {
        use BinaryOp::*;
        let ty = self.kernel.exprs.ty(left);
        let known_right = self.kernel.exprs.bits(right).map(|bits| ty.value(bits));
        let may_trap = !ty.is_float() && matches!(known_right, None | Some(0 | -1));
        let operator = match op {
            Min => return Text::call("min", [self.ordered(left), self.ordered(right)]),
            Max => return Text::call("max", [self.ordered(left), self.ordered(right)]),
            AddOverflows => return self.helper(Helper::AddOverflows(ty), [left, right]),
            SubOverflows if is_veiled && !ty.is_signed() => "<",
            SubOverflows => return self.helper(Helper::SubOverflows(ty), [left, right]),
            MulOverflows => return self.helper(Helper::MulOverflows(ty), [left, right]),
            Div if may_trap => return self.helper(Helper::Div(ty), [left, right]),
            Rem if may_trap || ty.is_float() => return self.helper(Helper::Rem(ty), [left, right]),
            // PoCL keeps a quotient for each work item, but knows that this is the same for all.
            Div if let Expr::Id(axis) = self.kernel.exprs[left]
                && self.kernel.grouping.size.map(|it| it[axis] as i128) == known_right =>
            {
                return work_item("get_group_id", axis).cast(ty);
            }
            Add => "+",
            Sub => "-",
            Mul => "*",
            Div => "/",
            Rem => "%",
            And if ty == Scalar::Bool => "&&",
            Or if ty == Scalar::Bool => "||",
            And => "&",
            Or => "|",
            Xor => "^",
            Shl => "<<",
            Shr => ">>",
            Eq => "==",
            Ne => "!=",
            Lt => "<",
            Le => "<=",
            Gt => ">",
            Ge => ">=",
        };
        match op {
            Add | Sub | Mul if !ty.is_float() => {
                let result = self.wrapping(left).infix(operator, self.wrapping(right));
                self.wrap(result, ty)
            }
            Shl => {
                let value = self.wrapping(left);
                let shifted = value.infix(operator, self.shift_amount(right));
                self.wrap(shifted, ty)
            }
            Shr => self.expr(left).infix(operator, self.shift_amount(right)),
            // An `f64` has over twice the precision, so rounding twice does no harm.
            Div if ty == Scalar::F32 && self.options.divides_in_f64 => {
                let [left, right] = [left, right].map(|side| self.expr(side).cast(Scalar::F64));
                left.infix(operator, right).cast(ty)
            }
            _ if is_veiled => self
                .expr(left)
                .infix(operator, self.helper(Helper::Hidden(ty), [right])),
            _ => self.expr(left).infix(operator, self.expr(right)),
        }
    }

    /// An integer in a type in which C's arithmetic cannot overflow, or wraps.
    fn wrapping(&mut self, id: ExprId) -> Text {
        let ty = self.kernel.exprs.ty(id);
        if matches!(ty, Scalar::U8 | Scalar::U32 | Scalar::U64) {
            return self.expr(id);
        }
        let unsigned = Scalar::integer(ty.bits().max(32), false);
        match self.kernel.exprs.bits(id).map(|bits| ty.value(bits)) {
            Some(value @ 0..) => Text(constant(unsigned, value as u64), Level::Atom),
            _ => self.expr(id).cast(unsigned),
        }
    }

    /// NVIDIA's 16-bit instructions make 32768 of `-i16::MIN`, so its compiler must not use them.
    fn hides(&self, ty: Scalar) -> bool {
        ty == Scalar::I16 && self.options.vendor == Vendor::Nvidia
    }

    /// Back to `ty` from the type that [`Self::wrapping`] chose.
    #[inline(never)]
    fn wrap(&mut self, text: Text, ty: Scalar) -> Text {
        if self.hides(ty) {
            self.helpers.add(Helper::HiddenShort);
            Text::call(&Helper::HiddenShort.name(), [text])
        } else if ty.is_signed() {
            text.cast(ty)
        } else {
            truncate(text, ty)
        }
    }

    /// As an operand of `min` or `max`.
    fn ordered(&mut self, id: ExprId) -> Text {
        if self.hides(self.kernel.exprs.ty(id)) {
            return self.helper(Helper::HiddenShort, [id]);
        }
        self.typed(id)
    }

    fn shift_amount(&mut self, id: ExprId) -> Text {
        let mask = u64::from(self.kernel.exprs.ty(id).bits() - 1);
        let number = |value: u64| Text(value.to_string(), Level::Atom);
        match self.kernel.exprs.bits(id) {
            Some(bits) => number(bits & mask),
            None => self.expr(id).infix("&", number(mask)),
        }
    }
}

fn work_item(function: &str, axis: usize) -> Text {
    Text(format!("{function}({axis})"), Level::Atom)
}

/// Undoes C's promotion of small integers.
fn truncate(text: Text, ty: Scalar) -> Text {
    if ty.bits() < 32 { text.cast(ty) } else { text }
}
