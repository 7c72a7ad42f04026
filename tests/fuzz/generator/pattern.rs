//! Patterns and `match`.

use crate::scope::Generator;
use crate::types::{Type, list};

impl Generator {
    /// Declares what the pattern binds. It can fail only if `is_refutable`.
    pub fn pattern(&mut self, ty: &Type, is_refutable: bool) -> String {
        let part = |this: &mut Self, ty: &Type| match this.below(5) {
            0 => "_".into(),
            1 | 2 => this.bind(ty),
            _ => this.pattern(ty, is_refutable),
        };
        match ty {
            Type::Tuple(parts) => format!("({})", list(parts, |ty| part(self, ty))),
            Type::Struct(record) => record.spell(|ty| part(self, ty)),
            Type::Array(element, len) => match self.below(4) {
                0 => format!("[{}, ..]", part(self, element)),
                1 => format!("[.., {}]", part(self, element)),
                2 if *len > 1 => {
                    let rest = self.bind(&Type::Array(element.clone(), len - 1));
                    format!("[{}, {rest} @ ..]", part(self, element))
                }
                _ if *len > 4 => format!("[_, {}, .., _]", part(self, element)),
                _ => format!("[{}]", list(0..*len, |_| part(self, element))),
            },
            _ if !is_refutable => self.bind(ty),
            Type::Bool => self.random.bool().to_string(),
            Type::Option(_) if self.chance(20) => "None".into(),
            Type::Option(value) => format!("Some({})", part(self, value)),
            Type::Result(value, _) if self.chance(60) => format!("Ok({})", part(self, value)),
            Type::Result(_, error) => format!("Err({})", part(self, error)),
            Type::Enum(_, variants) => {
                variants[self.below(variants.len())].spell(|ty| part(self, ty))
            }
            _ if ty.is_float() => self
                .pick(&["0.0", "(..0.0)", "0.5..=4.0", "(2.0..)"])
                .into(),
            _ => {
                let (a, b) = (self.integer(ty), self.integer(ty));
                let (low, high) = (a.min(b), a.max(b));
                match self.below(6) {
                    0 => format!("({a} | {b})"),
                    1 => format!("({a}..)"),
                    2 if low < high => format!("{low}..{high}"),
                    3 => format!("{} @ ..={a}", self.bind(ty)),
                    4 => a.to_string(),
                    _ => format!("{low}..={high}"),
                }
            }
        }
    }

    pub fn guarded_pattern(&mut self, ty: &Type) -> String {
        let pattern = self.pattern(ty, true);
        match self.chance(25) {
            true => format!("{pattern} if {}", self.pure(|it| it.expr(&Type::Bool))),
            false => pattern,
        }
    }

    /// A `match` or an `if let`.
    pub fn matching(&mut self, mut arm: impl FnMut(&mut Self) -> String) -> String {
        let ty = self.any_type();
        let value = self.operand(&ty);
        if self.chance(35) {
            let then = self.scoped(|this| {
                let pattern = this.pattern(&ty, true);
                let chained = this.fill_any(&["", "", " && $C"], &ty);
                format!("if let {pattern} = {value}{chained} {{\n{}\n}}", arm(this))
            });
            return format!("{then} else {{\n{}\n}}", self.scoped(arm));
        }
        let mut text = format!("match {value} {{\n");
        for _ in 0..1 + self.below(3) {
            text +=
                &self.scoped(|this| format!("{} => {},\n", this.guarded_pattern(&ty), arm(this)));
        }
        let last = match self.jump() {
            Some(jump) if self.chance(10) => jump,
            _ if self.chance(30) && self.dares() => "unreachable!()".into(),
            _ => self.scoped(arm),
        };
        format!("{text}_ => {last},\n}}")
    }
}
