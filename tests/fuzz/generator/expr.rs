//! Expressions.

use crate::scope::{Access, Generator};
use crate::template::*;
use crate::types::{Type, USIZE, list};

/// Adds the parentheses that an operand needs.
pub fn enclosed(text: String) -> String {
    let mut depth = 0;
    let has_operator = text.chars().any(|it| {
        depth += i32::from("([".contains(it)) - i32::from(")]".contains(it));
        depth == 0 && it == ' '
    });
    match has_operator || text.starts_with(['-', '!', '*', '{']) {
        true => format!("({text})"),
        false => text,
    }
}

impl Generator {
    /// An expression whose type follows from itself.
    pub fn expr(&mut self, ty: &Type) -> String {
        if self.is_exhausted() || self.chance(25) {
            return self.leaf(ty);
        }
        self.deeper(|this| {
            let general = this.chance(30).then(|| this.general(ty)).flatten();
            general.unwrap_or_else(|| this.operation(ty))
        })
    }

    pub fn operand(&mut self, ty: &Type) -> String {
        enclosed(self.expr(ty))
    }

    /// An expression for a context that knows its type.
    pub fn inferred(&mut self, ty: &Type) -> String {
        match ty {
            Type::Number(_) if self.chance(25) => self.literal(ty),
            Type::Number(_) if !self.is_exhausted() && self.chance(4) => {
                let (a, b) = (self.literal(ty), self.literal(ty));
                self.deeper(|this| this.fill(&format!("if $C {{ {a} }} else {{ {b} }}"), ty))
            }
            Type::Option(_) if self.chance(15) => "None".into(),
            _ => self.expr(ty),
        }
    }

    /// An integer near 0, a power of two or a limit, or else any.
    pub fn integer(&mut self, ty: &Type) -> i128 {
        let bits = ty.bits();
        let value = match self.below(8) {
            0 => self.random.i64(..).into(),
            1 => (1 << self.random.u32(..bits)) - self.random.i128(0..2),
            2 => (1 << (bits - 1)) - self.random.i128(0..2),
            3 => -self.random.i128(1..4),
            _ => self.random.i128(0..10),
        };
        let high = value << (128 - bits);
        match ty.is_signed() {
            true => high >> (128 - bits),
            false => (high as u128 >> (128 - bits)) as i128,
        }
    }

    /// A number without a suffix.
    pub fn literal(&mut self, ty: &Type) -> String {
        const FLOATS: [&str; 12] = [
            "0.0",
            "-0.0",
            "1.0",
            "-1.0",
            "0.1",
            "0.5",
            "2.0",
            "-7.5",
            "3.0",
            "1e-40",
            "3e38",
            "16777217.0",
        ];
        if ty.is_float() {
            return self.pick(&FLOATS).into();
        }
        match self.integer(ty) {
            value @ 10.. if self.chance(50) => format!("{value:#x}"),
            value => value.to_string(),
        }
    }

    fn leaf(&mut self, ty: &Type) -> String {
        let loads = Vec::from_iter(self.loads.iter().filter(|it| it.0 == *ty).cloned());
        if !loads.is_empty() && self.chance(65) {
            return self.pick(&loads).1;
        }
        if self.chance(92)
            && let Some(place) = self.place(Access::Read, |it| it == ty)
        {
            return place.text;
        }
        match ty {
            Type::Bool if self.chance(10) => self.random.bool().to_string(),
            Type::Bool => {
                let ty = self.number_type();
                self.deeper(|this| this.fill_any(COMPARISON, &ty))
            }
            Type::Number(_) => match self.below(6) {
                0 => self.fill_any(&["$T::MIN", "$T::MAX"], ty),
                1 if ty.is_float() => self.fill_any(&["$T::NAN", "$T::NEG_INFINITY"], ty),
                2 | 3 => format!("{}_{ty}", self.literal(ty)),
                _ => match self.place(Access::Read, |it| matches!(it, Type::Number(_))) {
                    Some(place) => format!("{} as {ty}", place.text),
                    None => format!("{}_{ty}", self.literal(ty)),
                },
            },
            _ => self.deeper(|this| this.construct(ty)),
        }
    }

    fn construct(&mut self, ty: &Type) -> String {
        match ty {
            Type::Tuple(parts) => format!("({})", list(parts, |ty| self.expr(ty))),
            Type::Array(element, len) if *len > 4 && self.chance(70) => {
                let closure = self.closure(&[&USIZE], element);
                format!("std::array::from_fn::<_, {len}, _>({closure})")
            }
            Type::Array(element, len) if *len > 4 || self.chance(30) => {
                format!("[{}; {len}]", self.expr(element))
            }
            Type::Array(element, len) => {
                let template = format!("[$a{}]", ", $v".repeat(len - 1));
                self.fill(&template, element)
            }
            Type::Option(value) if self.chance(20) => format!("None::<{value}>"),
            Type::Option(value) => format!("Some({})", self.expr(value)),
            Type::Result(value, error) => match self.chance(60) {
                true => format!("Ok::<_, {error}>({})", self.expr(value)),
                false => format!("Err::<{value}, _>({})", self.expr(error)),
            },
            Type::Struct(record) if record.is_named() && self.chance(20) => {
                let (name, field) = self.pick(&record.fields);
                let value = self.inferred(&field);
                format!("{ty} {{ {name}: {value}, ..{} }}", self.operand(ty))
            }
            Type::Struct(record) => record.spell(|ty| self.inferred(ty)),
            Type::Enum(_, variants) => {
                variants[self.below(variants.len())].spell(|ty| self.inferred(ty))
            }
            Type::Bool | Type::Number(_) | Type::Slice(_) => unreachable!(),
        }
    }

    /// Whether to write arithmetic that may overflow.
    pub fn may_overflow(&mut self) -> bool {
        match self.checks_overflow {
            true => self.dares(),
            false => self.chance(30),
        }
    }

    /// An expression of a kind that only this type has.
    fn operation(&mut self, ty: &Type) -> String {
        let templates = match ty {
            Type::Bool => return self.condition(),
            Type::Option(value) => return self.option(value),
            Type::Number(_) if ty.is_float() => FLOAT,
            Type::Number(_) if self.may_overflow() => match ty.is_signed() && self.chance(20) {
                true => &["-$a", "$a.abs()"],
                false => OVERFLOWING,
            },
            Type::Number(_) if self.chance(30) && self.dares() => DIVIDING,
            Type::Number(_) if self.chance(92) => INTEGER,
            Type::Number(_) if ty.is_signed() => SIGNED,
            Type::Number(_) => UNSIGNED,
            _ => return self.construct(ty),
        };
        self.fill_any(templates, ty)
    }

    fn condition(&mut self) -> String {
        let number = self.number_type();
        match self.below(12) {
            0..3 => self.fill_any(BOOL, &number),
            3 | 4 if number.is_float() => self.fill_any(FLOAT_TEST, &number),
            3 | 4 => self.fill_any(INTEGER_TEST, &number),
            5 => {
                let ty = self.any_type();
                let (a, b) = self.pure(|this| (this.operand(&ty), this.operand(&ty)));
                format!("{a} {} {b}", self.pick(&["==", "!=", "<", ">="]))
            }
            6 => {
                let ty = self.any_type();
                let value = self.expr(&ty);
                let pattern = self.scoped(|this| this.guarded_pattern(&ty));
                format!("matches!({value}, {pattern})")
            }
            _ => self.fill_any(COMPARISON, &number),
        }
    }

    fn option(&mut self, value: &Type) -> String {
        let other = self.nested_type(1);
        match self.below(10) {
            0..4 if value.is_integer() => self.fill_any(CHECKED, value),
            4 => {
                let source = self.operand(&other.option());
                format!("{source}.map({})", self.closure(&[&other], value))
            }
            5 => {
                let source = self.operand(&other.option());
                let closure = self.closure(&[&other], &value.option());
                format!("{source}.and_then({closure})")
            }
            6 => self.fill("$a.or($v)", &value.option()),
            7 => self.pure(|this| this.search(value)),
            8 if let Some((place, _)) = self.sequence(Access::Read, Some(value)) => {
                let rest = self.pure(|this| this.fill(".get($6).copied()", value));
                place.text + &rest
            }
            _ => self.fill_any(
                &["$C.then_some($a)", "if $C { Some($a) } else { None }"],
                value,
            ),
        }
    }

    /// An expression of a kind that any type has, if the kind that it draws is possible here.
    fn general(&mut self, ty: &Type) -> Option<String> {
        Some(match self.below(15) {
            0 | 1 => self.fill("if $C { $a } else { $v }", ty),
            2 | 3 => self.matching(|this| this.expr(ty)),
            4 => self.block(1, |this| this.expr(ty)),
            5 => self.scoped(|this| {
                let label = this.fresh("'b");
                this.scope.jumps.retain(|it| it.contains('\''));
                let early = this.fill(&format!("if $C {{ break {label} $a; }}"), ty);
                format!("{label}: {{\n{early}\n{}\n}}", this.expr(ty))
            }),
            6 => self.counted_loop(Some(ty)),
            7 | 8 => self.call(ty)?,
            9 => {
                let option = self.operand(&ty.option());
                let rest = match self.below(3) {
                    _ if self.dares() => {
                        self.pick(&[".unwrap()", ".expect(\"100% \\\"sure\\\"\")"])
                    }
                    _ if matches!(self.scope.returns, Some(Type::Option(_))) => "?",
                    _ => ".unwrap_or($v)",
                };
                option + &self.fill(rest, ty)
            }
            10 => self.pure(|this| this.reduction(ty)),
            11 => self.closure_calls(ty),
            12 => self.borrowing(|this| this.expr(ty))?,
            13 => self.fill_any(&["[$a, $v, $v][$3]", "($a, $n).0"], ty),
            _ => {
                let value = self.expr(ty);
                format!("twice({value}, {})", self.closure(&[ty], ty))
            }
        })
    }

    /// A call of a helper that returns a `ty`, or whose result can be cast to one.
    fn call(&mut self, ty: &Type) -> Option<String> {
        let is_number = |ty: &Type| matches!(ty, Type::Number(_));
        let mut helpers = self.helpers.clone();
        helpers.retain(|it| it.returns == *ty || is_number(&it.returns) && is_number(ty));
        let helper = (!helpers.is_empty()).then(|| self.pick(&helpers))?;
        let call = self.call_of(&helper);
        Some(match helper.returns == *ty {
            true => call,
            false => format!("{call} as {ty}"),
        })
    }
}
